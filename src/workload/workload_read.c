/*
 * workload_read.c
 *	  Making a workload from a folder's workload.ini, or from --script files.
 */
#include "workload/workload_read.h"

#include "common/files.h"
#include "common/ini.h"
#include "common/json.h"
#include "common/text.h"
#include "workload/lookup.h"
#include "workload/own_metrics.h"

#define WORKLOAD_FORMAT 1

/* As in pgbench */
#define MOST_SCRIPTS 128

/* In the name of a mix */
#define MOST_NAMED 4

/* "dir" is NULL for a file that was named on the command line. */
static char *
path_in(const char *dir, const char *file)
{
	return !dir || g_path_is_absolute(file) ? g_strdup(file)
											: path_join(dir, file);
}

/* Leaves *setup as it is if there is no such key. */
static bool
read_setup(const char *dir, json_t *head, const char *key, Setup **setup,
		   GError **error)
{
	g_autofree char *whole = NULL;
	g_auto(GStrv) files = NULL;
	g_autoptr(GPtrArray) paths = strlist_new(NULL);

	if (!json_text_at(head, key))
		return true;

	/* A file may have a comma in its name. */
	whole = path_in(dir, json_text_at(head, key));
	files = ini_list(head, key);
	if (path_exists(whole) || !files[0])
		strlist_add(paths, ARGV(whole));
	else
		for (char **file = files; *file; file++)
			g_ptr_array_add(paths, path_in(dir, *file));
	return (*setup = setup_read(strlist_vector(paths), error)) != NULL;
}

static bool
read_script(Script *script, const char *dir, const char *file, GError **error)
{
	script->name = path_in(dir, file);
	script->text = text_read(script->name, TEXT_FILE_LIMIT_MB, error);
	return script->text != NULL;
}

static bool
add_script(Workload *workload, const char *dir, const char *item,
		   GError **error)
{
	Script *script = g_new0(Script, 1);
	const char *at = strrchr(item, '@');
	gint64 weight = 1;
	bool weighed =
		at && g_ascii_string_to_signed(at + 1, 10, 0, INT_MAX, &weight, NULL);
	g_autofree char *file =
		weighed ? g_strndup(item, at - item) : g_strdup(item);

	script->weight = weighed ? (int) weight : 1;
	g_ptr_array_add(workload->scripts, script);
	if (!text_matches("(?i)^" BUILTIN_PREFIX, g_strchomp(file)))
		return read_script(script, dir, file, error) &&
			   program_add(workload->program, script, error);

	script->name = g_ascii_strdown(file, -1);
	workload->pgbench_tables = true;
	return text_choose(file + strlen(BUILTIN_PREFIX),
					   ARGV("select-only", "simple-update", "tpcb-like"),
					   "built-in script", error) >= 0;
}

/* What the first set-up to name pgbench's tables does with them */
static TableUse
use_of_tables(const Workload *workload)
{
	if (workload->setup && workload->setup->tables != TABLES_UNNAMED)
		return workload->setup->tables;
	return workload->setup && workload->before ? workload->before->tables
											   : TABLES_UNNAMED;
}

/* Comes after the set-ups have been read. */
static bool
add_scripts(Workload *workload, const char *dir, char **scripts, GError **error)
{
	TableUse use = use_of_tables(workload);
	bool has_weight = false;
	size_t bytes = 0;

	if (g_strv_length(scripts) > MOST_SCRIPTS)
		return refuse(error, "%s has over %d scripts", workload->name,
					  MOST_SCRIPTS);
	for (; *scripts; scripts++)
	{
		const Script *script;

		if (!add_script(workload, dir, *scripts, error))
			return false;
		script = workload->scripts->pdata[workload->scripts->len - 1];
		has_weight |= script->weight > 0;
		if (script->text &&
			(bytes += strlen(script->text)) > (size_t) TEXT_FILE_LIMIT_MB << 20)
			return refuse(error, "the scripts of %s have over %d MB together",
						  workload->name, TEXT_FILE_LIMIT_MB);
		if (use == TABLES_UNNAMED &&
			text_matches("(?i)\\b" PGBENCH_TABLE, script->text))
			workload->pgbench_tables = true;
	}
	if (!has_weight)
		return refuse(error, "%s has no script with a weight above 0",
					  workload->name);
	workload->pgbench_tables |= use == TABLES_NEEDED;
	if (workload->pgbench_tables && !json_text_at(workload->variables, "scale"))
		json_put_text(workload->variables, "scale", "1");
	return true;
}

/* As in "read.sql@9 + write.sql@1" */
static char *
name_of_mix(const GPtrArray *scripts)
{
	g_autoptr(GString) name = g_string_new(NULL);
	guint named = scripts->len > MOST_NAMED ? MOST_NAMED - 1 : scripts->len;

	for (guint i = 0; i < named; i++)
	{
		const Script *script = scripts->pdata[i];
		g_autofree char *base = g_path_get_basename(script->name);

		g_string_append_printf(name, "%s%s@%d", i > 0 ? " + " : "", base,
							   script->weight);
	}
	if (named < scripts->len)
		g_string_append_printf(name, " + %u more scripts",
							   scripts->len - named);
	return g_utf8_make_valid(name->str, -1);
}

Workload *
workload_from_scripts(char **scripts, char **setups, GError **error)
{
	g_autoptr(Workload) workload = workload_new(scripts[0], NULL);

	workload->from_options = true;
	if ((setups && !(workload->setup =
						 setup_read((const char *const *) setups, error))) ||
		!add_scripts(workload, NULL, scripts, error))
		return NULL;
	if (workload->scripts->len > 1)
	{
		g_free(workload->name);
		workload->name = name_of_mix(workload->scripts);
	}
	return g_steal_pointer(&workload);
}

static bool
read_head(Workload *workload, const char *path, const char *dir, json_t *head,
		  GError **error)
{
	const char *clients = json_text_at(head, "clients");
	const char *protocol = json_text_at(head, "protocol");
	const char *tables = json_text_at(head, "tables");
	const char *cache = json_text_at(head, "cache");
	g_auto(GStrv) scripts = NULL;

	if (!ini_check_keys(path, head,
						ARGV("format", "title", "tables", "setup", "before",
							 "scripts", "job", "clients", "protocol", "cache"),
						error))
		return false;
	if (!json_text_at(head, "job") == !json_text_at(head, "scripts"))
		return refuse(error, "%s must name either scripts or a job", path);
	workload->is_job = json_text_at(head, "job") != NULL;
	workload->pgbench_tables = tables != NULL;
	scripts = ini_list(head, workload->is_job ? "job" : "scripts");
	return (!tables || text_choose(tables, ARGV("pgbench"), "set of tables",
								   error) >= 0) &&
		   read_setup(dir, head, "before", &workload->before, error) &&
		   read_setup(dir, head, "setup", &workload->setup, error) &&
		   (!cache || cache_parse(cache, &workload->cache, error)) &&
		   (!clients || workload_set_clients(workload, clients, error)) &&
		   (!protocol || workload_set_protocol(workload, protocol, error)) &&
		   add_scripts(workload, dir, scripts, error);
}

Workload *
workload_load(const char *name, GError **error)
{
	g_autofree char *path =
		lookup_bench_file(name, WORKLOAD_FILE, "workload", error);
	g_autoptr(json_t) ini =
		path ? ini_read(path, "workload", WORKLOAD_FORMAT, error) : NULL;
	g_autofree char *dir = NULL;
	g_autofree char *full_dir = NULL;
	g_autoptr(Workload) workload = NULL;

	if (!ini)
		return NULL;
	dir = g_path_get_dirname(path);
	full_dir = g_canonicalize_filename(dir, NULL);
	workload = workload_new(full_dir, ini);
	if (!ini_check_keys(path, ini,
						ARGV("workload", "variables", "settings", "sweep",
							 "metrics", "ratios", "expect"),
						error) ||
		!read_head(workload, path, dir, json_object_get(ini, "workload"),
				   error) ||
		!metrics_check(workload, path, error) ||
		!settings_merge(workload->settings, json_object_get(ini, "settings"),
						error))
		return NULL;
	return g_steal_pointer(&workload);
}
