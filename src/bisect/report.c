/*
 * report.c
 *	  A bisect as text, fit for a bug report.
 */
#include "bisect/report.h"

#include <math.h>

#include "analysis/records.h"
#include "common/json.h"
#include "common/text.h"
#include "report/counts.h"
#include "report/metric_words.h"
#include "report/parts.h"
#include "report/repeat.h"
#include "stats/intervals.h"

#define PATH_NAME_WIDTH 48

/* What was searched: a "commit", a "kernel" or a "build" */
static const char *
noun_of(const json_t *document)
{
	return json_text_at(document, "repo")		   ? "commit"
		   : json_text_at(document, "fixed_build") ? "kernel"
												   : "build";
}

/* A SPEC, a kernel or a commit, with commit ids abbreviated */
static char *
name_of(const json_t *document, const char *id, bool with_subject)
{
	const char *subject = json_text_at(
		json_object_get(json_object_get(document, "commits"), id), "subject");
	const char *prefix = id && g_str_has_prefix(id, "git:") ? "git:" : "";
	g_autofree char *brief = text_short_id(id ? id + strlen(prefix) : "");

	return with_subject && subject
			   ? g_strdup_printf("%s \"%s\"", brief, subject)
			   : g_strconcat(prefix, brief, NULL);
}

static bool
differs(const json_t *test)
{
	return streq(verdict_get(test, verdict), "slower") ||
		   streq(verdict_get(test, verdict), "faster");
}

static bool
has_interval(Estimate ratio)
{
	return isfinite(ratio.low) && isfinite(ratio.high);
}

static char *
value_text(double value, bool as_time)
{
	return as_time ? text_amount(1 / value, "seconds") : text_number(value);
}

/* The sentences that give the figures of a test */
static char *
figures_of(const json_t *document, const json_t *test)
{
	bool is_time = json_text_at(document, "timed") && metric_is_tps(document);
	g_autofree char *before =
		value_text(verdict_get(test, value_before), is_time);
	g_autofree char *after =
		value_text(verdict_get(test, value_after), is_time);
	g_autofree char *metric = metric_label(document);
	Estimate ratio = metric_ratio(document, test);
	int digits = metric_is_counted(document) ? 5 : 4;
	double rounds = verdict_get(test, rounds);
	GString *text = g_string_new(NULL);

	g_string_printf(text, "In %.0f round%s, the %s%s went from %s to %s.",
					rounds, plural(rounds), is_time ? "time" : "mean of ",
					is_time ? "" : metric, before, after);
	if (has_interval(ratio))
		g_string_append_printf(
			text,
			" The ratio%s is %.*g (95%% confidence interval %.*g to %.*g).",
			is_time ? " of speeds" : "", digits, ratio.value, digits, ratio.low,
			digits, ratio.high);
	return g_string_free(text, FALSE);
}

static void
add_change(const json_t *document, const json_t *change, Writer *writer)
{
	const char *kind = json_text_at(change, "kind");
	const char *noun = noun_of(document);
	bool is_one_commit = streq(kind, "step") && json_text_at(document, "repo");
	g_autofree char *relation =
		metric_relation(document, json_text_at(change, "verdict"));
	g_autofree char *before =
		name_of(document, json_text_at(change, "before"), false);
	g_autofree char *first =
		name_of(document, json_text_at(change, "first"), is_one_commit);
	g_autofree char *figures = figures_of(document, change);

	writer_headline(writer, style_of(json_text_at(change, "verdict")),
					"%c%s %s %s %s%s.", g_ascii_toupper(*noun), noun + 1, first,
					relation, is_one_commit ? "its parent, " : "", before);
	if (streq(kind, "slide"))
		paragraph(writer, "    ",
				  "No single %s could be confirmed as the cause, so the change "
				  "may be gradual.",
				  noun);
	else if (streq(kind, "range"))
		paragraph(writer, "    ",
				  "The cause is %s or any %s between the two. The %ss in "
				  "between could not be tested, or were not searched.",
				  first, noun, noun);
	else if (json_text_at(change, "author"))
		paragraph(writer, "    ", "The commit is by %s, dated %s.",
				  json_text_at(change, "author"), json_text_at(change, "date"));
	paragraph(writer, "    ", "%s", figures);
	paragraph(writer, "    ", "To measure just these two again, run:");
	report_command(json_object_get(change, "reproduce_argv"), writer);
	report_count_functions(json_object_get(change, "counts"), writer);
	writer_section(writer, NULL);
}

static void
add_no_change(const json_t *document, Writer *writer)
{
	const char *verdict = json_text_at(document, "verdict");

	if (streq(verdict, "same"))
		writer_headline(writer, STYLE_PLAIN,
						"No change was found: the first and last %ss are "
						"within %g%% of each other%s.",
						noun_of(document), json_number_at(document, "margin"),
						json_array_size(json_object_get(document, "steps")) > 1
							? ", and so is each pair of neighbours"
							: "");
	else if (streq(verdict, "failed"))
		writer_headline(writer, STYLE_PLAIN,
						"The first and last %ss could not be compared.",
						noun_of(document));
	else if (differs(json_object_get(document, "ends")))
		writer_headline(
			writer, STYLE_PLAIN,
			"The first and last %ss differ, but no cause has been confirmed.",
			noun_of(document));
	else
		writer_headline(writer, STYLE_PLAIN,
						"The bisect is inconclusive: it could neither confirm "
						"a change nor rule one out.");
	writer_section(writer, NULL);
}

/* Adds the ratio, its interval and the number of rounds to a table's row. */
static void
add_ratio(Table *table, const json_t *document, const json_t *test)
{
	Estimate ratio = metric_ratio(document, test);

	if (isnan(ratio.value))
		table_text(table, NULL);
	else
	{
		table_printf(table, "%.4g", ratio.value);
		table_plot(table, PLOT_RATIO,
				   (double[]){ratio.value, ratio.low, ratio.high}, 3);
	}
	if (has_interval(ratio))
		table_printf(table, "%.4g to %.4g", ratio.low, ratio.high);
	else
		table_text(table, NULL);
	table_number(table, verdict_get(test, rounds));
}

static void
add_ratio_legend(const json_t *document, Writer *writer)
{
	g_autofree char *metric = metric_label(document);

	paragraph(writer, "",
			  "Each row compares two %ss. The ratio is the %s of B divided by "
			  "that of A.",
			  noun_of(document), metric);
}

void
report_path(const json_t *document, Writer *writer)
{
	g_autoptr(Table) table = table_new("ll|lr");
	json_t *step;
	size_t i;

	if (!json_object_get(document, "path"))
		return;
	table_head(table,
			   ARGV("B", "A", "purpose", "ratio", "95% interval", "rounds"));
	json_array_foreach(json_object_get(document, "path"), i, step)
	{
		g_autofree char *a = name_of(document, json_text_at(step, "a"), false);
		g_autofree char *b = name_of(document, json_text_at(step, "b"), true);
		g_autofree char *brief = text_shorten(b, PATH_NAME_WIDTH);
		const char *purpose = json_text_at(step, "purpose");

		table_row(table, ARGV(brief, a));
		table_text(table, streq(purpose, "ends") ? "test a range" : purpose);
		if (json_is_true(json_object_get(step, "failed")))
			table_text(table, "failed");
		else
			add_ratio(table, document, step);
	}
	writer_section(writer, "The search, step by step");
	add_ratio_legend(document, writer);
	table_render(table, writer);
}

static void
add_explanations(const json_t *document, Writer *writer)
{
	json_t *change;
	size_t i;

	json_array_foreach(json_object_get(document, "changes"), i, change)
	{
		g_autofree char *before =
			name_of(document, json_text_at(change, "before"), false);
		g_autofree char *first =
			name_of(document, json_text_at(change, "first"), false);
		g_autofree char *subject = g_strdup_printf(
			"What differs between %s (A) and %s (B)", before, first);

		report_explanation(json_object_get(change, "explanation"), subject,
						   writer);
	}
}

static void
add_steps(const json_t *document, Writer *writer)
{
	g_autoptr(Table) table = table_new("ll|lr");
	json_t *step;
	size_t i;

	table_head(table, ARGV("A", "B", "B is", "ratio", "95% interval", "rounds",
						   "transactions"));
	json_array_foreach(json_object_get(document, "steps"), i, step)
	{
		g_autofree char *before =
			name_of(document, json_text_at(step, "before"), false);
		g_autofree char *first =
			name_of(document, json_text_at(step, "first"), false);

		table_row(table, ARGV(before, first,
							  metric_verdict(document,
											 json_text_at(step, "verdict"))));
		table_style(table, style_of(json_text_at(step, "verdict")));
		add_ratio(table, document, step);
		table_number(table, json_number_at(step, "observed_transactions"));
	}
	add_ratio_legend(document, writer);
	table_render(table, writer);
	writer_section(writer, NULL);
}

static void
add_ends(const json_t *document, Writer *writer)
{
	const json_t *ends = json_object_get(document, "ends");
	const char *verdict = json_text_at(ends, "verdict");
	double margin = json_number_at(document, "margin");
	g_autofree char *oldest =
		name_of(document, json_text_at(ends, "before"), false);
	g_autofree char *newest =
		name_of(document, json_text_at(ends, "first"), false);
	g_autofree char *relation =
		metric_relation(document, json_text_at(ends, "verdict"));
	g_autofree char *figures = figures_of(document, ends);
	g_autoptr(GString) text = g_string_new(NULL);

	if (!json_object_get(ends, "value_before"))
		return;
	if (differs(ends))
		g_string_printf(text, "%s %s %s.", newest, relation, oldest);
	else if (streq(verdict, "same"))
		g_string_printf(text, "%s is within %g%% of %s.", newest, margin,
						oldest);
	else if (streq(verdict, "failed"))
		g_string_printf(text, "the comparison of %s with %s failed.", newest,
						oldest);
	else
		g_string_printf(
			text,
			"it is not clear whether %s differs from %s by more than %g%%.",
			newest, oldest, margin);
	g_string_append_printf(text, " %s", figures);
	if (streq(verdict, "same") && !metric_is_counted(document))
		report_observed(ends, text);
	paragraph(writer, "", "In a separate test of the range's two ends, %s",
			  text->str);
}

static void
add_suspect(const json_t *document, Writer *writer)
{
	const json_t *suspect = json_object_get(document, "suspect");
	g_autofree char *before =
		name_of(document, json_text_at(suspect, "before"), false);
	g_autofree char *first =
		name_of(document, json_text_at(suspect, "first"), false);

	if (suspect)
		paragraph(writer, "",
				  "The search points to a change after %s and no later than "
				  "%s, but that was not confirmed.",
				  before, first);
}

static void
add_failures(const json_t *document, const char *list, const char *lead,
			 Writer *writer)
{
	json_t *build;
	size_t i;

	json_array_foreach(json_object_get(document, list), i, build)
	{
		g_autofree char *name =
			name_of(document, json_text_at(build, "id"), true);
		g_autofree char *first_line =
			text_capture("(.*)", json_text_at(build, "error"));

		paragraph(writer, lead, "%s: %s", name, first_line);
	}
}

static void
add_totals(const json_t *document, Writer *writer)
{
	const char *noun = noun_of(document);
	double rounds = json_number_at(document, "rounds");
	g_autofree char *measuring =
		text_duration(json_number_at(document, "measuring_seconds"));
	g_autofree char *building =
		text_duration(json_number_at(document, "build_seconds"));

	paragraph(writer, "",
			  "The workload was %s. The range to search had %.0f %ss, counting "
			  "both ends. "
			  "pgdyno tried %.0f %ss and ran %.0f round%s. Each round measures "
			  "two %ss. "
			  "Measuring took %s, and building took %s.",
			  json_text_at(document, "label"),
			  json_number_at(document, "candidates") + 1, noun,
			  json_number_at(document, "builds"), noun, rounds, plural(rounds),
			  noun, measuring, building);
}

static void
add_count_caveat(const json_t *document, Writer *writer)
{
	g_autoptr(json_t) tests =
		json_pack("[O*]", json_object_get(document, "ends"));
	const json_t *change =
		json_array_get(json_object_get(document, "changes"), 0);

	report_count_caveat(
		tests,
		json_object_get(change ? change : json_array_get(tests, 0),
						"time_command"),
		writer);
}

void
report_bisect(const json_t *document, Writer *writer)
{
	json_t *change;
	size_t i;

	json_array_foreach(json_object_get(document, "changes"), i, change)
		add_change(document, change, writer);
	if (i == 0)
		add_no_change(document, writer);
	if (json_array_size(json_object_get(document, "steps")) > 0)
		add_steps(document, writer);
	add_ends(document, writer);
	add_suspect(document, writer);
	add_failures(document, "untested", "Not tested: ", writer);
	add_failures(document, "unreliable",
				 "Failed in one comparison, but ran in another: ", writer);
	if (!json_is_true(json_object_get(document, "finished")))
		paragraph(writer, "",
				  "The bisect stopped before it had finished. To continue, "
				  "run: pgdyno bisect --resume %s",
				  json_text_at(document, "id"));
	report_warnings(document, writer);
	add_explanations(document, writer);
	add_count_caveat(document, writer);

	writer_section(writer, NULL);
	add_totals(document, writer);
	report_conditions(document, NULL, writer);
	report_repeat(document, writer);
}
