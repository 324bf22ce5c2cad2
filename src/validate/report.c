/*
 * report.c
 *	  A validation of a series, as a reply to its mail.
 */
#include "validate/report.h"

#include <math.h>

#include "common/json.h"
#include "common/text.h"
#include "report/mail.h"
#include "report/parts.h"

/* The JSON has all of each. */
#define SHOWN_DIFFS 3
#define SHOWN_ITEMS 12

static const char *const headlines[][2] = {
	{"does not apply", "The series does not apply."},
	{"already applied", "The series is already applied."},
	{"changes nothing", "The series as a whole changes nothing."},
	{"applies", "The series applies."},
	{"does not build", "The series applies, and does not build."},
	{"builds", "The series applies and builds. Its speed was not measured."},
	{"not compiled", "The series applies, but this review compiled none of its "
					 "changes to C code, and so did not test them."},
	{"partly compiled", "The series applies, and builds as far as it was "
						"compiled. Its speed was not measured."},
	{"crashes", "The series crashes the server in the tests."},
	{"fails tests", "The series fails tests."},
	{"failed", "A workload failed while the series was measured."},
	{"slower", "The series makes some of the work below slower."},
	{"faster", "The series makes some of the work below faster, and none is "
			   "found slower."},
	{"inconclusive", "No change of speed was found, and some work was too "
					 "noisy to rule one out."},
	{"same", "The series does not change the speed of the work below."},
};

static const char *
plural(double count)
{
	return count == 1 ? "" : "s";
}

static char *
joined(const json_t *strings, const char *separator, size_t most)
{
	GString *text = g_string_new(NULL);
	size_t count = json_array_size(strings);

	for (size_t i = 0; i < MIN(count, most); i++)
		g_string_append_printf(text, "%s%s", i ? separator : "",
							   json_string_value(json_array_get(strings, i)));
	if (count > most)
		g_string_append_printf(text, "%sand %zu more", separator, count - most);
	return g_string_free(text, FALSE);
}

/* Says nothing if the list is empty. */
static void
add_list(Writer *writer, const char *title, const json_t *strings)
{
	g_autofree char *text = joined(strings, "; ", SHOWN_ITEMS);

	if (*text)
		paragraph(writer, "  ", "%s: %s.", title, text);
}

static void
add_lines(Writer *writer, const json_t *strings)
{
	g_autofree char *text = joined(strings, "\n", G_MAXSIZE);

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
	add_list(writer, "Newer, and passed over",
			 json_object_get(series, "newer"));
	add_list(writer, "Scripts beside it, which were not run",
			 json_object_get(series, "scripts"));
	if (commit)
		paragraph(writer, "Base: ", "%s%.12s (%s, %s), as %s",
				  streq(json_text_at(base, "spec"), "git:.") ? "a work tree on "
															 : "",
				  commit, json_text_at(base, "subject"),
				  json_text_at(base, "date"), json_text_at(base, "reason"));
	else
		paragraph(writer, "Base: ", "%s (PostgreSQL %s), as %s",
				  json_text_at(base, "spec"), json_text_at(base, "version"),
				  json_text_at(base, "reason"));
	if (wanted && !(commit && g_str_has_prefix(commit, wanted)))
		paragraph(writer, "  ", "The series was made on another commit, %.12s.",
				  wanted);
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
			  : streq(method, "fuzz")	 ? " with fuzz, so check where it went"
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
		paragraph(writer, "  ", "Rejected:");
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
	if (*(text = joined(names, ", ", G_MAXSIZE)))
		paragraph(writer, "  ", "%s: %s.", title, text);
}

static void
add_uncompiled(const json_t *uncompiled, Writer *writer)
{
	g_autoptr(GString) text = g_string_new(json_text_at(uncompiled, "file"));
	const json_t *lines = json_object_get(uncompiled, "lines");
	json_t *range;
	size_t i;

	json_array_foreach(lines, i, range)
	{
		double first = json_number_value(json_array_get(range, 0));
		double last = json_number_value(json_array_get(range, 1));

		g_string_append_printf(text, "%s%.0f", i ? ", " : ":", first);
		if (last > first)
			g_string_append_printf(text, "-%.0f", last);
	}
	if (json_text_at(uncompiled, "condition"))
		g_string_append_printf(text, ", under %s",
							   json_text_at(uncompiled, "condition"));
	if (!json_is_true(json_object_get(uncompiled, "certain")))
		g_string_append(text, ", for all that the compiler would say");
	else if (json_text_at(uncompiled, "package"))
		g_string_append_printf(text, "; install %s",
							   json_text_at(uncompiled, "package"));
	else if (json_text_at(uncompiled, "feature"))
		g_string_append_printf(text, "; it depends on %s",
							   json_text_at(uncompiled, "feature"));
	else if (json_is_true(json_object_get(uncompiled, "windows")))
		g_string_append(text, "; it is for Windows");
	paragraph(writer, "  - ", "%s", text->str);
}

/* Unlike other lists, this one is never cut short. */
static void
add_all_uncompiled(const json_t *build, Writer *writer)
{
	const json_t *not_compiled = json_object_get(build, "not_compiled");
	json_t *uncompiled;
	size_t i;

	if (json_array_size(not_compiled) > 0)
		paragraph(writer, "  ",
				  "Changed, and NOT COMPILED in the build with assertions:");
	json_array_foreach(not_compiled, i, uncompiled)
		add_uncompiled(uncompiled, writer);
	add_list(writer, "Changed, and not used by this build",
			 json_object_get(build, "not_built"));
}

static void
add_build(const json_t *build, Writer *writer)
{
	const json_t *warnings = json_object_get(build, "warnings");
	size_t count = json_array_size(warnings);

	if (json_text_at(build, "error"))
		paragraph(writer, "Build: ", "fails, with %s",
				  json_text_at(build, "compiler"));
	else if (count == 0)
		paragraph(writer,
				  "Build: ", "no new warnings%s, with assertions and %s",
				  json_array_size(json_object_get(build, "not_compiled")) > 0
					  ? " in what was compiled"
					  : "",
				  json_text_at(build, "compiler"));
	else
		paragraph(writer, "Build: ", "%zu new warning%s, with %s", count,
				  plural((double) count), json_text_at(build, "compiler"));
	report_excerpt(json_text_at(build, "error"), writer);
	add_lines(writer, warnings);
	add_features(build, "on", "With", writer);
	add_features(build, "given", "As --configure-arg says", writer);
	add_features(build, "not needed", "Without, as no change is in their code",
				 writer);
	add_features(build, "not installed", "Without, as they are not installed",
				 writer);
	add_features(build, "base fails",
				 "Without, as the base did not build with them", writer);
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

	add_list(writer, "Flaky with the series, failing in one run of two",
			 with_series);
	add_list(writer, "Flaky on the base, failing in one run of two", on_base);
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
	add_list(writer, title, names);
	g_string_append(writer->text, details->text->str);
}

static void
add_tests(const json_t *tests, Writer *writer)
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
				  ? "make check-world"
				  : "the regression and isolation suites");
	add_list(writer, "Left out, as they send SIGSTOP",
			 json_object_get(tests, "left_out"));
	add_list(writer, "Skipped themselves, and not counted", skipped);
	add_list(writer, "Not run, though they test changed code",
			 json_object_get(tests, "not_run"));
	add_flaky(json_object_get(tests, "failures"), writer);
	if (has_crashed)
		paragraph(writer, "  ", "The server crashed:");
	add_lines(writer, json_object_get(tests, "crash"));

	/* After a crash, most diffs tell only of a lost connection. */
	add_failures(tests, "passes", "Failing with the series, and not without",
				 has_crashed ? 0 : SHOWN_DIFFS, writer);
	add_failures(tests, "fails differently",
				 "Failing on the base too, in another way",
				 has_crashed ? 0 : SHOWN_DIFFS, writer);
	add_failures(tests, NULL, "Failing, and not compared with the base",
				 has_crashed ? 0 : SHOWN_DIFFS, writer);
	add_failures(tests, "fails",
				 "Failing on the base too, so not for the series' sake", 0,
				 writer);
}

static void
add_counters(const json_t *cells, Writer *writer)
{
	g_autoptr(Table) table = table_new("lr");
	bool any = false;
	json_t *cell;
	json_t *counter;
	size_t i;
	size_t j;

	table_head(table, ARGV("for each transaction", "before", "after"));
	json_array_foreach(cells, i, cell)
	{
		bool is_first = true;

		json_array_foreach(json_object_get(cell, "counters"), j, counter)
		{
			if (!json_is_true(json_object_get(counter, "changed")))
				continue;
			if (is_first)
				table_row(table, ARGV(json_text_at(cell, "label")));
			table_row(table, NULL);
			table_printf(table, "  %s", json_text_at(counter, "name"));
			table_printf(table, "%.4g", json_number_at(counter, "a"));
			table_printf(table, "%.4g", json_number_at(counter, "b"));
			any = true;
			is_first = false;
		}
	}
	writer_section(writer, NULL);
	if (any)
		table_render(table, writer);
	else
		paragraph(writer, "", "No counter changed clearly.");
}

static void
add_speed(const json_t *document, Writer *writer)
{
	const json_t *cells = json_object_get(document, "cells");
	const json_t *a = report_side(json_array_get(cells, 0), 0);
	bool has_parts = false;
	json_t *cell;
	size_t i;

	writer_section(writer, "Speed");
	report_verdicts(cells, "verdict", writer);
	json_array_foreach(cells, i, cell)
	{
		g_autoptr(GString) remarks = g_string_new(NULL);

		has_parts |= text_matches("^#", json_text_at(cell, "label"));
		if (json_text_at(cell, "error"))
			g_string_printf(remarks, "%s failed.",
							streq(json_text_at(cell, "failed_side"), "A")
								? "the unpatched server"
								: "the patched server");
		else if (json_is_true(json_object_get(cell, "foreground_only")))
			g_string_assign(
				remarks,
				"foreground only, with no whole checkpoint or vacuum.");
		report_doubt(cell, json_number_at(document, "margin"), remarks);
		if (remarks->len > 0)
			paragraph(writer, "  ", "%s: %s", json_text_at(cell, "label"),
					  remarks->str);
		report_excerpt(json_text_at(cell, "error"), writer);
	}
	add_counters(cells, writer);
	report_explanations(document, writer);
	report_warnings(document, writer);
	writer_section(writer, NULL);
	paragraph(
		writer, "",
		"Speed is the patched server's (B) over the base's (A)%s, in optimised "
		"builds%s "
		"that took turns. \"Same\" means within %g%%. The intervals hold "
		"together at 95%%.",
		has_parts ? ", or for #N over the series before that patch" : "",
		json_is_true(json_object_get(json_object_get(a, "build"), "pg_dyno"))
			? " with pgdyno's lock counters"
			: "",
		json_number_at(document, "margin"));
}

/* The verdict, and what it must not be read without */
static void
add_headline(const json_t *document, Writer *writer)
{
	const char *verdict = json_text_at(document, "verdict");
	const json_t *not_compiled =
		json_object_get(json_object_get(document, "build"), "not_compiled");
	g_autoptr(json_t) flaky = names_with(
		json_object_get(json_object_get(document, "tests"), "failures"),
		"flaky");

	for (size_t i = 0; i < G_N_ELEMENTS(headlines); i++)
		if (streq(headlines[i][0], verdict))
			writer_headline(
				writer, style_of(verdict), "%s%s%s", headlines[i][1],
				json_array_size(not_compiled) > 0 &&
						!streq(verdict, "not compiled")
					? " Some of its changes were not compiled, and so not "
					  "tested."
					: "",
				json_array_size(flaky) > 0
					? " Some tests were flaky with it, which may be its doing."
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
		add_tests(json_object_get(document, "tests"), writer);
	}
	if (json_array_size(json_object_get(document, "cells")) > 0)
		add_speed(document, writer);
	if (build)
	{
		writer_section(writer, NULL);
		report_conditions(document, NULL, writer);
	}
	writer_section(writer, NULL);
	paragraph(writer, "", "To repeat this:");
	mail_command(json_object_get(document, "command"), command);
	verbatim(writer, "", command->str);
}
