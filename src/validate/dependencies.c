/*
 * dependencies.c
 *	  The object files into which a build compiled each changed source.
 */
#include "validate/dependencies.h"

#include "build/autoconf.h"
#include "common/json.h"
#include "common/text.h"
#include "validate/ninja.h"

typedef struct Search
{
	json_t *found;

	/* The changes' paths; by inode, since make links files into other
	 * directories */
	GHashTable *paths;
} Search;

static void
add_source(const Search *search, const char *tree, const Change *change)
{
	g_autofree char *path = path_join(tree, change->path);
	g_autofree char *stem = text_capture("(?s)^(.*?)(\\.in)?\\.\\w+$", path);
	g_autofree char *object = g_strconcat(stem, ".o", NULL);
	g_autofree char *bitcode = g_strconcat(stem, ".bc", NULL);
	g_autofree char *seen = text_matches("\\.(y|l|pgc|xs|in\\.c)$", path)
								? g_strconcat(stem, ".c", NULL)
								: g_strdup(path);
	struct stat status;

	/* A few rules of the makefiles write no dependency file. */
	if (!g_str_has_suffix(path, ".h") &&
		(path_exists(object) || path_exists(bitcode)))
		json_object_at(search->found, change->path);
	if (stat(seen, &status) == 0)
		g_hash_table_insert(
			search->paths,
			g_memdup2(&(gint64){(gint64) status.st_ino}, sizeof(gint64)),
			change->path);
}

char **
dependencies_read_rule(const char *text)
{
	g_autoptr(GString) joined = g_string_new(text);

	g_string_replace(joined, "\\\n", " ", 0);
	g_string_truncate(joined, strcspn(joined->str, "\n"));
	return text_capture_all("([^\\s:]+)", joined->str);
}

/* src/common and src/port compile each file up to three times. */
static void
add_object(json_t *objects, const char *dir, const char *object)
{
	g_autofree char *stem = text_capture("^(\\w[\\w./-]*)\\.o$", object);

	for (const char *const *ending = ARGV(".o", "_shlib.o", "_srv.o");
		 stem && *ending; ending++)
	{
		g_autofree char *name = g_strconcat(stem, *ending, NULL);
		g_autofree char *path = path_join(dir, name);

		if (path_exists(path))
			json_append_at(objects, dir, json_string(name));
	}
}

static bool
read_dependencies(const char *path, const struct stat *status, void *arg)
{
	const Search *search = arg;
	g_autofree char *dir = text_capture("^(.*)/\\.deps/[^/]+\\.Po$", path);
	g_autofree char *text = dir ? file_head(path) : NULL;
	g_auto(GStrv) rule = text ? dependencies_read_rule(text) : NULL;

	for (int i = 1; rule && rule[0] && rule[i]; i++)
	{
		g_autofree char *file = g_path_is_absolute(rule[i])
									? g_strdup(rule[i])
									: path_join(dir, rule[i]);
		struct stat found;
		const char *changed =
			stat(file, &found) == 0 && found.st_dev == status->st_dev
				? g_hash_table_lookup(search->paths,
									  &(gint64){(gint64) found.st_ino})
				: NULL;

		if (changed)
			add_object(json_object_at(search->found, changed), dir, rule[0]);
	}
	return true;
}

static json_t *
read_make_dependencies(const BuildDirs *build_dirs, const GPtrArray *changes)
{
	g_autoptr(GHashTable) paths =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	Search search = {json_object(), paths};

	for (guint i = 0; i < changes->len; i++)
		if (((const Change *) changes->pdata[i])->text)
			add_source(&search, build_dirs->tree, changes->pdata[i]);
	if (g_hash_table_size(paths) > 0)
		tree_walk(build_dirs->tree, read_dependencies, &search);
	return search.found;
}

json_t *
dependencies_find(const BuildDirs *build_dirs, const GPtrArray *changes)
{
	return build_dirs->system == BUILD_MESON
			   ? ninja_dependencies(build_dirs, changes)
			   : read_make_dependencies(build_dirs, changes);
}

bool
dependencies_remake(const BuildDirs *build_dirs, const char *dir,
					const json_t *objects, const char *flags, Command command,
					GError **error)
{
	bool is_meson = build_dirs->system == BUILD_MESON;
	g_autofree char *copt = g_strconcat("COPT=", flags, NULL);
	g_autoptr(GPtrArray) args = strlist_new(
		is_meson ? ARGV("-k0")
				 : ARGV("-C", dir, "--keep-going", "--output-sync=target",
						"CCACHE_DISABLE=1", copt));

	for (size_t i = 0; i < json_array_size(objects); i++)
		strlist_add(args, ARGV(json_string_value(json_array_get(objects, i))));
	command.argv = strlist_vector(args);
	return is_meson ? ninja_run_with_flags(build_dirs, objects, flags, "",
										   command, error)
					: autoconf_run_make(build_dirs, command, error);
}
