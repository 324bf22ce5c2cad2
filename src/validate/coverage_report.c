/*
 * coverage_report.c
 *	  What the reply says about which of the changed code ran.
 */
#include "validate/coverage_report.h"

#include <math.h>

#include "common/json.h"
#include "common/text.h"
#include "report/metric_words.h"
#include "report/table.h"
#include "validate/lists.h"

#define NAMED_IN_HEADLINE 3

static const json_t *
coverage_of(const json_t *document)
{
	return json_object_get(document, "coverage");
}

/* False with --no-measure, and if the series did not get that far */
static bool
was_measured(const json_t *coverage)
{
	return json_is_boolean(json_object_get(coverage, "complete"));
}

/* "partly" asks for those that ran, though not in all their changed lines. */
static json_t *
unmeasured_functions(const json_t *coverage, bool partly)
{
	json_t *found = json_array();
	json_t *function;
	size_t i;

	json_array_foreach(json_object_get(coverage, "functions"), i, function)
	{
		if (json_flag_at(function, "needs_measuring") &&
			!json_flag_at(function, "measured") &&
			(json_array_size(json_object_get(function, "workloads")) > 0) ==
				partly)
			json_array_append(found, function);
	}
	return found;
}

static char *
some_names(const json_t *coverage, bool partly)
{
	g_autoptr(json_t) functions = unmeasured_functions(coverage, partly);
	g_autoptr(json_t) names = json_array();
	json_t *function;
	size_t i;

	json_array_foreach(functions, i, function)
		json_array_append(names, json_object_get(function, "name"));
	return list_join(names, ", ", NAMED_IN_HEADLINE);
}

static void
append_gap(const json_t *document, GString *text)
{
	const json_t *coverage = coverage_of(document);
	g_autofree char *unrun = some_names(coverage, false);
	g_autofree char *partly = some_names(coverage, true);

	if (json_text_at(coverage, "workloads_unchecked"))
		g_string_append_printf(text,
							   " It is not known whether the workloads run the "
							   "changed code, because %s.",
							   json_text_at(coverage, "workloads_unchecked"));
	else if (*unrun || *partly)
		g_string_append_printf(text, " No measured workload ran %s%s%s%s.",
							   unrun, *unrun && *partly ? "; nor " : "",
							   *partly ? "some of the changed lines of " : "",
							   partly);
	else if (!json_flag_at(coverage, "identical") &&
			 json_array_size(json_object_get(json_object_get(document, "build"),
											 "not_compiled")) == 0)
		g_string_append(text, " It changes data or installed files, and it is "
							  "not known whether the workloads use those.");
}

char *
coverage_headline(const json_t *document)
{
	const json_t *coverage = coverage_of(document);
	const char *verdict = json_text_at(document, "verdict");
	bool has_cells = json_array_size(json_object_get(document, "cells")) > 0;
	g_autofree char *label =
		metric_is_tps(document) ? g_strdup("speed") : metric_label(document);
	GString *text;

	if (streq(verdict, "same") && json_flag_at(coverage, "identical"))
		return g_strdup_printf(
			"The series leaves the object code as it is, so it does not change "
			"the %s.%s",
			label, has_cells ? " Any difference below is noise." : "");
	if (!streq(verdict, "not measured"))
		return NULL;
	text = g_string_new(has_cells ? "The series was not fully measured."
								  : "The series was not measured.");
	append_gap(document, text);
	if (has_cells)
		g_string_append_printf(
			text, " No change in %s was found in the workloads below.", label);
	return g_string_free(text, FALSE);
}

/* The changed function that adds most to a workload, if that is the margin or
 * more */
static const json_t *
costliest_function(const json_t *document)
{
	const json_t *costliest = NULL;
	double most = json_number_at(document, "margin") / 100;
	json_t *function;
	size_t i;

	json_array_foreach(json_object_get(coverage_of(document), "functions"), i,
					   function)
	{
		double effect =
			json_number_at(json_object_get(function, "instructions"), "effect");

		if (effect >= most)
		{
			costliest = function;
			most = effect;
		}
	}
	return costliest;
}

/* Cost can move between functions, so the workload's own total is what is told.
 */
static void
append_rise(const json_t *document, GString *text)
{
	const json_t *function = costliest_function(document);
	const char *name =
		json_text_at(json_object_get(function, "instructions"), "workload");
	json_t *counted;
	size_t i;

	json_array_foreach(json_object_get(coverage_of(document), "counted"), i,
					   counted)
	{
		double rise = 100 * (json_number_at(counted, "instructions_ratio") - 1);

		if (name && streq(json_text_at(counted, "name"), name) &&
			rise >= json_number_at(document, "margin"))
		{
			g_string_append_printf(
				text,
				" It adds %.1f%% to the instructions of %s, and of "
				"the changed functions, %s adds most.",
				rise, name, json_text_at(function, "name"));
			return;
		}
	}
}

char *
coverage_caveat(const json_t *document)
{
	GString *text = g_string_new(NULL);

	append_rise(document, text);
	if (json_is_false(json_object_get(coverage_of(document), "complete")) &&
		text_matches("^(slower|faster)$", json_text_at(document, "verdict")))
		g_string_append(text, " Not all of its changes are known to have run.");
	return g_string_free(text, FALSE);
}

static void
add_line_counts(const json_t *document, Writer *writer)
{
	const json_t *coverage = coverage_of(document);
	double changed = json_number_at(coverage, "changed_lines");
	double tested = json_number_at(coverage, "tested_lines");
	double measured = json_number_at(coverage, "measured_lines");
	g_autoptr(GString) text = g_string_new(NULL);

	if (changed == 0)
	{
		paragraph(writer, "Coverage: ",
				  "the series adds or changes no line of C code, apart from "
				  "comments.");
		return;
	}
	g_string_printf(
		text, "of %.0f new or changed line%s of C code, %.0f compiled", changed,
		plural(changed), json_number_at(coverage, "compiled_lines"));
	if (json_object_get(json_object_get(document, "tests"), "suites") &&
		!isnan(tested))
		g_string_append_printf(text, ", %.0f ran in the tests", tested);
	if (was_measured(coverage) && !json_flag_at(coverage, "identical") &&
		!isnan(measured))
		g_string_append_printf(text, ", %.0f ran in a measured workload",
							   measured);
	paragraph(writer, "Coverage: ", "%s.%s", text->str,
			  (tested > 0 && tested < changed) ||
					  (measured > 0 && measured < changed)
				  ? " Lines such as declarations have no code of their own, "
					"and never count as run."
				  : "");
}

/* Unlike other lists, this one is never cut short. */
static void
add_untested(const json_t *coverage, Writer *writer)
{
	json_t *file;
	size_t i;

	if (json_text_at(coverage, "tests_unchecked"))
		paragraph(writer, "  ",
				  "It is not known which lines the tests ran, because %s.",
				  json_text_at(coverage, "tests_unchecked"));
	json_array_foreach(json_object_get(coverage, "untested"), i, file)
	{
		g_autoptr(GString) text = g_string_new(json_text_at(file, "file"));

		if (i == 0)
			paragraph(writer, "  ", "No test ran these changed lines:");
		list_append_ranges(text, json_object_get(file, "lines"));
		paragraph(writer, "  - ", "%s", text->str);
	}
}

static void
add_unmeasured(const json_t *coverage, bool partly, Writer *writer)
{
	g_autoptr(json_t) functions = unmeasured_functions(coverage, partly);
	g_autoptr(json_t) items = json_array();
	json_t *function;
	size_t i;

	json_array_foreach(functions, i, function)
	{
		g_autofree char *file =
			text_capture("([^/]*)$", json_text_at(function, "file"));
		g_autoptr(GString) place = g_string_new(file);

		if (partly)
			list_append_ranges(place,
							   json_object_get(function, "unmeasured_lines"));
		json_append_printf(items, "%s (%s)", json_text_at(function, "name"),
						   place->str);
	}
	list_write(writer,
			   json_text_at(coverage, "workloads_unchecked")
				   ? partly
						 ? "These changed lines may not have been measured"
						 : "These changed functions may not have been measured"
			   : partly ? "These changed lines were NOT MEASURED"
						: "These changed functions were NOT MEASURED",
			   items);
}

static char *
describe_change(double a, double b)
{
	g_autofree char *before = text_number(a);
	g_autofree char *after = text_number(b);

	if (a == b)
		return g_strdup_printf("%s on both sides", after);
	return a == 0 ? g_strdup_printf("from 0 to %s", after)
				  : g_strdup_printf("from %s to %s (%+.1f%%)", before, after,
									100 * (b / a - 1));
}

/* Those that change their workload most come first. */
static void
add_functions(const json_t *coverage, Writer *writer)
{
	g_autoptr(json_t) counted = json_array();
	g_autoptr(json_t) shown = NULL;
	json_t *item;
	size_t i;

	json_array_foreach(json_object_get(coverage, "functions"), i, item)
	{
		json_t *entry = json_copy(json_object_get(item, "instructions"));

		if (!json_is_object(entry))
			continue;
		json_copy_fields(entry, item, ARGV("name"));
		json_put_number(entry, "size", fabs(json_number_at(entry, "effect")));
		json_array_append_new(counted, entry);
	}
	shown = json_largest(counted, "size", SHOWN_ITEMS);
	json_array_foreach(shown, i, item)
	{
		g_autofree char *change = describe_change(json_number_at(item, "a"),
												  json_number_at(item, "b"));
		double share = 100 * json_number_at(item, "share");

		if (i == 0)
			paragraph(
				writer, "  ",
				"The instructions of each changed function per transaction, "
				"without those of the functions that it calls:");
		paragraph(writer, "  - ", "%s: %s; %s%.1f%% of %s",
				  json_text_at(item, "name"), change,
				  share < 0.1 ? "under " : "", fmax(share, 0.1),
				  json_text_at(item, "workload"));
	}
	if (json_array_size(counted) > SHOWN_ITEMS)
		paragraph(writer, "  - ",
				  "and %zu more, which changed no more than these",
				  json_array_size(counted) - SHOWN_ITEMS);
}

static const char *
origin_of(const json_t *counted)
{
	/* Those from the tests are counted last. */
	return json_text_at(json_array_get(counted, json_array_size(counted) - 1),
						"test")
			   ? "Each workload named test-... repeats a statement of the "
				 "regression tests, and any others are from pgdyno's suite. "
			   : "These workloads were chosen from pgdyno's suite for this "
				 "series. ";
}

static void
add_counted(const json_t *document, Writer *writer)
{
	const json_t *counted = json_object_get(coverage_of(document), "counted");
	g_autoptr(json_t) sized = json_deep_copy(counted);
	g_autoptr(json_t) shown = NULL;
	g_autoptr(Table) table = table_new("lrrl");
	json_t *item;
	size_t i;

	if (json_array_size(counted) == 0)
		return;
	json_array_foreach(sized, i, item)
		json_put_number(
			item, "size",
			json_flag_at(item, "timed") +
				fmin(fabs(json_number_at(item, "instructions_ratio") - 1), 1));
	shown = json_largest(sized, "size", SHOWN_ITEMS);
	table_head(table, ARGV("counted", "instructions", "in changed code", ""));
	json_array_foreach(shown, i, item)
	{
		table_row(table, ARGV(json_text_at(item, "name")));
		if (json_text_at(item, "error"))
		{
			table_text(table, "failed");
			continue;
		}
		table_printf(table, "%+.2f%%",
					 100 * (json_number_at(item, "instructions_ratio") - 1));
		table_printf(table, "%.1f%%", 100 * json_number_at(item, "share"));
		table_text(table, json_flag_at(item, "timed") ? "" : "not timed");
	}
	writer_section(writer, NULL);
	table_keep_whole(table);
	table_render(table, writer);
	if (json_array_size(counted) > SHOWN_ITEMS)
		paragraph(writer, "",
				  "%zu more were counted, and changed no more than these.",
				  json_array_size(counted) - SHOWN_ITEMS);
	writer_section(writer, NULL);
	paragraph(writer, "",
			  "%sEach was counted once on each side, with one client. "
			  "A count is not a time.",
			  json_flag_at(document, "from_suite") ? origin_of(counted) : "");
}

static void
add_failed_on_base(const json_t *coverage, Writer *writer)
{
	g_autoptr(json_t) names = json_array();
	const char *name;
	json_t *text;

	json_object_foreach(json_object_get(coverage, "failed_on_base"), name, text)
		json_append_printf(names, "%s", name);
	list_write(writer, "These workloads could not be counted on the base",
			   names);
}

static void
add_test_search(const json_t *search, Writer *writer)
{
	g_autofree char *dirs =
		list_join(json_object_get(search, "searched"), ", ", SHOWN_ITEMS);
	double found = json_number_at(search, "found");
	double failed = json_number_at(search, "failed");
	g_autoptr(GString) text = g_string_new(NULL);

	if (!json_is_object(search))
		return;
	if (json_text_at(search, "error"))
	{
		paragraph(writer, "  ",
				  "The tests were not searched for the functions that pgdyno's "
				  "suite misses, because %s.",
				  json_text_at(search, "error"));
		return;
	}
	g_string_printf(text,
					"For functions that pgdyno's suite misses, the tests in %s "
					"were searched, and ",
					dirs);
	if (found == 0)
		g_string_append(text, "gave no usable statement.");
	else
		g_string_append_printf(
			text, "gave %.0f statement%s. pgdyno tried %.0f.", found,
			plural(found), json_number_at(search, "tried"));
	if (failed > 0)
		g_string_append_printf(
			text, " Of those, %.0f could not be repeated on both builds.",
			failed);
	paragraph(writer, "  ", "%s", text->str);
}

void
report_coverage(const json_t *document, Writer *writer)
{
	const json_t *coverage = coverage_of(document);

	if (!coverage)
		return;
	writer_section(writer, "Coverage");
	add_line_counts(document, writer);
	add_untested(coverage, writer);
	if (!was_measured(coverage))
		return;
	if (json_flag_at(coverage, "identical"))
		paragraph(
			writer, "  ",
			"The builds for measuring have the same object code, apart from "
			"line numbers, and install the same files.");
	if (json_text_at(coverage, "workloads_unchecked"))
		paragraph(writer, "  ",
				  "It is not known which lines the workloads ran, because %s.",
				  json_text_at(coverage, "workloads_unchecked"));
	add_unmeasured(coverage, false, writer);
	add_unmeasured(coverage, true, writer);
	list_write(writer,
			   "These installed files differ too, and it is not known whether "
			   "the workloads use the changes",
			   json_object_get(coverage, "other_files"));
	add_failed_on_base(coverage, writer);
	add_test_search(json_object_get(coverage, "test_search"), writer);
	add_functions(coverage, writer);
	add_counted(document, writer);
}
