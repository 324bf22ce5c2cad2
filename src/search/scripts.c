/*
 * scripts.c
 *	  Batches of queries from upstream's regression scripts, and from the suite.
 *
 * A script is not run as a whole.  Each run of its queries is lifted out with
 * the statements that define what they name, and so can be given other data.
 */
#include "search/scripts.h"

#include "common/console.h"
#include "common/interrupt.h"
#include "common/text.h"
#include "search/records.h"
#include "search/tokens.h"
#include "source/patch_queue.h"
#include "validate/prerequisites.h"
#include "workload/suite.h"

#define REGRESS_DIR "src/test/regress/sql/"

#define MOST_QUERIES 25
#define MOST_SETUP 80

#define DEFINITION                                                             \
	"(?i)^(CREATE (OR REPLACE |UNIQUE |UNLOGGED |MATERIALIZED |RECURSIVE )*"   \
	"(TABLE|INDEX|VIEW|TYPE|DOMAIN|FUNCTION|AGGREGATE|STATISTICS|COLLATION|"   \
	"SEQUENCE|TRIGGER|RULE)|ALTER TABLE|INSERT INTO|DROP)\\b"
#define QUERY "(?i)^\\(*\\s*(SELECT|WITH|VALUES|TABLE|UPDATE|DELETE|MERGE)\\b"

/* Catalogs differ between builds, and the rest outlasts a transaction. */
#define UNWANTED                                                               \
	"(?i)\\b(pg_\\w+|information_schema|lo_\\w+|set_config|setval|setseed|"    \
	"SELECT\\b.*\\bINTO)\\b"

#define EXPLAIN_PREFIX "(?i)^(EXPLAIN\\s*(\\([^()]*\\)|ANALYZE|VERBOSE)?\\s*)"

/* Neighbouring queries, with no definition between them */
typedef struct Run
{
	const GPtrArray *statements; /* the definitions of its script */
	guint position;
	const char *origin;
	json_t *queries;
} Run;

struct Scripts
{
	char *source;
	GPtrArray *owned; /* of LoggedStatement */
	GPtrArray *lists; /* for each script, an array of those */
	GArray *runs;
};

static void
statement_free(void *arg)
{
	LoggedStatement *statement = arg;

	g_free(statement->test);
	g_free(statement->text);
	g_free(statement);
}

static void
run_clear(void *arg)
{
	json_decref(((Run *) arg)->queries);
}

void
scripts_free(Scripts *scripts)
{
	g_free(scripts->source);
	g_array_unref(scripts->runs);
	g_ptr_array_unref(scripts->lists);
	g_ptr_array_unref(scripts->owned);
	g_free(scripts);
}

/* A temporary table would not outlast a set-up. */
static char *
plain_form(const char *statement)
{
	g_autofree char *prefix = text_capture(EXPLAIN_PREFIX, statement);
	g_autofree char *rest = text_capture(
		"(?is)^CREATE (?:LOCAL |GLOBAL )?TEMP(?:ORARY)? (.*)", statement);

	return rest ? g_strconcat("CREATE ", rest, NULL)
				: g_strdup(statement + (prefix ? strlen(prefix) : 0));
}

static void
add_query(Scripts *scripts, const GPtrArray *list, const char *origin,
		  const char *query)
{
	GArray *runs = scripts->runs;
	Run *last = runs->len > 0 ? &g_array_index(runs, Run, runs->len - 1) : NULL;

	if (last && last->statements == list && last->position == list->len &&
		json_array_size(last->queries) < MOST_QUERIES)
	{
		if (!json_has_string(last->queries, query))
			json_append_printf(last->queries, "%s", query);
	}
	else
		g_array_append_vals(runs,
							&(Run){list, list->len, g_intern_string(origin),
								   json_pack("[s]", query)},
							1);
}

/* "shared" has the definitions that it may build on.  Returns them with its
 * own. */
static const GPtrArray *
add_script(Scripts *scripts, const char *origin, const char *text,
		   const GPtrArray *shared)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autoptr(GPtrArray) statements = tokens_split_script(valid);
	GPtrArray *list = g_ptr_array_new();
	guint begun = G_MAXUINT;

	g_ptr_array_add(scripts->lists, list);
	if (shared)
		g_ptr_array_extend(list, (GPtrArray *) shared, NULL, NULL);
	for (guint i = 0; i < statements->len; i++)
	{
		g_autofree char *plain = plain_form(statements->pdata[i]);
		LoggedStatement *definition;

		if (text_matches("(?i)^(ROLLBACK|ABORT)$", plain))
			for (; begun < list->len; begun++)
				((LoggedStatement *) list->pdata[begun])->undone_at = list->len;
		if (text_matches("(?i)^(BEGIN|START|COMMIT|END|ROLLBACK$|ABORT)",
						 plain))
			begun = text_matches("(?i)^[BS]", plain) ? list->len : G_MAXUINT;
		if (text_matches(QUERY, plain) && !text_matches(UNWANTED, plain))
			add_query(scripts, list, origin, plain);
		if (!text_matches(DEFINITION, plain))
			continue;
		definition = g_new(LoggedStatement, 1);
		*definition = (LoggedStatement){.test = g_strdup(origin),
										.text = g_steal_pointer(&plain),
										.undone_at = G_MAXUINT};
		g_ptr_array_add(scripts->owned, definition);
		g_ptr_array_add(list, definition);
	}
	return list;
}

/* The tables that all tests share are made by one script, and indexed by
 * another. */
static GPtrArray *
read_shared(Scripts *scripts, const GitTree *git_tree, const char *tree)
{
	GPtrArray *shared = g_ptr_array_new();

	for (const char *const *name = ARGV("test_setup.sql", "create_index.sql");
		 *name; name++)
	{
		g_autofree char *path = g_strconcat(REGRESS_DIR, *name, NULL);
		g_autofree char *text = git_tree_read(git_tree, tree, path, NULL);
		guint known = shared->len;
		const GPtrArray *list =
			add_script(scripts, path, text ? text : "", shared);

		for (guint i = known; i < list->len; i++)
			if (known == 0 ||
				text_matches("(?i)^(CREATE (UNIQUE )?|DROP )INDEX",
							 ((const LoggedStatement *) list->pdata[i])->text))
				g_ptr_array_add(shared, list->pdata[i]);
	}
	return shared;
}

static bool
read_regress(Scripts *scripts, const GitTree *git_tree, const char *tree,
			 GError **error)
{
	g_autofree char *listing = git_tree_ask(
		git_tree, ARGV("ls-tree", "--name-only", tree, REGRESS_DIR), error);
	g_auto(GStrv) paths = text_capture_all("(?m)^(.*\\.sql)$", listing);
	g_autoptr(GPtrArray) shared = read_shared(scripts, git_tree, tree);

	for (char **path = paths; *path; path++)
	{
		g_autofree char *text = git_tree_read(git_tree, tree, *path, error);

		if (!text)
			return false;
		if (!text_matches("/(test_setup|create_index)\\.sql$", *path))
			add_script(scripts, *path, text, shared);
	}
	return listing != NULL;
}

static bool
read_pinned(Scripts *scripts, int major, const FetchOptions *options,
			GError **error)
{
	g_autoptr(Pin) pin = NULL;
	g_autoptr(Tarball) tarball = NULL;
	g_autoptr(GitTree) git_tree = NULL;

	for (int older = major; !pin && older >= OLDEST_MAJOR; older--)
	{
		g_autofree char *name = g_strdup_printf("%d", older);

		pin = pin_load(name, NULL);
	}
	if (!pin)
		return fail(error, "pgdyno knows no source of PostgreSQL %d or older",
					major);
	if (!(tarball = tarball_get(pin, options, error)) ||
		!(git_tree = patch_queue_upstream_tree(tarball, error)) ||
		!read_regress(scripts, git_tree, git_tree->tree, error))
		return false;
	scripts->source = g_strconcat("PostgreSQL ", tarball->version, NULL);
	return true;
}

static bool
read_suite(Scripts *scripts, GError **error)
{
	g_autoptr(Suite) suite = suite_open(NULL, error);
	g_autoptr(GPtrArray) workloads = workloads_new(NULL);

	if (!suite || !suite_load_areas(suite, NULL, workloads, error))
		return false;
	for (guint i = 0; i < workloads->len; i++)
	{
		const Workload *workload = workloads->pdata[i];
		g_autofree char *origin =
			g_strconcat("the workload ", workload->name, NULL);
		g_autofree char *setup =
			workload->setup ? setup_file_text(workload->setup->files->pdata[0])
							: NULL;
		g_autoptr(GString) text = g_string_new(setup);

		for (guint j = 0; j < workload->scripts->len; j++)
			if (((const Script *) workload->scripts->pdata[j])->text)
				g_string_append_printf(
					text, ";\n%s",
					((const Script *) workload->scripts->pdata[j])->text);
		add_script(scripts, origin, text->str, NULL);
	}
	return true;
}

Scripts *
scripts_read(const Build *build, const FetchOptions *options, GError **error)
{
	g_autoptr(Scripts) scripts = g_new0(Scripts, 1);
	g_autoptr(GError) problem = NULL;

	scripts->owned = g_ptr_array_new_with_free_func(statement_free);
	scripts->lists =
		g_ptr_array_new_with_free_func((GDestroyNotify) g_ptr_array_unref);
	scripts->runs = g_array_new(FALSE, FALSE, sizeof(Run));
	g_array_set_clear_func(scripts->runs, run_clear);
	if (build->original)
		build = build->original;
	if (!build->git_tree)
		read_pinned(scripts, build->major, options, &problem);
	else if (read_regress(scripts, build->git_tree, build->tree, &problem) &&
			 scripts->runs->len > 0)
		scripts->source = g_strdup(build->spec);
	if (!interrupt_check(error))
		return NULL;
	if (problem)
	{
		g_prefix_error(&problem, "the regression scripts are not used, since ");
		console_warn_error(problem);
	}
	return read_suite(scripts, error) ? g_steal_pointer(&scripts) : NULL;
}

const char *
scripts_source(const Scripts *scripts)
{
	return scripts->source;
}

guint
scripts_count(const Scripts *scripts)
{
	return scripts->runs->len;
}

json_t *
scripts_batch(const Scripts *scripts, guint number)
{
	const Run *run = &g_array_index(scripts->runs, Run, number);
	g_autoptr(GPtrArray) statements = g_ptr_array_new();
	g_autoptr(GString) all = g_string_new(NULL);
	g_autoptr(GPtrArray) needed = NULL;
	LoggedStatement queries = {.test = (char *) run->origin,
							   .undone_at = G_MAXUINT};
	json_t *batch =
		json_pack("{s:s, s:[], s:o, s:b}", "origin", run->origin, "setup",
				  "queries", json_copy(run->queries), "needs_rows", true);

	for (size_t i = 0; i < json_array_size(run->queries); i++)
		g_string_append_printf(
			all, "%s; ", json_string_value(json_array_get(run->queries, i)));
	queries.text = all->str;
	for (guint i = 0; i < run->position; i++)
		g_ptr_array_add(statements, run->statements->pdata[i]);
	g_ptr_array_add(statements, &queries);
	needed = prerequisites_objects(statements, run->position);
	for (guint i = 0; i < MIN(needed->len, MOST_SETUP); i++)
		json_append_printf(case_get(batch, setup), "%s",
						   ((const LoggedStatement *) needed->pdata[i])->text);
	return batch;
}
