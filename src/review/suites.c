/*
 * suites.c
 *	  Running upstream's tests in a built tree.
 *
 * Whatever else is read of its output, a make that fails leaves a failure.
 */
#include "review/suites.h"

#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "review/reading.h"

const char *const suites_names[] = {"standard", "world", "none", NULL};

#define SUITE_SECONDS 3600.0
#define WORLD_SECONDS (12 * 3600.0)
#define CRASH_LINES 3

static bool
run_make(const Site *site, Reading *reading, double timeout,
		 const char *const *targets, GError **error)
{
	g_autoptr(GPtrArray) args = args_new(
		ARGV("--keep-going", "--print-directory", "--output-sync=target"));
	g_autoptr(GError) problem = NULL;
	size_t known = json_array_size(json_object_get(reading->tests, "failures"));

	console_progress("testing: %s", targets[1] ? targets[1] : targets[0]);
	args_add(args, targets);
	if (!compile_make(site,
					  (Command){.argv = args_end(args),
								.timeout = timeout,
								.on_line = reading_line,
								.arg = reading},
					  &problem) &&
		(json_array_size(json_object_get(reading->tests, "failures")) ==
			 known ||
		 !strstr(problem->message, "exit status")))
		reading_add_failure(reading, "(make)", problem->message);
	g_ptr_array_set_size(reading->dirs, 0);
	return interrupt_check(error) && (!problem || home_check_space(error));
}

/* Some machines do not survive processes being paused. */
static void
leave_out_stoppers(const Site *site, const Snapshot *snapshot, json_t *tests)
{
	g_autofree char *found =
		snapshot_ask(snapshot,
					 ARGV("grep", "--cached", "-l", "-E",
						  "SIGSTOP|['\"]STOP['\"]", "--", "*/t/*.pl"),
					 NULL);
	g_auto(GStrv) names = g_strsplit(found ? found : "", "\n", -1);

	for (char **name = names; *name; name++)
	{
		g_autofree char *path = path_join(site->tree, *name);

		unlink(path);
		json_append_printf(json_object_get(tests, "left_out"), "%s", *name);
	}
}

/* Near enough for a progress line: some are not run in every configuration. */
static int
count_test_files(Suites suites, const Snapshot *snapshot)
{
	g_autofree char *found = snapshot_ask(
		snapshot,
		suites == SUITES_WORLD ? ARGV("ls-files", "--", "*/sql/*.sql",
									  "*/specs/*.spec", "*/t/*.pl")
							   : ARGV("ls-files", "--", "src/test/regress/sql",
									  "src/test/isolation/specs"),
		NULL);
	g_auto(GStrv) names = text_capture_all("(.+)", found);

	return (int) g_strv_length(names);
}

static char *
read_in_suite(const Site *site, const json_t *failure, const char *const *names)
{
	GString *all = g_string_new(NULL);

	/* The suite's name came out of the sandbox. */
	for (; *names && !strstr(json_text_at(failure, "suite"), ".."); names++)
	{
		g_autofree char *path =
			path_join(site->tree, json_text_at(failure, "suite"), *names);
		g_autofree char *text = file_head(path);

		g_string_append(all, text ? text : "");
	}
	return g_string_free(all, FALSE);
}

static void
add_diff(const Site *site, json_t *failure)
{
	g_autofree char *all = read_in_suite(
		site, failure, ARGV("regression.diffs", "output_iso/regression.diffs"));
	g_autofree char *diff = reading_diff(all, json_text_at(failure, "name"));

	if (diff)
		json_put_text(failure, "diff", diff);
}

static void
add_crash(const Site *site, json_t *tests, const json_t *failure)
{
	g_autofree char *setup_path =
		path_join(site->tree, "tmp_install/log/initdb-template.log");
	g_autofree char *setup = file_head(setup_path);
	g_autofree char *own =
		read_in_suite(site, failure,
					  ARGV("log/initdb.log", "log/postmaster.log",
						   "output_iso/log/postmaster.log"));
	g_autofree char *logs = g_strconcat(own, setup, NULL);
	g_auto(GStrv) lines = reading_crash(logs);
	json_t *crash = json_object_get(tests, "crash");

	for (int i = 0; lines[i] && json_array_size(crash) < CRASH_LINES; i++)
		json_append_printf(crash, "%s", lines[i]);
}

json_t *
suites_run(Suites suites, const Site *site, const Snapshot *snapshot,
		   GError **error)
{
	g_autoptr(json_t) tests =
		json_pack("{s:s, s:{}, s:[], s:[], s:[]}", "run", suites_names[suites],
				  "suites", "failures", "crash", "left_out");
	g_autoptr(GPtrArray) dirs = args_new(NULL);
	g_autoptr(GString) recent = g_string_new(NULL);
	Reading reading = {site->tree, tests, dirs, recent,
					   .expected = count_test_files(suites, snapshot)};
	const char *previous = NULL;
	json_t *failure;
	size_t i;

	if (suites == SUITES_WORLD)
	{
		leave_out_stoppers(site, snapshot, tests);
		if (!run_make(site, &reading, WORLD_SECONDS, ARGV("check-world"),
					  error))
			return NULL;
	}
	else if (!run_make(site, &reading, SUITE_SECONDS,
					   ARGV("-C", "src/test/regress", "-j1", "check"), error) ||
			 !run_make(site, &reading, SUITE_SECONDS,
					   ARGV("-C", "src/test/isolation", "-j1",
							"NO_TEMP_INSTALL=1", "check"),
					   error))
		return NULL;

	json_array_foreach(json_object_get(tests, "failures"), i, failure)
	{
		add_diff(site, failure);
		if (!streq(json_text_at(failure, "suite"), previous))
			add_crash(site, tests, failure);
		previous = json_text_at(failure, "suite");
	}
	return g_steal_pointer(&tests);
}

/* A patch may move a test's lines, and so the numbers of its hunks. */
static char *
changed_lines(const json_t *failure)
{
	g_auto(GStrv) lines =
		text_capture_all("(?m)^([-+].*)", json_text_at(failure, "diff"));

	return g_strjoinv("\n", lines);
}

static const char *
outcome_on_base(const json_t *failure, const json_t *on_base)
{
	json_t *other;
	size_t i;

	json_array_foreach(json_object_get(on_base, "failures"), i, other)
	{
		g_autofree char *ours = NULL;
		g_autofree char *theirs = NULL;

		if (!streq(json_text_at(other, "suite"),
				   json_text_at(failure, "suite")) ||
			!streq(json_text_at(other, "name"), json_text_at(failure, "name")))
			continue;
		ours = changed_lines(failure);
		theirs = changed_lines(other);
		return streq(ours, theirs) ? "fails" : "fails differently";
	}
	return "passes";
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

/* Its lines, without the numbers that differ from run to run */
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

	/* If nothing can pass here, failing alike says nothing of the series. */
	if (!passes_any(on_base) && !passes_any(tests))
		return fail(error, "no test passes, even on the base");
	if (streq(crash, crash_on_base))
		json_array_clear(json_object_get(tests, "crash"));
	json_array_foreach(json_object_get(tests, "failures"), i, failure)
		json_put_text(failure, "on_base", outcome_on_base(failure, on_base));
	return true;
}
