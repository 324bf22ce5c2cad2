/*
 * setup.c
 *	  The psql scripts and dumps of a set-up, with the files that they read.
 *
 * The files are read once, as a command starts.  Every build must then get the
 * same data, even on another machine or after an edit, so we keep a checksum of
 * each file, and the bytes of as many as is reasonable.
 */
#include "workload/setup.h"

#include <stdlib.h>

#include "common/console.h"
#include "common/files.h"
#include "common/json.h"
#include "common/text.h"

/* For each given file, and for all the others together */
#define KEPT_BYTES ((size_t) TEXT_FILE_LIMIT_MB << 20)

#define MOST_LEVELS 100

/* The state of the search for the files that a given one reads */
typedef struct Search
{
	Setup *setup;
	GHashTable *seen; /* paths that are listed, or that the set-up writes */
	size_t bytes_left;
	char *directory;   /* after any \cd; NULL if we cannot tell */
	bool is_elsewhere; /* that \cd had an absolute name */
	int level;
} Search;

static bool follow(Search *search, const SetupFile *file, GError **error);

static Setup *
setup_new(const char *name)
{
	Setup *setup = g_rc_box_new0(Setup);

	setup->name = g_strdup(name);
	setup->files =
		g_ptr_array_new_with_free_func((GDestroyNotify) setup_file_free);
	setup->variables = json_object();
	return setup;
}

static void
setup_clear(void *arg)
{
	Setup *setup = arg;

	g_free(setup->name);
	g_ptr_array_unref(setup->files);
	g_free(setup->directory);
	json_decref(setup->variables);
}

Setup *
setup_ref(Setup *setup)
{
	return setup ? g_rc_box_acquire(setup) : NULL;
}

void
setup_unref(Setup *setup)
{
	g_rc_box_release_full(setup, setup_clear);
}

static SetupFile *
add_other_file(Search *search, const char *path, FileRole role, GError **error)
{
	SetupFile *file =
		setup_file_read(path, path, role,
						role == FILE_RELATIVE ? search->bytes_left : 0, error);

	if (!file)
		return NULL;
	if (file->bytes)
		search->bytes_left -=
			MIN(search->bytes_left, g_bytes_get_size(file->bytes));
	g_ptr_array_add(search->setup->files, file);
	return file;
}

/* Where psql will look for it, or NULL if we cannot tell. */
static char *
resolve(const Search *search, const SetupFile *from, const Reference *reference,
		FileRole *role)
{
	g_autofree char *beside = g_path_get_dirname(from->path);
	bool is_beside = reference->kind == REFERENCE_INCLUDE_RELATIVE;
	const char *name = reference->file;

	*role = FILE_ABSOLUTE;
	if (!name)
		return NULL;
	if (g_str_has_prefix(name, "~/"))
		return g_canonicalize_filename(name + 2, g_get_home_dir());
	if (g_path_is_absolute(name))
		return g_canonicalize_filename(name, NULL);
	if (is_beside ? from->role != FILE_ABSOLUTE : !search->is_elsewhere)
		*role = FILE_RELATIVE;
	if (is_beside)
		return g_canonicalize_filename(name, beside);
	return search->directory ? g_canonicalize_filename(name, search->directory)
							 : NULL;
}

static void
note_tables(Setup *setup, TableUse use)
{
	if (setup->tables == TABLES_UNNAMED)
		setup->tables = use;
}

static bool
follow_input(Search *search, const SetupFile *from, const Reference *reference,
			 GError **error)
{
	FileRole role;
	g_autofree char *path = resolve(search, from, reference, &role);
	const SetupFile *file;

	if (!path)
		console_warn("%s:%d: the name of this file is computed while psql "
					 "runs, so pgdyno cannot send the file to another machine, "
					 "or notice an edit to it when resuming",
					 from->name, reference->line);
	else if (g_hash_table_contains(search->seen, path))
		return true;

	/* It is for psql to complain: the line may never be reached. */
	if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
		access(path, R_OK) != 0)
	{
		search->setup->is_incomplete = true;
		note_tables(search->setup, TABLES_OWN);
		return true;
	}
	g_hash_table_add(search->seen, g_strdup(path));
	search->setup->uses_directory |=
		role == FILE_RELATIVE && reference->kind != REFERENCE_INCLUDE_RELATIVE;
	return (file = add_other_file(search, path, role, error)) &&
		   (reference->kind == REFERENCE_INPUT || follow(search, file, error));
}

static bool
follow_reference(Search *search, const SetupFile *from,
				 const Reference *reference, GError **error)
{
	FileRole role;
	g_autofree char *path = resolve(search, from, reference, &role);

	switch (reference->kind)
	{
		case REFERENCE_NEEDS_PGBENCH:
			note_tables(search->setup, TABLES_NEEDED);
			return true;
		case REFERENCE_MAY_MAKE_PGBENCH:
			note_tables(search->setup, TABLES_OWN);
			return true;
		case REFERENCE_DIRECTORY:
			g_free(search->directory);
			search->directory = g_steal_pointer(&path);
			search->is_elsewhere = role == FILE_ABSOLUTE;
			return true;
		case REFERENCE_OUTPUT:
			if (path)
				g_hash_table_add(search->seen, g_steal_pointer(&path));
			return true;
		default:
			return follow_input(search, from, reference, error);
	}
}

static bool
follow(Search *search, const SetupFile *file, GError **error)
{
	g_autoptr(Outline) outline = setup_file_outline(file, error);

	if (!outline)
		return false;
	if (++search->level > MOST_LEVELS)
		return refuse(error, "\"%s\" is included over %d levels deep",
					  file->name, MOST_LEVELS);
	json_object_update(search->setup->variables, outline->variables);
	for (guint i = 0; i < outline->references->len; i++)
		if (!follow_reference(search, file,
							  &g_array_index(outline->references, Reference, i),
							  error))
			return false;
	search->level--;
	return true;
}

static bool
add_directory_dump(Search *search, const SetupFile *dump, GError **error)
{
	g_autofree char *toc = path_join(dump->path, "toc.dat");
	g_autoptr(GPtrArray) names = dir_list(dump->path);

	if (!path_exists(toc))
		return refuse(error,
					  "\"%s\" is a directory, but not one from pg_dump "
					  "--format=directory",
					  dump->name) ||
			   error_hint(error,
						  "name each script in it, in the order to run them");
	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *path = path_join(dump->path, names->pdata[i]);

		if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
			!add_other_file(search, path, FILE_RELATIVE, error))
			return false;
	}
	return true;
}

static bool
add_given_file(Search *search, const char *name, GError **error)
{
	const char *directory = search->setup->directory;
	g_autofree char *path = g_canonicalize_filename(name, directory);
	SetupFile *file =
		setup_file_read(name, path, FILE_GIVEN, KEPT_BYTES, error);
	bool success;

	if (!file)
		return false;
	g_ptr_array_add(search->setup->files, file);
	search->directory = g_strdup(directory);
	search->is_elsewhere = false;
	success = (*file->sha256 || add_directory_dump(search, file, error)) &&
			  follow(search, file, error);
	g_clear_pointer(&search->directory, g_free);
	return success;
}

Setup *
setup_read(const char *const *names, GError **error)
{
	g_autoptr(Setup) setup = setup_new(names[0]);
	g_autoptr(GHashTable) seen =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Search search = {.setup = setup, .seen = seen, .bytes_left = KEPT_BYTES};

	/* Not $PWD, from which ".." may lead elsewhere. */
	if (!(setup->directory = realpath(".", NULL)))
		setup->directory = g_strdup("/");
	for (; *names; names++)
		if (!add_given_file(&search, *names, error))
			return NULL;
	return g_steal_pointer(&setup);
}

bool
setup_reads(const Setup *setup, const char *variable)
{
	const char *name;
	json_t *value;

	if (!setup)
		return false;
	json_object_foreach(setup->variables, name, value)
	{
		if (g_ascii_strcasecmp(name, variable) == 0)
			return true;
	}
	return setup->is_incomplete;
}

void
setup_describe(const Setup *setup, GString *description)
{
	for (guint i = 0; setup && i < setup->files->len; i++)
	{
		const SetupFile *file = setup->files->pdata[i];
		g_autofree char *text =
			file->role == FILE_GIVEN ? setup_file_text(file) : NULL;

		if (i > 0)
			g_string_append_c(description, '\v');
		g_string_append(description, text ? text : file->sha256);
	}
}

json_t *
setup_contents(const Setup *setup)
{
	json_t *contents = json_array();

	for (guint i = 0; setup && i < setup->files->len; i++)
	{
		const SetupFile *file = setup->files->pdata[i];

		json_append_printf(contents, "%d %s", file->role, file->sha256);

		/* What we have not seen may differ from one place to another. */
		if (setup->is_incomplete)
			json_array_append_new(contents, json_from_bytes(file->path));
	}
	return contents;
}

json_t *
setup_pack(const Setup *setup)
{
	json_t *packed;

	if (!setup)
		return json_null();
	packed = json_pack("{s:o, s:o, s:b, s:b, s:O}", "name",
					   json_from_bytes(setup->name), "directory",
					   json_from_bytes(setup->directory), "uses_directory",
					   setup->uses_directory, "is_incomplete",
					   setup->is_incomplete, "variables", setup->variables);
	for (guint i = 0; i < setup->files->len; i++)
		json_append_at(packed, "files",
					   setup_file_pack(setup->files->pdata[i]));
	return packed;
}

/* Slurm jobs from older versions have a set-up as the text of one script. */
static void
add_text(Setup *setup, const char *text)
{
	g_autoptr(Outline) outline = outline_new();

	outline_feed(outline, text, strlen(text));
	outline_feed(outline, NULL, 0);
	json_object_update(setup->variables, outline->variables);
	setup->is_incomplete = true;
	g_ptr_array_add(setup->files, setup_file_from_text(setup->name, text));
}

bool
setup_unpack(json_t *packed, Setup **setup, GError **error)
{
	g_autofree char *name = json_to_bytes(json_object_get(packed, "name"));
	g_autofree char *directory =
		json_to_bytes(json_object_get(packed, "directory"));
	json_t *item;
	size_t i;

	if (!json_is_object(packed))
		return true;
	*setup = setup_new(name);
	(*setup)->directory =
		g_canonicalize_filename(directory, *directory ? "/" : NULL);
	(*setup)->uses_directory =
		json_is_true(json_object_get(packed, "uses_directory"));
	(*setup)->is_incomplete =
		json_is_true(json_object_get(packed, "is_incomplete"));
	json_object_update((*setup)->variables,
					   json_object_get(packed, "variables"));
	if (json_text_at(packed, "text"))
		add_text(*setup, json_text_at(packed, "text"));
	json_array_foreach(json_object_get(packed, "files"), i, item)
	{
		SetupFile *file = setup_file_unpack(item);

		if (!file)
			return fail(error, "the set-up %s was damaged in transfer", name);
		g_ptr_array_add((*setup)->files, file);
	}
	return (*setup)->files->len > 0 ||
		   fail(error, "the set-up %s has arrived empty", name);
}

bool
setup_is_in_place(const Setup *setup)
{
	for (guint i = 0; i < setup->files->len; i++)
		if (!setup_file_is_in_place(setup->files->pdata[i]))
			return false;
	return true;
}

static bool
refuse_absent(const SetupFile *file, GError **error)
{
	if (path_exists(file->path))
		return refuse(error,
					  "\"%s\" on %s differs from the file that was read when "
					  "this command started",
					  file->path, g_get_host_name()) ||
			   error_hint(error, "put the original file at that path, and do "
								 "not change it until the command has ended");
	refuse(error, "the set-up reads \"%s\", which is not on %s", file->path,
		   g_get_host_name());
	if (file->role == FILE_ABSOLUTE)
		return error_hint(error, "copy it to that path there, or give it a "
								 "relative name so that it is sent along");
	return error_hint(error,
					  "copy it to that path there: no more than %d MB "
					  "are sent along",
					  TEXT_FILE_LIMIT_MB);
}

static bool
copy_file(const SetupFile *file, const char *copy, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(copy);

	if (!*file->sha256)
		return dir_make(copy, error);
	if (!file->bytes && !setup_file_is_in_place(file))
		return refuse_absent(file, error);

	/* It may be listed twice, and we must not write through a link. */
	if (!dir_make(parent, error) || !tree_remove(copy, error))
		return false;
	if (!file->bytes)
		return symlink(file->path, copy) == 0 ||
			   fail_errno(error, "create link", copy);
	return file_overwrite_bytes(copy, g_bytes_get_data(file->bytes, NULL),
								g_bytes_get_size(file->bytes), error);
}

bool
setup_copy_to(const Setup *setup, const char *root, GError **error)
{
	for (guint i = 0; i < setup->files->len; i++)
	{
		const SetupFile *file = setup->files->pdata[i];
		g_autofree char *copy = path_join(root, file->path);

		if (!copy_file(file, copy, error))
			return false;
	}
	return true;
}
