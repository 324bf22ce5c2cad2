/*
 * report.c
 *	  The report of "pgdyno validate", written as a reply to the patch's mail.
 */
#include "validate/report.h"

#include <math.h>

#include "analysis/counters.h"
#include "analysis/records.h"
#include "common/json.h"
#include "common/text.h"
#include "report/counts.h"
#include "report/mail.h"
#include "report/measurements.h"
#include "report/metric_words.h"
#include "report/parts.h"
#include "report/repeat.h"
#include "report/verdicts.h"
#include "validate/coverage_report.h"
#include "validate/lists.h"

/* The JSON is never cut short. */
#define SHOWN_DIFFS 3

static const char *const headlines[][2] = {
	{"does not apply", "The series does not apply."},
	{"already applied", "The series is already applied."},
	{"changes nothing", "The series as a whole changes nothing."},
	{"applies", "The series applies. It was not built or tested."},
	{"does not build", "The series applies, but does not build."},
	{"builds", "The series applies and builds. Its speed was not measured."},
	{"not compiled", "The series applies."},
	{"partly compiled",
	 "The series applies, and the build succeeds. Its speed was not measured."},
	{"crashes", "The series crashes the server in the tests."},
	{"fails tests", "The series fails tests."},
	{"failed",
	 "A workload failed while the speed of the series was being measured."},
	{"slower", "The series makes at least one of the workloads below slower."},
	{"faster", "The series makes at least one of the workloads below faster. "
			   "None was found to be slower."},
	{"inconclusive", "No change in speed was found, but the measurements are "
					 "not precise enough to rule one out."},
	{"same", NULL},			/* see headline_for_metric() */
	{"not measured", NULL}, /* see coverage_headline() */
};

static void
add_lines(Writer *writer, const json_t *strings)
{
	g_autofree char *text = list_join(strings, "\n", G_MAXSIZE);

	report_excerpt(text, writer);
}

static void
add_subject(const json_t *document, Writer *writer)
{
	const json_t *series = json_object_get(document, "series");
	const json_t *base = json_object_get(document, "base");
	const char *commit = json_text_at(base, "commit");
	const char *wanted = json_text_at(base, "wanted");

	paragraph(writer, "Series: ", "%s", json_text_at(series, "description"));
	if (json_text_at(series, "branch_warning"))
		paragraph(writer, "  ", "%s", json_text_at(series, "branch_warning"));
	list_write(writer, "These versions for other branches were not tried",
			   json_object_get(series, "alternatives"));
	list_write(writer, "These were sent later, but were not tried",
			   json_object_get(series, "newer"));
	list_write(writer, "These scripts came with the series, and were not run",
			   json_object_get(series, "scripts"));
	if (commit)
		paragraph(writer, "Base: ", "%s%.12s (%s, %s), chosen because %s",
				  streq(json_text_at(base, "spec"), "git:.") ? "a work tree on "
															 : "",
				  commit, json_text_at(base, "subject"),
				  json_text_at(base, "date"), json_text_at(base, "reason"));
	else
		paragraph(writer, "Base: ", "%s (PostgreSQL %s), chosen because %s",
				  json_text_at(base, "spec"), json_text_at(base, "version"),
				  json_text_at(base, "reason"));
	if (wanted && !(commit && g_str_has_prefix(commit, wanted)))
		paragraph(writer, "  ",
				  "The series names a different base commit, %.12s.", wanted);
}

static void
add_patch(const json_t *patch, size_t number, Writer *writer)
{
	g_autofree char *lead = g_strdup_printf("#%zu ", number);
	g_autoptr(json_t) moves = json_array();
	const char *result = json_text_at(patch, "result");
	const char *method =
		streq(result, "applied") ? json_text_at(patch, "method") : NULL;
	json_t *move;
	size_t i;

	paragraph(writer, lead, "%s: %s%s", json_text_at(patch, "name"), result,
			  streq(method, "three-way") ? " by a three-way merge"
			  : streq(method, "offset")	 ? " with offsets"
			  : streq(method, "fuzz")
				  ? " with fuzz (some context lines did not match)"
				  : "");
	json_array_foreach(json_object_get(patch, "moved"), i, move)
		json_append_printf(
			moves, "%s, hunk %.0f: offset %.0f, fuzz %.0f",
			json_text_at(move, "file"), json_number_at(move, "hunk"),
			json_number_at(move, "offset"), json_number_at(move, "fuzz"));
	add_lines(writer, moves);
	report_excerpt(json_text_at(patch, "error"), writer);
	if (json_text_at(patch, "rejects"))
	{
		paragraph(writer, "  ", "These hunks were rejected:");
		report_excerpt(json_text_at(patch, "rejects"), writer);
	}
}

static void
add_features(const json_t *build, const char *state, const char *title,
			 Writer *writer)
{
	g_autoptr(json_t) names = json_array();
	g_autofree char *text = NULL;
	json_t *feature;
	size_t i;

	json_array_foreach(json_object_get(build, "features"), i, feature)
	{
		if (streq(json_text_at(feature, "state"), state))
			json_append_printf(names, "%s", json_text_at(feature, "name"));
	}
	if (*(text = list_join(names, ", ", G_MAXSIZE)))
		paragraph(writer, "  ", "%s: %s.", title, text);
}

static void
add_uncompiled(const json_t *uncompiled, Writer *writer)
{
	g_autoptr(GString) text = g_string_new(json_text_at(uncompiled, "file"));
	const json_t *lines = json_object_get(uncompiled, "lines");

	list_append_ranges(text, lines);
	if (json_text_at(uncompiled, "condition"))
		g_string_append_printf(text, ", under %s",
							   json_text_at(uncompiled, "condition"));
	if (!json_is_true(json_object_get(uncompiled, "certain")))
		g_string_append(text, " (uncertain: it may have been compiled)");
	else if (json_text_at(uncompiled, "package"))
		g_string_append_printf(text, "; install %s to compile it",
							   json_text_at(uncompiled, "package"));
	else if (json_text_at(uncompiled, "feature"))
		g_string_append_printf(text, "; it needs a build with %s",
							   json_text_at(uncompiled, "feature"));
	else if (json_is_true(json_object_get(uncompiled, "windows")))
		g_string_append(text, "; it is for Windows");
	paragraph(writer, "  - ", "%s", text->str);
}

/* Results from before this was recorded all had such a build. */
static bool
is_assert_build(const json_t *build)
{
	return !json_is_false(json_object_get(build, "assertions"));
}

static bool
is_meson(const json_t *build)
{
	return streq(json_text_at(build, "build_system"), "meson");
}

static const char *
build_kind(const json_t *build)
{
	return is_assert_build(build) ? "the assert-enabled build"
								  : "the build without assertions";
}

/* Unlike other lists, this one is never cut short. */
static void
add_all_uncompiled(const json_t *build, Writer *writer)
{
	const json_t *not_compiled = json_object_get(build, "not_compiled");
	json_t *uncompiled;
	size_t i;

	if (json_array_size(not_compiled) > 0)
		paragraph(writer, "  ", "This changed code was NOT COMPILED in %s:",
				  build_kind(build));
	json_array_foreach(not_compiled, i, uncompiled)
		add_uncompiled(uncompiled, writer);
	list_write(writer,
			   is_meson(build) ? "These changed files are not used by the "
								 "meson build, and were not checked"
							   : "These changed files are not used by \"make "
								 "world-bin\", and were "
								 "not checked",
			   json_object_get(build, "not_built"));
}

static void
add_build(const json_t *build, Writer *writer)
{
	const json_t *warnings = json_object_get(build, "warnings");
	size_t count = json_array_size(warnings);

	if (json_text_at(build, "error"))
		paragraph(writer, "Build: ", "fails; the compiler is %s",
				  json_text_at(build, "compiler"));
	else if (count == 0)
		paragraph(writer,
				  "Build: ", "no new warnings%s, in %s; the compiler is %s",
				  json_array_size(json_object_get(build, "not_compiled")) > 0
					  ? " in the code that was compiled"
					  : "",
				  is_assert_build(build) ? "a test build with assertions"
										 : "a build without assertions",
				  json_text_at(build, "compiler"));
	else
		paragraph(writer, "Build: ", "%zu new warning%s; the compiler is %s",
				  count, plural((double) count),
				  json_text_at(build, "compiler"));
	report_excerpt(json_text_at(build, "error"), writer);
	add_lines(writer, warnings);
	if (is_meson(build))
		paragraph(writer, "  ", "The build system was meson.");
	add_features(build, "on", "Optional features enabled", writer);
	add_features(build, "given", "Set by --configure-arg", writer);
	add_features(build, "not needed",
				 "Not enabled, because the series does not touch their code",
				 writer);
	add_features(build, "not installed",
				 "Not enabled, because they are not installed on this machine",
				 writer);
	add_features(build, "base fails",
				 "Not enabled, because the base failed to build with them",
				 writer);
	add_all_uncompiled(build, writer);
}

static json_t *
name_of(const json_t *test)
{
	const char *dir = json_text_at(test, "suite");
	const char *name = json_text_at(test, "name");
	g_autofree char *suite = g_path_get_basename(dir ? dir : ".");

	return json_sprintf("%s/%s", suite, name ? name : "");
}

/* With no "flag", of all the tests */
static json_t *
names_with(const json_t *tests, const char *flag)
{
	json_t *names = json_array();
	json_t *test;
	size_t i;

	json_array_foreach(tests, i, test)
	{
		if (!flag || json_is_true(json_object_get(test, flag)))
			json_array_append_new(names, name_of(test));
	}
	return names;
}

static void
add_flaky(const json_t *failures, Writer *writer)
{
	g_autoptr(json_t) with_series = names_with(failures, "flaky");
	g_autoptr(json_t) on_base = names_with(failures, "flaky_on_base");

	list_write(writer, "Flaky with the series (failed in one of two runs)",
			   with_series);
	list_write(writer, "Flaky on the base (failed in one of two runs)",
			   on_base);
}

static void
add_failures(const json_t *tests, const char *on_base, const char *title,
			 size_t diffs, Writer *writer)
{
	g_autoptr(json_t) names = json_array();
	g_autoptr(Writer) details = writer_new(writer->format);
	json_t *failure;
	size_t i;

	json_array_foreach(json_object_get(tests, "failures"), i, failure)
	{
		g_autoptr(json_t) name = name_of(failure);

		if (!streq(json_text_at(failure, "on_base"), on_base) ||
			json_is_true(json_object_get(failure, "flaky")))
			continue;
		json_array_append(names, name);
		if (json_array_size(names) > diffs || !json_text_at(failure, "diff"))
			continue;
		paragraph(details, "  ", "%s:", json_string_value(name));
		report_excerpt(json_text_at(failure, "diff"), details);
	}
	list_write(writer, title, names);
	g_string_append(writer->text, details->text->str);
}

static void
add_tests(const json_t *tests, const json_t *build, Writer *writer)
{
	bool has_crashed = json_array_size(json_object_get(tests, "crash")) > 0;
	g_autoptr(json_t) skipped =
		names_with(json_object_get(tests, "skipped"), NULL);
	double passed = 0;
	double failed = 0;
	const char *name;
	json_t *suite;

	if (!json_object_get(tests, "suites"))
	{
		paragraph(writer, "Tests: ", "not run");
		return;
	}
	json_object_foreach(json_object_get(tests, "suites"), name, suite)
	{
		passed += json_number_at(suite, "passed");
		failed += json_number_at(suite, "failed");
	}
	paragraph(writer, "Tests: ", "%.0f passed and %.0f failed, in %s", passed,
			  failed,
			  streq(json_text_at(tests, "run"), "world")
				  ? is_meson(build) ? "meson test" : "make check-world"
				  : "the regression and isolation suites");
	list_write(writer, "Not run, because they send SIGSTOP",
			   json_object_get(tests, "left_out"));
	list_write(writer, "These tests skipped themselves, and are not counted",
			   skipped);
	list_write(writer, "These suites cover changed code, but were not run",
			   json_object_get(tests, "not_run"));
	add_flaky(json_object_get(tests, "failures"), writer);
	if (has_crashed)
		paragraph(writer, "  ", "The server crashed:");
	add_lines(writer, json_object_get(tests, "crash"));

	/* After a crash, most diffs only show a lost connection. */
	add_failures(tests, "passes", "Failing only with the series",
				 has_crashed ? 0 : SHOWN_DIFFS, writer);
	add_failures(tests, "fails differently",
				 "Failing on the base too, but with a different diff",
				 has_crashed ? 0 : SHOWN_DIFFS, writer);
	add_failures(tests, NULL, "Failing, and not compared with the base",
				 has_crashed ? 0 : SHOWN_DIFFS, writer);
	add_failures(tests, "fails",
				 "Failing on the base too, and so not blamed on the series", 0,
				 writer);
}

static void
add_counters(const json_t *cells, Writer *writer)
{
	g_autoptr(Table) table = table_new("lr");
	bool has_counters = false;
	bool any = false;
	json_t *cell;
	json_t *counter;
	size_t i;
	size_t j;

	table_head(table, ARGV("counters, per transaction", "before", "after"));
	json_array_foreach(cells, i, cell)
	{
		bool is_first = true;

		json_array_foreach(json_object_get(cell, "counters"), j, counter)
		{
			has_counters = true;
			if (!json_is_true(json_object_get(counter, "changed")))
				continue;
			if (is_first)
				table_row(table, ARGV(summary_get(cell, label)));
			table_row(table, NULL);
			table_printf(table, "  %s", json_text_at(counter, "name"));
			table_printf(table, "%.4g", json_number_at(counter, "a"));
			table_printf(table, "%.4g", json_number_at(counter, "b"));
			any = true;
			is_first = false;
		}
	}
	if (!has_counters)
		return;
	writer_section(writer, NULL);
	if (any)
		table_render(table, writer);
	else
		paragraph(writer, "",
				  "None of the server's counters, such as WAL bytes and buffer "
				  "reads per transaction, clearly changed by more than %g%%.",
				  100 * NOTABLE_CHANGE);
}

static bool
has_assertions(const json_t *build)
{
	json_t *arg;
	size_t i;

	json_array_foreach(
		json_object_get(json_object_get(build, "recipe"), "configure"), i, arg)
	{
		if (text_matches("^(--enable-cassert|-Dcassert=true)$",
						 json_string_value(arg)))
			return true;
	}
	return false;
}

static void
add_method(const json_t *document, Writer *writer)
{
	const json_t *a =
		report_side(json_array_get(json_object_get(document, "cells"), 0), 0);
	const json_t *build = side_get(a, build);
	g_autofree char *label =
		metric_is_tps(document) ? g_strdup("speed") : metric_label(document);

	paragraph(writer, "",
			  "Each ratio is the %s of the patched server (B) divided by "
			  "the %s of the unpatched server (A).%s "
			  "\"Same\" means that they differ by less than %g%%. "
			  "The 95%% confidence applies to all the intervals together.",
			  label, label,
			  json_is_true(json_object_get(document, "each"))
				  ? " A row marked #N compares the series up to patch N with "
					"the series before that patch."
				  : "",
			  json_number_at(document, "margin"));
	writer_section(writer, NULL);
	paragraph(
		writer, "",
		"The servers that were measured were built with the same compiler and "
		"options, and with assertions %s.%s%s",
		has_assertions(build) ? "enabled" : "disabled",
		json_is_true(json_object_get(build, "pg_dyno"))
			? " Both also include pgdyno's own instrumentation."
			: "",
		metric_is_counted(document)
			? ""
			: " They were measured alternately, so that noise on the machine "
			  "affects both alike.");
}

static void
add_speed(const json_t *document, Writer *writer)
{
	const json_t *cells = json_object_get(document, "cells");
	json_t *cell;
	size_t i;

	writer_section(writer, "Speed");
	report_verdicts(document, "verdict", writer);
	json_array_foreach(cells, i, cell)
	{
		g_autoptr(GString) remarks = g_string_new(NULL);

		if (verdict_get(cell, error))
			g_string_printf(remarks, "%s failed.",
							streq(verdict_get(cell, failed_side), "A")
								? "the unpatched server"
								: "the patched server");
		else if (summary_get(cell, foreground_only))
			g_string_assign(remarks,
							"the measurement covers no complete checkpoint or "
							"vacuum, so their cost is not included.");
		measurements_describe(cell, remarks);
		report_doubt(cell, json_number_at(document, "margin"), remarks);
		if (remarks->len > 0)
			paragraph(writer, "  ", "%s: %s", summary_get(cell, label),
					  remarks->str);
		report_excerpt(verdict_get(cell, error), writer);
		if (!summary_get(cell, counts))
			measurements_render_others(document, cell, writer);
	}
	json_array_foreach(cells, i, cell)
	{
		if (!summary_get(cell, counts))
			continue;
		writer_section(writer, NULL);
		report_counted_cell(cell, writer);
	}
	if (!metric_is_counted(document))
		add_counters(cells, writer);
	report_explanations(document, writer);
	report_warnings(document, writer);
	report_count_caveat(cells, json_object_get(document, "time_command"),
						writer);
	writer_section(writer, NULL);
	add_method(document, writer);
}

/* A sentence for the headline about code that was not compiled, or "" */
static char *
describe_uncompiled(const json_t *build)
{
	const json_t *not_compiled = json_object_get(build, "not_compiled");
	size_t certain = 0;
	json_t *uncompiled;
	size_t i;

	json_array_foreach(not_compiled, i, uncompiled)
		certain += json_is_true(json_object_get(uncompiled, "certain"));
	if (certain == 0)
		return g_strdup(
			json_array_size(not_compiled) == 0
				? ""
				: " Some of its changes may not have been compiled or "
				  "tested.");
	return g_strdup_printf(
		" %s compiled in %s, so they were not tested.",
		certain == json_array_size(not_compiled) &&
				json_array_size(json_object_get(build, "compiled")) == 0
			? "None of its changes to C code were"
			: "Some of its changes were not",
		build_kind(build));
}

/* NULL if the verdict's fixed sentence will do */
static char *
headline_for_metric(const json_t *document, const char *verdict)
{
	g_autofree char *label = metric_label(document);
	g_autofree char *relation = metric_relation(document, verdict);
	const char *untimed =
		metric_is_counted(document) ? " Its speed was not measured." : "";

	if (streq(verdict, "same"))
		return g_strdup_printf(
			"The series changes the %s of the workloads below by less than "
			"%g%%, if at all.%s",
			metric_is_tps(document) ? "speed" : label,
			json_number_at(document, "margin"), untimed);
	if (metric_is_tps(document))
		return NULL;
	if (streq(verdict, "slower") || streq(verdict, "faster"))
		return g_strdup_printf("The patched server %s the unpatched one in at "
							   "least one of the workloads below.%s",
							   relation, untimed);
	if (streq(verdict, "inconclusive"))
		return g_strdup_printf(
			"No change in %s was found, but the measurements are not precise "
			"enough to rule one out.%s",
			label, untimed);
	return NULL;
}

/* The verdict, followed by any caveat that would make it misleading alone */
static void
add_headline(const json_t *document, Writer *writer)
{
	const char *verdict = json_text_at(document, "verdict");
	g_autofree char *own = coverage_headline(document);
	g_autofree char *caveat = coverage_caveat(document);
	g_autofree char *uncompiled =
		describe_uncompiled(json_object_get(document, "build"));
	g_autoptr(json_t) flaky = names_with(
		json_object_get(json_object_get(document, "tests"), "failures"),
		"flaky");

	if (!own)
		own = headline_for_metric(document, verdict);
	for (size_t i = 0; i < G_N_ELEMENTS(headlines); i++)
		if (streq(headlines[i][0], verdict))
			writer_headline(
				writer, style_of(verdict), "%s%s%s%s",
				own ? own : headlines[i][1], caveat, uncompiled,
				json_array_size(flaky) > 0
					? " Some tests failed in one of two runs; the series may "
					  "or may not be the cause."
					: "");
}

void
report_validate(const json_t *document, Writer *writer)
{
	const json_t *build = json_object_get(document, "build");
	g_autoptr(GString) command = g_string_new(NULL);
	json_t *item;
	size_t i;

	add_headline(document, writer);
	writer_section(writer, NULL);
	add_subject(document, writer);
	writer_section(writer, NULL);
	json_array_foreach(json_object_get(document, "patches"), i, item)
		add_patch(item, i + 1, writer);
	json_array_foreach(json_object_get(document, "notes"), i, item)
		paragraph(writer, "Warning: ", "%s", json_string_value(item));
	if (build)
	{
		writer_section(writer, NULL);
		add_build(build, writer);
		add_tests(json_object_get(document, "tests"), build, writer);
		report_coverage(document, writer);
	}
	if (json_array_size(json_object_get(document, "cells")) > 0)
		add_speed(document, writer);
	else
		report_warnings(document, writer);
	if (build)
	{
		writer_section(writer, NULL);
		report_conditions(document, NULL, writer);
	}
	writer_section(writer, NULL);
	paragraph(writer, "", "To repeat this:");
	mail_command(json_object_get(document, "command"), command);
	verbatim(writer, "", command->str);
	if (json_array_size(json_object_get(document, "cells")) > 0)
		report_work(document, writer);
}
