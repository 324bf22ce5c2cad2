/*
 * work_record.c
 *	  The command, files and settings that a result keeps for repeating it.
 *
 * A file's name is relative, and tells nothing of where the user keeps it.
 */
#include "workload/work_record.h"

#include "common/text.h"
#include "driver/pgbench.h"

/* The texts are loaded with every listing of the result. */
#define MOST_FILE_BYTES (1 << 20)
#define MOST_BYTES (4 << 20)

/* The part of "path" that is below a directory, or NULL */
static const char *
path_below(const char *path, const char *dir)
{
	size_t length = dir ? strlen(dir) : 0;

	return length > 1 && strncmp(path, dir, length) == 0 && path[length] == '/'
			   ? path + length + 1
			   : NULL;
}

/*
 * Keeps the place of a file relative to the current directory, which \i goes
 * by, or else to "beside", which \ir goes by.
 */
static char *
relative_name(const json_t *work, const char *path, const char *beside)
{
	g_autofree char *full = g_canonicalize_filename(path, NULL);
	g_autofree char *other =
		beside ? g_canonicalize_filename(beside, NULL) : NULL;
	g_autofree char *dir = other ? g_path_get_dirname(other) : NULL;
	const char *name = path_below(full, work_get(work, directory));

	if (!name && !(name = path_below(full, dir)))
		name = strrchr(full, '/') + 1;
	return text_recode(name);
}

static size_t
bytes_kept(const json_t *work)
{
	size_t bytes = 0;
	const char *name;
	json_t *file;

	json_object_foreach(work_get(work, files), name, file)
		bytes += json_string_length(json_object_get(file, "text"));
	return bytes;
}

/* Returns the name that the file gets, which no other contents have. */
static json_t *
add_file(json_t *work, const char *wanted, const char *role, const char *text,
		 const char *sha256, bool built_in)
{
	json_t *files = work_get(work, files);
	g_autofree char *checksum =
		text ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1)
			 : g_strdup(sha256);
	g_autofree char *name = g_strdup(wanted);
	json_t *file;

	for (int number = 2; (file = json_object_get(files, name)); number++)
	{
		if (streq(file_get(file, sha256), checksum))
			return json_string(name);
		g_free(name);
		name = g_strdup_printf("%d/%s", number, wanted);
	}
	file = json_object();
	file_put(file, role, role);
	file_put(file, sha256, checksum);
	file_put(file, built_in, built_in);
	if (text && strlen(text) <= MOST_FILE_BYTES &&
		bytes_kept(work) + strlen(text) <= MOST_BYTES)
		file_put(file, text, text);
	json_object_set_new(files, name, file);
	return json_string(name);
}

/* NULL unless the bytes are small, and can stand in JSON just as they are */
static char *
exact_text(GBytes *bytes)
{
	gsize size = 0;
	const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;

	return data && size <= MOST_FILE_BYTES &&
				   g_utf8_validate_len(data, size, NULL)
			   ? g_strndup(data, size)
			   : NULL;
}

/* A script that declares its encoding would be wrong once it was converted. */
static char *
text_of_setup_file(const SetupFile *file)
{
	g_autofree char *exact = exact_text(file->bytes);
	g_autofree char *decoded = NULL;

	if (file->role != FILE_GIVEN || !file->bytes ||
		g_bytes_get_size(file->bytes) > MOST_FILE_BYTES)
		return g_steal_pointer(&exact);
	decoded = setup_file_text(file);
	return text_matches("(?i)client_encoding|\\\\encoding", decoded)
			   ? g_steal_pointer(&exact)
			   : g_steal_pointer(&decoded);
}

static json_t *
add_setup(json_t *work, const Workload *workload, const Setup *setup,
		  const char *role)
{
	json_t *given = json_array();
	const char *beside = workload->file;

	for (guint i = 0; setup && i < setup->files->len; i++)
	{
		const SetupFile *file = setup->files->pdata[i];
		bool is_given = file->role == FILE_GIVEN;
		g_autofree char *text = text_of_setup_file(file);
		g_autofree char *name = NULL;
		g_autoptr(json_t) added = NULL;

		if (is_given && !workload->file)
			beside = file->path;
		name = relative_name(work, file->path, beside);
		added = add_file(work, name, is_given ? role : "input", text,
						 file->sha256, workload->is_built_in);
		if (is_given)
			json_array_append(given, added);
	}
	return given;
}

static json_t *
add_script(json_t *work, const Workload *workload, const Script *script)
{
	g_autofree char *name = NULL;

	if (g_str_has_prefix(script->name, BUILTIN_PREFIX))
		return json_pack("{s:s, s:i}", "builtin",
						 script->name + strlen(BUILTIN_PREFIX), "weight",
						 script->weight);
	name = streq(script->name, INLINE_SCRIPT)
			   ? g_strdup("query.sql")
			   : relative_name(work, script->name, workload->file);
	return json_pack("{s:o, s:i}", "file",
					 add_file(work, name,
							  streq(script->name, INLINE_SCRIPT) ? "argument"
							  : workload->is_job				 ? "job"
																 : "script",
							  script->text, NULL, workload->is_built_in),
					 "weight", script->weight);
}

static json_t *
describe_workload(json_t *work, const Workload *workload, json_t *settings)
{
	json_t *record = json_object();
	g_autofree char *digest = workload_digest(workload);
	g_autoptr(GPtrArray) options = strlist_new(NULL);

	if (workload->file && !workload->is_built_in)
	{
		g_autofree char *name = relative_name(work, workload->file, NULL);
		g_autofree char *text =
			text_read(workload->file, TEXT_FILE_LIMIT_MB, NULL);

		json_decref(add_file(work, name, "workload", text, "", false));
	}
	workload_put(record, name, workload->name);
	workload_put(record, digest, digest);
	workload_put(record, pgbench_tables, workload->pgbench_tables);
	workload_put(record, is_job, workload->is_job);
	workload_put(record, copies, workload->program->copies);
	workload_put(record, plans_only, workload->program->plans_only);
	workload_put(record, setup,
				 add_setup(work, workload, workload->setup, "set-up"));
	workload_put(record, before,
				 add_setup(work, workload, workload->before, "before"));
	for (guint i = 0; i < workload->scripts->len; i++)
		json_append_at(record, "scripts",
					   add_script(work, workload, workload->scripts->pdata[i]));
	if (workload->client_program)
		workload_put(
			record, program,
			json_from_strings((const char *const *) workload->client_program));
	pgbench_add_options(options, &workload->client_options);
	workload_put(record, pgbench_options,
				 json_from_strings(strlist_vector(options)));
	workload_put(record, variables,
				 workload_spell(workload, workload->variables));
	workload_put(record, settings, json_copy(workload->settings));
	json_object_update(workload_get(record, settings), settings);
	return record;
}

json_t *
work_record_new(char *const *argv)
{
	json_t *work = json_pack("{s:[s], s:{}, s:[], s:[]}", "command", "pgdyno",
							 "files", "workloads", "patches");
	g_autofree char *directory = g_get_current_dir();

	work_put(work, directory, directory);
	for (; *argv; argv++)
	{
		g_autofree char *word = text_recode(*argv);

		if (!streq(word, "--json"))
			json_append_printf(work_get(work, command), "%s", word);
	}
	return work;
}

void
work_record_add_workloads(json_t *work, const GPtrArray *workloads,
						  json_t *settings)
{
	for (guint i = 0; i < workloads->len; i++)
		json_array_append_new(
			work_get(work, workloads),
			describe_workload(work, workloads->pdata[i], settings));
}

void
work_record_add_patches(json_t *work, const char *const *paths)
{
	json_t *names = json_array();

	for (; paths && *paths; paths++)
	{
		g_autoptr(GBytes) bytes = file_read(*paths, TEXT_FILE_LIMIT_MB, NULL);
		g_autofree char *text = exact_text(bytes);
		g_autofree char *sha256 = file_sha256(*paths, NULL);
		g_autofree char *name = relative_name(work, *paths, NULL);

		json_array_append_new(
			names, add_file(work, name, "patch", text, sha256, false));
	}
	json_array_append_new(work_get(work, patches), names);
}

json_t *
command_without(const json_t *command, const char *const *flags,
				const char *const *with_values)
{
	json_t *words = json_array();

	for (size_t i = 0; i < json_array_size(command); i++)
	{
		const char *word = json_string_value(json_array_get(command, i));
		g_autofree char *option =
			word ? g_strndup(word, strcspn(word, "=")) : NULL;

		/* A word that is not UTF-8 is no string, and no option's name. */
		if (word && g_strv_contains(with_values, option))
			i += streq(option, word);
		else if (!word || !g_strv_contains(flags, word))
			json_array_append(words, json_array_get(command, i));
	}
	return words;
}
