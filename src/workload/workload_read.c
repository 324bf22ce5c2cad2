/*
 * workload_read.c
 *	  Making workloads from a folder's workload.ini, or from a command line.
 */
#include "workload/workload_read.h"

#include "common/files.h"
#include "common/home.h"
#include "common/ini.h"
#include "common/json.h"
#include "common/text.h"
#include "workload/lookup.h"
#include "workload/own_metrics.h"
#include "workload/workload_options.h"

#define WORKLOAD_FORMAT 1

/* As in pgbench */
#define MOST_SCRIPTS 128

/* In the name of a mix */
#define MOST_NAMED 4

/* Of the name of a workload that is named after its text */
#define NAME_LENGTH 36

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

static void
need_pgbench_tables(Workload *workload)
{
	workload->pgbench_tables = true;
	if (!json_text_at(workload->variables, "scale"))
		json_put_text(workload->variables, "scale", "1");
}

/* Comes after the set-ups and the scripts have been read. */
static void
decide_on_tables(Workload *workload)
{
	TableUse use = use_of_tables(workload);
	bool is_named = text_matches("(?i)\\b" PGBENCH_TABLE,
								 json_text_at(workload->options, "program"));

	for (guint i = 0; i < workload->scripts->len; i++)
		is_named |=
			text_matches("(?i)\\b" PGBENCH_TABLE,
						 ((const Script *) workload->scripts->pdata[i])->text);
	if (workload->pgbench_tables || use == TABLES_NEEDED ||
		(use == TABLES_UNNAMED && is_named))
		need_pgbench_tables(workload);
}

static bool
add_scripts(Workload *workload, const char *dir, char **scripts, GError **error)
{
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
	}
	return has_weight || refuse(error, "%s has no script with a weight above 0",
								workload->name);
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

/* What the workloads of one command line have in common */
typedef struct Family
{
	Setup *setup;
	Setup *before;
	GPtrArray *workloads;
} Family;

static Workload *
add_member(const Family *family, const char *path)
{
	Workload *workload = workload_new(path, NULL);

	workload->from_options = true;
	workload->setup = setup_ref(family->setup);
	workload->before = setup_ref(family->before);
	g_ptr_array_add(family->workloads, workload);
	return workload;
}

/* "number" tells apart those that start alike, and is 0 for an only one. */
static void
name_after_text(Workload *workload, const char *text, guint number)
{
	g_auto(GStrv) words = text_capture_all("([^\\x01- ]+)", text);
	g_autofree char *line = g_strjoinv(" ", words);
	g_autofree char *start = text_shorten(line, NAME_LENGTH);

	g_free(workload->name);
	workload->name =
		number ? g_strdup_printf("(%u) %s", number, start) : g_strdup(start);
}

static bool
add_mix(const Family *family, char **scripts, GError **error)
{
	Workload *workload = add_member(family, scripts[0]);

	if (!add_scripts(workload, NULL, scripts, error))
		return false;
	if (workload->scripts->len > 1)
	{
		g_free(workload->name);
		workload->name = name_of_mix(workload->scripts);
	}
	return true;
}

/* Takes over the text, which is NULL if it could not be read. */
static bool
add_only_script(Workload *workload, const char *name, char *text,
				GError **error)
{
	Script script = {g_strdup(name), text, 1};

	g_ptr_array_add(workload->scripts, g_memdup2(&script, sizeof(script)));
	return text && program_add(workload->program, &script, error);
}

static bool
add_file(const Family *family, const char *path, bool is_job, GError **error)
{
	Workload *workload = add_member(family, path);

	workload->is_job = is_job;
	workload->is_query = !is_job;
	return add_only_script(workload, path,
						   text_read(path, TEXT_FILE_LIMIT_MB, error), error);
}

static bool
is_part_of(const Setup *setup, const char *path)
{
	struct stat given;
	struct stat part;

	for (guint i = 0; setup && i < setup->files->len; i++)
		if (stat(((const SetupFile *) setup->files->pdata[i])->path, &part) ==
				0 &&
			stat(path, &given) == 0 && part.st_dev == given.st_dev &&
			part.st_ino == given.st_ino)
			return true;
	return false;
}

/* So that 2.sql comes before 10.sql */
static int
compare_versions(const void *a, const void *b)
{
	return strverscmp(*(char *const *) a, *(char *const *) b);
}

/* The set-up often lies among the queries, and is not one of them. */
static bool
add_directory(const Family *family, const char *dir, GError **error)
{
	g_autoptr(GPtrArray) names = dir_list(dir);
	guint before = family->workloads->len;

	if (!g_file_test(dir, G_FILE_TEST_IS_DIR))
		return refuse(error, "\"%s\" is not a directory", dir) ||
			   error_hint(error, "for one file, use --script or --job");
	g_ptr_array_sort(names, compare_versions);
	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *path = path_join(dir, names->pdata[i]);

		if (!text_matches("(?i)^[^.].*\\.sql\\z", names->pdata[i]) ||
			is_part_of(family->setup, path) || is_part_of(family->before, path))
			continue;
		if (family->workloads->len == MAX_CELLS)
			return refuse(error, "there are over %d queries", MAX_CELLS) ||
				   error_hint(error, "split them among several commands");
		if (!add_file(family, path, false, error))
			return false;
	}
	return family->workloads->len > before ||
		   refuse(error, "there is no query in \"%s\"", dir) ||
		   error_hint(error, "put each in a file whose name ends in .sql");
}

static bool
add_texts(const Family *family, char **texts, bool are_programs, GError **error)
{
	for (guint i = 0; texts && texts[i]; i++)
	{
		Workload *workload = add_member(family, "");
		g_autofree char *text = text_recode(texts[i]);
		g_autoptr(json_t) options = json_pack("{s:s}", "program", text);

		name_after_text(workload, text, texts[1] ? i + 1 : 0);
		workload->is_query = !are_programs;
		if (!(are_programs ? workload_set_options(workload, options, error)
						   : add_only_script(workload, INLINE_SCRIPT,
											 g_steal_pointer(&text), error)))
			return false;
	}
	return true;
}

/* The workloads from "first" on are all queries. */
static bool
join_queries(GPtrArray *workloads, guint first, GError **error)
{
	g_autoptr(json_t) options = json_pack("{s:s}", "in_turn", "yes");
	Workload *joined;

	if (workloads->len - first < 2)
		return true;
	joined = workloads->pdata[first];
	while (workloads->len > first + 1)
	{
		const Workload *next = workloads->pdata[first + 1];

		g_ptr_array_add(joined->scripts,
						g_ptr_array_steal_index(next->scripts, 0));
		g_ptr_array_remove_index(workloads, first + 1);
	}
	g_free(joined->name);
	joined->name = g_strdup_printf("%u queries in turn", joined->scripts->len);
	return workload_set_options(joined, options, error);
}

/*
 * Shared servers live long enough for autovacuum to come round, and its ANALYZE
 * would change one side's plans in mid-round.
 */
static void
share_data_and_servers(GPtrArray *workloads, guint first)
{
	bool needs_tables = false;
	guint queries = 0;

	for (guint i = first; i < workloads->len; i++)
	{
		Workload *workload = workloads->pdata[i];

		decide_on_tables(workload);
		needs_tables |= workload->pgbench_tables;
		queries += workload->is_query;
	}
	for (guint i = first; i < workloads->len; i++)
	{
		Workload *workload = workloads->pdata[i];

		if (needs_tables)
			need_pgbench_tables(workload);
		if ((workload->shares_servers = workload->is_query && queries > 1))
			json_put_text(workload->settings, "autovacuum", "off");
	}
}

bool
work_sources_have_work(const WorkSources *sources)
{
	return sources->scripts || sources->query_dirs || sources->queries ||
		   sources->jobs || sources->programs;
}

bool
workloads_from_sources(const WorkSources *sources, GPtrArray *workloads,
					   GError **error)
{
	g_autoptr(Setup) setup = NULL;
	g_autoptr(Setup) before = NULL;
	guint first = workloads->len;
	guint first_query;
	Family family;

	if ((sources->setups &&
		 !(setup = setup_read((const char *const *) sources->setups, error))) ||
		(sources->befores &&
		 !(before = setup_read((const char *const *) sources->befores, error))))
		return false;
	family = (Family){setup, before, workloads};
	if (sources->scripts && !add_mix(&family, sources->scripts, error))
		return false;
	first_query = workloads->len;
	for (char **dir = sources->query_dirs; dir && *dir; dir++)
		if (!add_directory(&family, *dir, error))
			return false;
	if (!add_texts(&family, sources->queries, false, error) ||
		(sources->joins_queries &&
		 !join_queries(workloads, first_query, error)))
		return false;
	for (char **job = sources->jobs; job && *job; job++)
		if (!add_file(&family, *job, true, error))
			return false;
	if (!add_texts(&family, sources->programs, true, error))
		return false;
	share_data_and_servers(workloads, first);
	return true;
}

static bool
read_suite_keys(Workload *workload, const char *path, const json_t *head,
				GError **error)
{
	const char *always_timed = json_text_at(head, "always_timed");

	workload->title = g_strdup(json_text_at(head, "title"));
	workload->needs = g_strdup(json_text_at(head, "needs"));
	workload->probe = g_strdup(json_text_at(head, "probe"));
	if (!workload->needs != !workload->probe)
		return refuse(error, "%s has only one of \"needs\" and \"probe\"",
					  path) ||
			   error_hint(error,
						  "\"probe\" is the query that finds out whether "
						  "a server has what \"needs\" names");
	return !always_timed || workload_read_flag("always_timed", always_timed,
											   &workload->always_timed, error);
}

static bool
read_head(Workload *workload, const char *path, const char *dir, json_t *head,
		  GError **error)
{
	const char *clients = json_text_at(head, "clients");
	const char *protocol = json_text_at(head, "protocol");
	const char *tables = json_text_at(head, "tables");
	const char *cache = json_text_at(head, "cache");
	g_auto(GStrv) initdb_args = ini_list(head, "initdb_args");
	g_auto(GStrv) scripts = NULL;
	int kinds = 0;

	if (!ini_check_keys(path, head,
						ARGV("format", "title", "tables", "setup", "before",
							 "scripts", "job", "clients", "protocol", "cache",
							 "initdb_args", "needs", "probe", "always_timed",
							 WORKLOAD_OPTION_KEYS),
						error))
		return false;
	for (const char *const *key = ARGV("scripts", "job", "program"); *key;
		 key++)
		kinds += json_text_at(head, *key) != NULL;
	if (kinds != 1)
		return refuse(error,
					  "%s must name either scripts or a job, or else a "
					  "program",
					  path);
	workload->is_job = json_text_at(head, "job") != NULL;
	workload->pgbench_tables = tables != NULL;
	scripts = ini_list(head, workload->is_job ? "job" : "scripts");
	return (!tables || text_choose(tables, ARGV("pgbench"), "set of tables",
								   error) >= 0) &&
		   read_suite_keys(workload, path, head, error) &&
		   read_setup(dir, head, "before", &workload->before, error) &&
		   read_setup(dir, head, "setup", &workload->setup, error) &&
		   (!cache || cache_parse(cache, &workload->cache, error)) &&
		   (!clients || workload_set_clients(workload, clients, error)) &&
		   (!protocol || workload_set_protocol(workload, protocol, error)) &&
		   initdb_args_add(workload->initdb_args, initdb_args, error) &&
		   workload_set_options(workload, head, error) &&
		   (workload->client_program ||
			add_scripts(workload, dir, scripts, error));
}

Workload *
workload_load_file(const char *path, bool is_built_in, GError **error)
{
	g_autoptr(json_t) ini = ini_read(path, "workload", WORKLOAD_FORMAT, error);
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
						error) ||
		!workload_settle_options(workload, false, error))
		return NULL;
	workload->is_built_in = is_built_in;
	workload->file = g_strdup(path);
	decide_on_tables(workload);
	return g_steal_pointer(&workload);
}

Workload *
workload_load(const char *name, GError **error)
{
	g_autofree char *path =
		lookup_bench_file(name, WORKLOAD_FILE, "workload", error);
	g_autofree char *bench = shipped_path("bench/");

	return path ? workload_load_file(
					  path, !strchr(name, '/') && g_str_has_prefix(path, bench),
					  error)
				: NULL;
}
