/*
 * suites.c
 *	  Running upstream's tests in a built tree.
 *
 * If a run fails and its output names no failed test, a failure called "(make)"
 * or "(meson)" is recorded, so that a failed run can never look like a pass.
 */
#include "validate/suites.h"

#include "build/autoconf.h"
#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "validate/check_output.h"
#include "validate/meson_tests.h"

const char *const suites_names[] = {"standard", "world", "none", NULL};

#define SUITE_SECONDS 3600.0
#define WORLD_SECONDS (12 * 3600.0)
#define CRASH_LINES 3

/* In C, initdb chooses SQL_ASCII, and the tests of encodings quit at once. */
#define TEST_LOCALE "C.UTF-8"

static bool
make_check(const BuildDirs *build_dirs, const char *suite, double timeout,
		   CheckOutput *output, GError **error)
{
	g_autoptr(GPtrArray) args = strlist_new(
		ARGV("--keep-going", "--print-directory", "--output-sync=target"));

	strlist_add(args, suite ? ARGV("-C", suite, "-j1", "check")
							: ARGV("check-world"));
	if (output->is_installed)
		strlist_add(args, ARGV("NO_TEMP_INSTALL=1"));
	output->is_installed = true;
	return autoconf_run_make(build_dirs,
							 (Command){.argv = strlist_vector(args),
									   .timeout = timeout,
									   .on_line = check_output_line,
									   .arg = output},
							 error);
}

/* "suite" is a directory, or NULL for all of them. */
static bool
run_suite(const BuildDirs *build_dirs, const char *suite, CheckOutput *output,
		  GError **error)
{
	bool is_meson = build_dirs->system == BUILD_MESON;
	double timeout = suite ? SUITE_SECONDS : WORLD_SECONDS;
	g_autoptr(GError) problem = NULL;
	size_t known = json_array_size(json_object_get(output->tests, "failures"));
	BuildDirs in_utf8 = *build_dirs;

	in_utf8.locale = TEST_LOCALE;
	console_progress("testing: %s", suite ? suite : "all suites");
	if (!(is_meson ? meson_tests_run : make_check)(&in_utf8, suite, timeout,
												   output, &problem) &&
		(json_array_size(json_object_get(output->tests, "failures")) == known ||
		 error_fields(problem)->exit_status == 0))
		check_output_add_failure(
			output, is_meson ? MESON_FAILURE : MAKE_FAILURE, problem->message);
	g_ptr_array_set_size(output->dirs, 0);
	return interrupt_check(error) && (!problem || home_check_space(error));
}

/* Some machines do not survive processes being paused. */
static void
remove_sigstop_tests(const BuildDirs *build_dirs, const GitTree *git_tree,
					 json_t *tests)
{
	g_autofree char *found =
		git_tree_ask(git_tree,
					 ARGV("grep", "--cached", "-l", "-E",
						  "SIGSTOP|['\"]STOP['\"]", "--", "*/t/*.pl"),
					 NULL);
	g_auto(GStrv) names = g_strsplit(found ? found : "", "\n", -1);

	for (char **name = names; *name; name++)
	{
		g_autofree char *path = path_join(build_dirs->tree, *name);

		unlink(path);
		json_append_printf(json_object_get(tests, "left_out"), "%s", *name);
	}
}

/* Near enough for a progress line: some are not run in every configuration. */
static int
count_test_files(Suites suites, const GitTree *git_tree)
{
	g_autofree char *found = git_tree_ask(
		git_tree,
		suites == SUITES_WORLD ? ARGV("ls-files", "--", "*/sql/*.sql",
									  "*/specs/*.spec", "*/t/*.pl")
							   : ARGV("ls-files", "--", "src/test/regress/sql",
									  "src/test/isolation/specs"),
		NULL);
	g_auto(GStrv) names = text_capture_all("(.+)", found);

	return (int) g_strv_length(names);
}

static void
append_files(GString *all, const char *tree, const char *dir,
			 const char *const *names)
{
	/* The suite's name is output of the sandbox, and cannot be trusted. */
	for (; *names && !strstr(dir, ".."); names++)
	{
		g_autofree char *path = path_join(tree, dir, *names);
		g_autofree char *text = file_head(path);

		g_string_append(all, text ? text : "");
	}
}

static char *
read_in_suite(const CheckOutput *output, const json_t *test,
			  const char *const *names)
{
	const char *suite = json_text_at(test, "suite");
	GString *all = g_string_new(NULL);
	const char *dir;
	json_t *unused;

	append_files(all, output->tree, suite, names);
	json_object_foreach(json_object_get(output->places, suite), dir, unused)
		append_files(all, output->tree, dir, names);
	return g_string_free(all, FALSE);
}

static void
add_diff(const CheckOutput *output, json_t *failure)
{
	g_autofree char *all =
		read_in_suite(output, failure,
					  ARGV("regression.diffs", "output_iso/regression.diffs"));
	g_autofree char *diff =
		check_output_diff(all, json_text_at(failure, "name"));

	if (diff)
		json_put_text(failure, "diff", diff);
}

/* meson keeps no log of the first initdb, but quotes it in the failure. */
static void
add_crash(const CheckOutput *output, const json_t *failure)
{
	g_autofree char *setup_path =
		path_join(output->tree, "tmp_install/log/initdb-template.log");
	g_autofree char *setup = streq(json_text_at(failure, "name"), MESON_FAILURE)
								 ? g_strdup(json_text_at(failure, "diff"))
								 : file_head(setup_path);
	g_autofree char *own =
		read_in_suite(output, failure,
					  ARGV("log/initdb.log", "log/postmaster.log",
						   "output_iso/log/postmaster.log"));
	g_autofree char *logs = g_strconcat(own, setup, NULL);
	g_auto(GStrv) lines = check_output_crash(logs);
	json_t *crash = json_object_get(output->tests, "crash");

	for (int i = 0; lines[i] && json_array_size(crash) < CRASH_LINES; i++)
		json_append_printf(crash, "%s", lines[i]);
}

static json_t *
find_test(const json_t *list, const json_t *test)
{
	json_t *other;
	size_t i;

	json_array_foreach(list, i, other)
	{
		if (streq(json_text_at(other, "suite"), json_text_at(test, "suite")) &&
			streq(json_text_at(other, "name"), json_text_at(test, "name")))
			return other;
	}
	return NULL;
}

static void
add_to_count(json_t *tests, const json_t *test, const char *outcome, int more)
{
	json_add_number(json_object_get(json_object_get(tests, "suites"),
									json_text_at(test, "suite")),
					outcome, more);
}

/* pg_regress says "ok" of a test that finds it cannot run here, and quits. */
static void
find_skipped_tests(const CheckOutput *output)
{
	json_t *test;
	size_t i;

	json_array_foreach(output->passes, i, test)
	{
		g_autofree char *name =
			g_strdup_printf("results/%s.out", json_text_at(test, "name"));
		g_autofree char *result =
			read_in_suite(output, test, ARGV(strstr(name, "..") ? NULL : name));

		if (!g_str_has_suffix(result, "\n\\quit\n"))
			continue;
		add_to_count(output->tests, test, "passed", -1);
		json_append_at(output->tests, "skipped", json_incref(test));
	}
}

static void
explain_failures(const CheckOutput *output, size_t first)
{
	const json_t *failures = json_object_get(output->tests, "failures");
	const char *previous = NULL;

	for (size_t i = first; i < json_array_size(failures); i++)
	{
		json_t *failure = json_array_get(failures, i);

		add_diff(output, failure);
		if (!streq(json_text_at(failure, "suite"), previous))
			add_crash(output, failure);
		previous = json_text_at(failure, "suite");
	}
}

/* A test is flaky if it was seen both to fail and to pass. */
static void
merge_runs(const CheckOutput *first, const CheckOutput *second)
{
	json_t *failures = json_object_get(first->tests, "failures");
	size_t known = json_array_size(failures);
	json_t *failure;
	size_t i;

	json_array_foreach(failures, i, failure)
		json_object_set_new(
			failure, "flaky",
			json_boolean(find_test(second->passes, failure) &&
						 !find_test(json_object_get(second->tests, "failures"),
									failure)));
	json_array_foreach(json_object_get(second->tests, "failures"), i, failure)
	{
		if (!find_test(first->passes, failure) || find_test(failures, failure))
			continue;
		json_object_set_new(failure, "flaky", json_true());
		json_array_append(failures, failure);
		add_to_count(first->tests, failure, "passed", -1);
		add_to_count(first->tests, failure, "failed", 1);
	}
	explain_failures(first, known);
}

/* Reruns whole suites, since a test may depend on the tests before it. */
static bool
run_again(const BuildDirs *build_dirs, const CheckOutput *first,
		  const json_t *to_retry, GError **error)
{
	g_autoptr(json_t) tests =
		json_pack("{s:{}, s:[], s:O}", "suites", "failures", "left_out",
				  json_object_get(first->tests, "left_out"));
	g_autoptr(json_t) passes = json_array();
	g_autoptr(json_t) done = json_object();
	CheckOutput second = {.tree = build_dirs->tree,
						  .tests = tests,
						  .passes = passes,
						  .places = first->places,
						  .is_installed = true,
						  .dirs = first->dirs,
						  .recent = first->recent};
	json_t *failure;
	size_t i;

	json_array_foreach(to_retry, i, failure)
	{
		const char *suite = json_text_at(failure, "suite");
		const json_t *counts =
			json_object_get(json_object_get(first->tests, "suites"), suite);

		if (!counts || json_object_get(done, suite) ||
			g_strv_contains(ARGV(MAKE_FAILURE, MESON_FAILURE),
							json_text_at(failure, "name")))
			continue;
		json_object_set_new(done, suite, json_true());
		second.expected += (int) (json_number_at(counts, "passed") +
								  json_number_at(counts, "failed"));
		if (!run_suite(build_dirs, suite, &second, error))
			return false;
	}
	merge_runs(first, &second);
	return true;
}

json_t *
suites_run(Suites suites, const BuildDirs *build_dirs, const GitTree *git_tree,
		   const json_t *to_retry, GError **error)
{
	g_autoptr(json_t) tests = json_pack(
		"{s:s, s:{}, s:[], s:[], s:[], s:[]}", "run", suites_names[suites],
		"suites", "failures", "crash", "left_out", "skipped");
	g_autoptr(json_t) passes = json_array();
	g_autoptr(json_t) places = json_object();
	g_autoptr(GPtrArray) dirs = strlist_new(NULL);
	g_autoptr(GString) recent = g_string_new(NULL);
	CheckOutput output = {.tree = build_dirs->tree,
						  .tests = tests,
						  .passes = passes,
						  .places = places,
						  .dirs = dirs,
						  .recent = recent,
						  .expected = count_test_files(suites, git_tree)};

	if (suites == SUITES_WORLD)
	{
		remove_sigstop_tests(build_dirs, git_tree, tests);
		if (!run_suite(build_dirs, NULL, &output, error))
			return NULL;
	}
	else if (!run_suite(build_dirs, "src/test/regress", &output, error) ||
			 !run_suite(build_dirs, "src/test/isolation", &output, error))
		return NULL;

	find_skipped_tests(&output);
	explain_failures(&output, 0);
	return run_again(build_dirs, &output,
					 to_retry ? to_retry : json_object_get(tests, "failures"),
					 error)
			   ? g_steal_pointer(&tests)
			   : NULL;
}

char *
suites_log(const BuildDirs *build_dirs, const char *dir, const char *settings,
		   GError **error)
{
	g_autofree char *config = path_join(build_dirs->writable_dir, "tests.conf");
	g_autofree char *variable = g_strconcat("TEMP_CONFIG=", config, NULL);
	g_autofree char *place = NULL;
	g_autofree char *path = NULL;
	BuildDirs in_utf8 = *build_dirs;
	char *log;

	in_utf8.locale = TEST_LOCALE;
	console_progress("testing: %s", dir);
	if (!file_write(config, settings, 0644, error))
		return NULL;

	/* Whether the tests pass does not matter here. */
	if (build_dirs->system == BUILD_MESON)
		place = meson_tests_run_sql(&in_utf8, dir, config, SUITE_SECONDS);
	else
		autoconf_run_make(
			&in_utf8,
			(Command){.argv = ARGV("-C", dir, variable,
								   "TAP_TESTS=", "ISOLATION=", "check"),
					  .timeout = SUITE_SECONDS},
			NULL);
	if (!interrupt_check(error) || !home_check_space(error))
		return NULL;
	path =
		path_join(build_dirs->tree, place ? place : dir, "log/postmaster.log");
	return (log = file_head(path)) ? log : g_strdup("");
}

static bool
has_tests(const BuildDirs *build_dirs, const char *dir)
{
	for (const char *const *name = ARGV("sql", "specs", "t"); *name; name++)
	{
		g_autofree char *path = path_join(build_dirs->tree, dir, *name);

		if (g_file_test(path, G_FILE_TEST_IS_DIR))
			return true;
	}
	return false;
}

void
suites_find_unrun(json_t *tests, const BuildDirs *build_dirs,
				  const char *const *paths)
{
	g_autoptr(json_t) known = json_copy(json_object_get(tests, "suites"));
	json_t *unrun = json_array();

	json_object_set_new(tests, "not_run", unrun);
	for (; *paths; paths++)
	{
		g_autofree char *dir = g_strdup(*paths);

		while (strchr(dir, '/') && !has_tests(build_dirs, dir))
			*strrchr(dir, '/') = '\0';
		if (!has_tests(build_dirs, dir) || json_object_get(known, dir))
			continue;
		json_object_set_new(known, dir, json_true());
		json_append_printf(unrun, "%s", dir);
	}
}

/* A patch may move a test's lines, and so the numbers of its hunks. */
static char *
changed_lines(const json_t *failure)
{
	g_auto(GStrv) lines =
		text_capture_all("(?m)^([-+].*)", json_text_at(failure, "diff"));

	return g_strjoinv("\n", lines);
}

static void
compare_failure(json_t *failure, const json_t *on_base)
{
	const json_t *other =
		find_test(json_object_get(on_base, "failures"), failure);
	g_autofree char *ours = changed_lines(failure);
	g_autofree char *theirs = changed_lines(other);

	json_put_text(failure, "on_base",
				  !other				? "passes"
				  : streq(ours, theirs) ? "fails"
										: "fails differently");
	json_object_set_new(
		failure, "flaky_on_base",
		json_boolean(json_is_true(json_object_get(other, "flaky"))));
}

static bool
passes_any(const json_t *tests)
{
	const char *name;
	json_t *counts;

	json_object_foreach(json_object_get(tests, "suites"), name, counts)
	{
		if (json_number_at(counts, "passed") > 0)
			return true;
	}
	return false;
}

/* The log lines of a crash, without pids and other numbers */
static char *
crash_of(const json_t *tests)
{
	g_autofree char *text = json_dumps(json_object_get(tests, "crash"), 0);
	g_auto(GStrv) words = text_capture_all("(\\D+)", text);

	return g_strjoinv("", words);
}

bool
suites_compare(json_t *tests, const json_t *on_base, GError **error)
{
	g_autofree char *crash = crash_of(tests);
	g_autofree char *crash_on_base = crash_of(on_base);
	json_t *failure;
	size_t i;

	/* If no test can pass on this machine, equal failures prove nothing. */
	if (!passes_any(on_base) && !passes_any(tests))
		return fail(error, "no test passes, even on the base");
	if (streq(crash, crash_on_base))
		json_array_clear(json_object_get(tests, "crash"));
	json_array_foreach(json_object_get(tests, "failures"), i, failure)
		compare_failure(failure, on_base);
	return true;
}
