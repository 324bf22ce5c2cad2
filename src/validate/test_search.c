/*
 * test_search.c
 *	  Searching the regression tests for statements that run what the suite
 *misses.
 *
 * The series is built once more, with a marker in each missed function, and the
 * tests are run on that build.  gcov could not tell their statements apart, and
 * callgrind would need an hour.
 */
#include "validate/test_search.h"

#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "validate/statement_workload.h"

#define CORE_TESTS "src/test/regress"

/* Where a statement can lead, and which of those have tests of their own */
#define SERVER_CODE                                                            \
	"^(src/(backend|common|include|pl|port|timezone)|contrib)/.*\\.[ch]$"
#define MODULE "^(contrib/\\w+|src/pl/plpgsql/src|src/pl/\\w+)/"

#define MOST_MARKED 32
#define MOST_TEST_DIRS 4
#define MOST_TRIED 12

/* Finding a statement's set-up takes a pass over the whole log. */
#define MOST_EXAMINED 48

/* A statement that runs a marked function */
typedef struct Lead
{
	const TestRun *run;
	guint position;
	bool is_new; /* the series adds it to the tests */
	bool is_examined;
	char *setup; /* once it is examined; NULL if there is none to be had */
	Workload *workload; /* once it is tried */
	char *path;
} Lead;

struct TestSearch
{
	ValidateState *state;
	char *tree;
	GPtrArray *marked; /* of ChangedFunction; NULL until the tests have run */
	bool only_new[MOST_MARKED];
	GPtrArray *runs;
	GArray *leads;
	json_t *failed_setups; /* as keys */
	int examined;
	int tried;
};

static void
run_free(void *arg)
{
	TestRun *run = arg;

	g_free(run->dir);
	g_ptr_array_unref(run->statements);
	g_free(run);
}

static void
lead_clear(void *arg)
{
	Lead *lead = arg;

	g_free(lead->setup);
	g_free(lead->path);
	g_clear_pointer(&lead->workload, workload_unref);
}

TestSearch *
test_search_new(ValidateState *state, const char *tree)
{
	TestSearch *search = g_new(TestSearch, 1);

	*search = (TestSearch){.state = state,
						   .tree = g_strdup(tree),
						   .runs = g_ptr_array_new_with_free_func(run_free),
						   .leads = g_array_new(FALSE, FALSE, sizeof(Lead)),
						   .failed_setups = json_object()};
	g_array_set_clear_func(search->leads, lead_clear);
	return search;
}

void
test_search_free(TestSearch *search)
{
	g_array_unref(search->leads);
	g_ptr_array_unref(search->runs);
	g_clear_pointer(&search->marked, g_ptr_array_unref);
	json_decref(search->failed_setups);
	g_free(search->tree);
	g_free(search);
}

/*
 * A function that the suite runs in part has too many statements to try them at
 * random.  Only the series' own are likely to run the rest.
 */
static bool
wants_only_new(const ChangedFunction *function)
{
	return json_array_size(function->workloads) > 0;
}

static GPtrArray *
choose_marked(const ValidateState *state)
{
	const Coverage *coverage = state->coverage;
	GPtrArray *marked = g_ptr_array_new();

	for (guint i = 0; i < coverage->functions->len && marked->len < MOST_MARKED;
		 i++)
	{
		ChangedFunction *function = coverage->functions->pdata[i];

		if (coverage_misses(coverage, function) &&
			text_matches(SERVER_CODE, function->path) &&
			(!wants_only_new(function) ||
			 changes_touch(state->changes, "/sql/.*\\.sql$")))
			g_ptr_array_add(marked, function);
	}
	return marked;
}

/* The log calls each function by its position. */
static BuildDirs *
build_with_markers(const TestSearch *search, GError **error)
{
	GitTree *git_tree = search->state->validation->base->git_tree;
	g_autoptr(json_t) files = json_object();
	g_autofree char *tree = NULL;
	const char *path;
	json_t *names;

	for (guint i = 0; i < search->marked->len; i++)
	{
		const ChangedFunction *function = search->marked->pdata[i];

		json_object_set_new(json_object_at(files, function->path),
							function->name, json_sprintf("%u", i));
	}
	if (!git_tree_reset(git_tree, search->tree, error))
		return NULL;
	json_object_foreach(files, path, names)
	{
		/* A generated file is not in the tree. */
		g_autofree char *source =
			git_tree_read(git_tree, search->tree, path, NULL);
		g_autofree char *marked =
			source ? statement_log_mark(source, names) : NULL;

		if (marked && !git_tree_write(git_tree, path, marked, error))
			return NULL;
	}
	tree = g_strdup(git_tree->tree);
	return builds_compile(search->state,
						  "the series with markers, to find tests' statements",
						  tree, (BuildVariant){0}, NULL, error);
}

static void
add_test_dir(json_t *dirs, const char *path)
{
	g_autofree char *module = text_capture(MODULE, path);

	if (json_object_size(dirs) < MOST_TEST_DIRS)
		json_put_flag(dirs, module ? module : CORE_TESTS, true);
}

/* The tests that the series changes, and those of the marked code, as keys */
static json_t *
choose_test_dirs(const TestSearch *search)
{
	const GPtrArray *changes = search->state->changes;
	json_t *dirs = json_object();

	for (guint i = 0; i < changes->len; i++)
	{
		const char *path = ((const Change *) changes->pdata[i])->path;

		if (text_matches("^(contrib|src/pl|" CORE_TESTS ")/(.*/)?sql/", path))
			add_test_dir(dirs, path);
	}
	for (guint i = 0; i < search->marked->len; i++)
		add_test_dir(
			dirs, ((const ChangedFunction *) search->marked->pdata[i])->path);
	return dirs;
}

/* psql leaves out empty lines, and fills in variables, so lines are compared.
 */
static bool
has_new_line(const char *text, const char *before, const char *after)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	for (char **line = lines; *line; line++)
		if (strstr(after, *line) && !strstr(before, *line))
			return true;
	return false;
}

/* "scripts" has those that the series changes, before and after. */
static void
add_leads(TestSearch *search, const TestRun *run, const json_t *scripts)
{
	for (guint i = 0; i < run->statements->len; i++)
	{
		const LoggedStatement *statement = run->statements->pdata[i];
		Lead lead = {.run = run, .position = i};
		const json_t *script;

		if (!statement->calls || !statement_can_repeat(statement))
			continue;
		lead.path = test_run_path(run, statement);
		script = json_object_get(scripts, lead.path);
		lead.is_new = script && has_new_line(statement->text,
											 json_text_at(script, "before"),
											 json_text_at(script, "after"));
		g_array_append_val(search->leads, lead);
	}
}

static json_t *
read_changed_scripts(const ValidateState *state)
{
	const Base *base = state->validation->base;
	json_t *scripts = json_object();

	for (guint i = 0; i < state->changes->len; i++)
	{
		const char *path = ((const Change *) state->changes->pdata[i])->path;

		for (int side = 0; side < 2 && text_matches("/sql/.*\\.sql$", path);
			 side++)
		{
			g_autofree char *text = git_tree_read(
				base->git_tree, side ? state->tree : base->tree, path, NULL);

			json_put_text(json_object_at(scripts, path),
						  side ? "after" : "before", text ? text : "");
		}
	}
	return scripts;
}

static bool
find_leads(TestSearch *search, json_t *record, GError **error)
{
	g_autoptr(BuildDirs) build_dirs = build_with_markers(search, error);
	g_autoptr(json_t) dirs = choose_test_dirs(search);
	g_autoptr(json_t) scripts = read_changed_scripts(search->state);
	const char *dir;
	json_t *unused;

	if (!build_dirs)
	{
		if (!is_unbuildable(*error))
			return false;
		g_clear_error(error);
		json_put_text(
			record, "error",
			"the series does not build with markers in its functions");
		return true;
	}
	json_object_foreach(dirs, dir, unused)
	{
		g_autofree char *log =
			suites_log(build_dirs, dir, STATEMENT_LOG_SETTINGS, error);
		TestRun *run;

		if (!log)
			return false;
		run = g_new(TestRun, 1);
		*run = (TestRun){search->state->validation->base->git_tree,
						 search->tree, g_strdup(dir), statement_log_read(log)};
		g_ptr_array_add(search->runs, run);
		if (run->statements->len > 0)
			json_append_at(record, "searched", json_string(dir));
		add_leads(search, run, scripts);
	}
	if (json_array_size(json_object_get(record, "searched")) == 0)
		json_put_text(record, "error",
					  "no regression test could be run for them");
	json_put_number(record, "found", search->leads->len);
	return true;
}

/* Calls per millisecond stand in for the function's share of the statement. */
static double
density_of(const Lead *lead, const char *function)
{
	const LoggedStatement *statement =
		lead->run->statements->pdata[lead->position];

	return json_number_value(json_object_get(statement->calls, function)) /
		   MAX(statement->milliseconds, 0.001);
}

static Lead *
best_lead(const TestSearch *search, const char *function, bool only_new)
{
	Lead *best = NULL;

	for (guint i = 0; i < search->leads->len; i++)
	{
		Lead *lead = &g_array_index(search->leads, Lead, i);

		if (!lead->is_examined && (lead->is_new || !only_new) &&
			density_of(lead, function) >
				(best ? density_of(best, function) : 0))
			best = lead;
	}
	return best;
}

/* Leaves the lead without a workload if it is of no use. */
static bool
examine(TestSearch *search, Lead *lead, GError **error)
{
	const LoggedStatement *statement =
		lead->run->statements->pdata[lead->position];
	g_autofree char *dir =
		g_strdup_printf("%s/workloads/test-%s-%d", search->state->logs,
						statement->test, search->tried + 1);

	lead->is_examined = true;
	search->examined++;
	lead->setup = statement_setup(lead->run, lead->position);
	if (!lead->setup || json_flag_at(search->failed_setups, lead->setup))
		return interrupt_check(error);
	if ((lead->workload = statement_workload(lead->run, lead->position,
											 lead->setup, dir, error)))
		search->tried++;
	else if (error_is(*error, DYNO_ERROR_USAGE))
		g_clear_error(error);
	return !*error;
}

/* The series' own statements come first. */
static bool
add_workload_for(TestSearch *search, guint number, GPtrArray *workloads,
				 GError **error)
{
	g_autofree char *key = g_strdup_printf("%u", number);
	Lead *lead = NULL;

	for (guint i = 0; i < search->leads->len; i++)
	{
		const Lead *chosen = &g_array_index(search->leads, Lead, i);

		if (g_ptr_array_find(workloads, chosen->workload, NULL) &&
			density_of(chosen, key) > 0)
			return true;
	}
	while (!lead || !lead->workload)
	{
		if (search->tried == MOST_TRIED || search->examined == MOST_EXAMINED ||
			!((lead = best_lead(search, key, true)) ||
			  (lead = best_lead(search, key, search->only_new[number]))))
			return true;
		if (!examine(search, lead, error))
			return false;
	}
	g_ptr_array_add(workloads, lead->workload);
	return true;
}

static bool
start(TestSearch *search, GError **error)
{
	Coverage *coverage = search->state->coverage;

	search->marked = choose_marked(search->state);
	if (search->marked->len == 0)
		return true;
	for (guint i = 0; i < search->marked->len; i++)
		search->only_new[i] = wants_only_new(search->marked->pdata[i]);
	console_note("the suite misses some of the changed code, so the regression "
				 "tests are searched for it");
	coverage->test_search =
		json_pack("{s:[], s:i, s:i, s:i, s:n}", "searched", "found", 0, "tried",
				  0, "failed", 0, "error");
	return find_leads(search, coverage->test_search, error);
}

GPtrArray *
test_search_next(TestSearch *search, GError **error)
{
	const Coverage *coverage = search->state->coverage;
	g_autoptr(GPtrArray) workloads = g_ptr_array_new();

	if (!search->marked && !start(search, error))
		return NULL;
	for (guint i = 0; i < search->marked->len; i++)
		if (coverage_misses(coverage, search->marked->pdata[i]) &&
			!add_workload_for(search, i, workloads, error))
			return NULL;
	if (workloads->len > 0)
		json_put_number(coverage->test_search, "tried", search->tried);
	return g_steal_pointer(&workloads);
}

static const Lead *
lead_of(const TestSearch *search, const Workload *workload)
{
	for (guint i = 0; i < search->leads->len; i++)
		if (g_array_index(search->leads, Lead, i).workload == workload)
			return &g_array_index(search->leads, Lead, i);
	return NULL;
}

const char *
test_search_origin(const TestSearch *search, const Workload *workload)
{
	const Lead *lead = lead_of(search, workload);

	return lead ? lead->path : NULL;
}

/* Its neighbours in the test would most likely fail for the same reason. */
void
test_search_reject(TestSearch *search, const Workload *workload)
{
	const Lead *lead = lead_of(search, workload);

	json_add_number(search->state->coverage->test_search, "failed", 1);
	if (*lead->setup && !lead->is_new)
		json_put_flag(search->failed_setups, lead->setup, true);
}
