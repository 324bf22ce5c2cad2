/*
 * workload.c
 *	  CheckOutput workloads.
 */
#include "workload/workload.h"

#include "common/files.h"
#include "common/ini.h"
#include "common/json.h"
#include "common/text.h"
#include "driver/pgbench.h"
#include "workload/lookup.h"
#include "workload/own_metrics.h"

#define WORKLOAD_FORMAT 1
#define BUILTIN "builtin:"

/* As in pgbench */
#define MOST_SCRIPTS 128

/* In the name of a mix */
#define MOST_NAMED 4

static void
script_free(void *arg)
{
	Script *script = arg;

	g_free(script->name);
	g_free(script->text);
	g_free(script);
}

static void
workload_clear(void *arg)
{
	Workload *workload = arg;

	g_free(workload->name);
	g_clear_pointer(&workload->setup, setup_free);
	g_clear_pointer(&workload->before, setup_free);
	g_ptr_array_unref(workload->scripts);
	program_free(workload->program);
	g_array_unref(workload->clients);
	json_decref(workload->variables);
	json_decref(workload->settings);
	json_decref(workload->sweep);
	json_decref(workload->metrics);
	json_decref(workload->ratios);
	json_decref(workload->expect);
}

Workload *
workload_ref(Workload *workload)
{
	return g_rc_box_acquire(workload);
}

void
workload_unref(Workload *workload)
{
	g_rc_box_release_full(workload, workload_clear);
}

static json_t *
section_or_empty(const json_t *ini, const char *name)
{
	json_t *section = json_object_get(ini, name);

	return section ? json_incref(section) : json_object();
}

/* It is named after the last part of "path".  "ini" may be NULL. */
static Workload *
workload_new(const char *path, const json_t *ini)
{
	Workload *workload = g_rc_box_new0(Workload);
	g_autofree char *name = g_path_get_basename(path);

	workload->name = g_utf8_make_valid(name, -1);
	workload->scripts = g_ptr_array_new_with_free_func(script_free);
	workload->program = program_new();
	workload->clients = g_array_new(FALSE, FALSE, sizeof(int));
	g_array_append_vals(workload->clients, &(int){1}, 1);
	workload->settings = json_object();
	workload->variables = section_or_empty(ini, "variables");
	workload->sweep = section_or_empty(ini, "sweep");
	workload->metrics = section_or_empty(ini, "metrics");
	workload->ratios = section_or_empty(ini, "ratios");
	workload->expect = section_or_empty(ini, "expect");
	return workload;
}

GArray *
clients_parse(const char *list, GError **error)
{
	g_auto(GStrv) items = g_strsplit(*list ? list : " ", ",", -1);
	g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(int));

	for (char **item = items; *item; item++)
	{
		guint place = 0;
		gint64 count;

		if (!g_ascii_string_to_signed(g_strstrip(*item), 10, 1, MAX_CLIENTS,
									  &count, NULL))
		{
			refuse(error, "\"%s\" is not a number of clients", *item);
			error_hint(error, "give numbers from 1 to %d, as in 1,8,32",
					   MAX_CLIENTS);
			return NULL;
		}
		while (place < counts->len && g_array_index(counts, int, place) < count)
			place++;
		if (place == counts->len || g_array_index(counts, int, place) != count)
			g_array_insert_vals(counts, place, &(int){(int) count}, 1);
	}
	return g_steal_pointer(&counts);
}

bool
cache_parse(const char *name, Cache *cache, GError **error)
{
	int choice = text_choose(name, ARGV("any", "cold", "warm"),
							 "state of the cache", error);

	*cache = (Cache) MAX(choice, 0);
	return choice >= 0;
}

bool
workload_set_clients(Workload *workload, const char *list, GError **error)
{
	GArray *counts = clients_parse(list, error);

	if (!counts)
		return false;
	g_array_unref(workload->clients);
	workload->clients = counts;
	return true;
}

bool
workload_set_protocol(Workload *workload, const char *name, GError **error)
{
	int choice = text_choose(name, protocol_names, "protocol", error);

	workload->protocol = (Protocol) MAX(choice, 0);
	return choice >= 0;
}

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
	if (!text_matches("(?i)^" BUILTIN, g_strchomp(file)))
		return read_script(script, dir, file, error) &&
			   program_add(workload->program, script, error);

	script->name = g_ascii_strdown(file, -1);
	workload->pgbench_tables = true;
	return text_choose(file + strlen(BUILTIN),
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

bool
workload_bind(Workload *workload, const Build *build, GError **error)
{
	for (guint i = 0; i < workload->scripts->len; i++)
	{
		Script *script = workload->scripts->pdata[i];

		if (!script->text &&
			!((script->text = pgbench_builtin(
				   build, script->name + strlen(BUILTIN), error)) &&
			  program_add(workload->program, script, error)))
			return false;
	}
	return true;
}

char *
workload_digest(const Workload *workload)
{
	g_autoptr(json_t) rest =
		json_pack("[i, O, O, O]", workload->cache, workload->metrics,
				  workload->ratios, workload->expect);
	g_autofree char *dumped = json_dumps(rest, JSON_COMPACT);
	g_autoptr(GString) all = g_string_new(dumped);

	setup_describe(workload->setup, all);
	g_string_append_c(all, '\f');
	setup_describe(workload->before, all);
	for (guint i = 0; i < workload->scripts->len; i++)
	{
		const Script *script = workload->scripts->pdata[i];

		g_string_append_printf(all, "\f%d %s", script->weight,
							   g_str_has_prefix(script->name, BUILTIN)
								   ? script->name
								   : script->text);
	}
	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all->str, -1);
}

bool
workload_reads(const Workload *workload, const char *variable)
{
	return json_object_get(workload->variables, variable) ||
		   program_variable(workload->program, variable) >= 0 ||
		   workload->program->unsupported ||
		   setup_reads(workload->setup, variable) ||
		   setup_reads(workload->before, variable);
}

static void
add_spelling(json_t *variables, const char *name)
{
	g_autofree char *lower = g_ascii_strdown(name, -1);

	if (!json_object_get(variables, name))
		json_object_set(variables, name, json_object_get(variables, lower));
}

static void
add_script_spellings(json_t *variables, const Script *script)
{
	g_auto(GStrv) names =
		text_capture_all("(?<!:):['\"]?(\\w*[A-Z]\\w*)", script->text);

	for (char **name = names; *name; name++)
		add_spelling(variables, *name);
}

static void
add_setup_spellings(json_t *variables, const Setup *setup)
{
	json_t *names = setup ? setup->variables : NULL;
	const char *name;
	json_t *value;

	json_object_foreach(names, name, value)
		add_spelling(variables, name);
}

json_t *
workload_spell(const Workload *workload, json_t *variables)
{
	json_t *all = json_copy(variables);

	add_setup_spellings(all, workload->setup);
	add_setup_spellings(all, workload->before);
	for (guint i = 0; i < workload->scripts->len; i++)
		add_script_spellings(all, workload->scripts->pdata[i]);
	return all;
}

static json_t *
script_pack(const Script *script)
{
	json_t *packed = json_pack("{s:i}", "weight", script->weight);

	json_put_text(packed, "name", script->name);
	json_put_text(packed, "text", script->text);
	return packed;
}

/* NULL if there is none */
static Script *
script_unpack(json_t *packed)
{
	Script script;

	if (json_unpack(packed, "{s:s, s:s, s:i}", "name", &script.name, "text",
					&script.text, "weight", &script.weight) != 0)
		return NULL;
	script.name = g_strdup(script.name);
	script.text = g_strdup(script.text);
	return g_memdup2(&script, sizeof(script));
}

json_t *
workload_pack(const Workload *workload)
{
	json_t *packed = json_pack(
		"{s:s, s:b, s:b, s:i, s:i, s:o, s:o, s:O, s:O, s:O}", "name",
		workload->name, "pgbench_tables", workload->pgbench_tables, "is_job",
		workload->is_job, "protocol", workload->protocol, "cache",
		workload->cache, "setup", setup_pack(workload->setup), "before",
		setup_pack(workload->before), "metrics", workload->metrics, "ratios",
		workload->ratios, "expect", workload->expect);

	json_object_set_new(packed, "from_options",
						json_boolean(workload->from_options));
	for (guint i = 0; i < workload->scripts->len; i++)
		json_append_at(packed, "scripts",
					   script_pack(workload->scripts->pdata[i]));
	return packed;
}

Workload *
workload_unpack(json_t *packed, GError **error)
{
	g_autoptr(Workload) workload = NULL;
	const char *name;
	int has_tables, is_job, protocol, cache;
	json_t *item;
	size_t i;

	if (json_unpack(packed, "{s:s, s:b, s:b, s:i, s:i}", "name", &name,
					"pgbench_tables", &has_tables, "is_job", &is_job,
					"protocol", &protocol, "cache", &cache) != 0)
	{
		fail(error, "a workload has arrived damaged");
		return NULL;
	}
	workload = workload_new(name, packed);
	workload->pgbench_tables = has_tables;
	workload->is_job = is_job;
	workload->protocol = protocol;
	workload->cache = cache;
	workload->from_options =
		json_is_true(json_object_get(packed, "from_options"));
	if (!setup_unpack(json_object_get(packed, "setup"), &workload->setup,
					  error) ||
		!setup_unpack(json_object_get(packed, "before"), &workload->before,
					  error))
		return NULL;
	json_array_foreach(json_object_get(packed, "scripts"), i, item)
	{
		Script *script = script_unpack(item);

		if (!script)
		{
			fail(error, "a script of %s has arrived damaged", name);
			return NULL;
		}
		g_ptr_array_add(workload->scripts, script);
		if (!program_add(workload->program, script, error))
			return NULL;
	}
	return g_steal_pointer(&workload);
}
