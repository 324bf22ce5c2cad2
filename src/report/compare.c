/*
 * compare.c
 *	  A comparison as text: the verdicts first, then the measurements.
 */
#include <math.h>

#include "analysis/cell_summary.h"
#include "common/json.h"
#include "common/text.h"
#include "report/counts.h"
#include "report/metric_words.h"
#include "report/parts.h"

static const char *const side_names[] = {"A", "B"};

/* The build, and what sets this side apart from the other. */
static void
add_side(const json_t *cell, int side, Writer *writer)
{
	const json_t *build = side_get(report_side(cell, side), build);
	const json_t *others = side_get(report_side(cell, 1 - side), settings);
	size_t patches = json_array_size(
		json_object_get(json_object_get(build, "recipe"), "patches"));
	const char *kernel = side_get(report_side(cell, side), kernel);
	const char *release =
		json_text_at(side_get(report_side(cell, side), machine), "kernel");
	const char *prepare = side_get(report_side(cell, side), prepare);
	g_autofree char *lead = g_strconcat(side_names[side], ": ", NULL);
	g_autoptr(GString) more = g_string_new(NULL);
	const char *name;
	json_t *value;

	if (patches > 0)
		g_string_printf(more, " with %zu patch%s", patches,
						patches == 1 ? "" : "es");
	json_object_foreach(side_get(report_side(cell, side), settings), name,
						value)
	{
		if (!json_equal(value, json_object_get(others, name)))
			g_string_append_printf(more, ", %s=%s", name,
								   json_string_value(value));
	}
	if (kernel)
		g_string_append_printf(more, ", on the kernel %s", kernel);
	if (kernel && release && !streq(kernel, release))
		g_string_append_printf(more, " (%s)", release);
	if (prepare)
		g_string_append_printf(more, ", after running: %s", prepare);
	paragraph(writer, lead, "%s (PostgreSQL %s)%s", json_text_at(build, "spec"),
			  json_text_at(build, "version"), more->str);
}

static void
add_verdict(Table *table, const json_t *document, const json_t *cell)
{
	Estimate ratio = metric_ratio(document, cell);
	int digits = metric_is_counted(document) ? 4 : 3;

	table_row(table,
			  ARGV(summary_get(cell, label),
				   metric_verdict(document, verdict_get(cell, verdict))));
	table_style(table, style_of(verdict_get(cell, verdict)));
	if (isnan(ratio.value))
		return;
	table_printf(table, "%.*fx", digits, ratio.value);
	table_plot(table, PLOT_RATIO,
			   (double[]){ratio.value, ratio.low, ratio.high}, 3);
	if (isnan(ratio.high))
		table_text(table, "too few rounds");
	else
		table_printf(table, "%.*f to %.*f", digits, ratio.low, digits,
					 ratio.high);
	table_number(table, verdict_get(cell, rounds));
}

char *
report_ratio_legend(const json_t *document)
{
	g_autofree char *label = metric_label(document);

	return metric_is_tps(document)
			   ? g_strdup("A speed below 1 means that B is slower than A.")
			   : g_strdup_printf("A ratio is B's %s divided by A's.", label);
}

void
report_verdicts(const json_t *document, const char *heading, Writer *writer)
{
	g_autoptr(Table) table = table_new("llr");
	json_t *cell;
	size_t i;

	table_head(table, ARGV("", heading,
						   metric_is_tps(document) ? "speed B/A" : "ratio B/A",
						   "95% interval", "rounds"));
	json_array_foreach(json_object_get(document, "cells"), i, cell)
		add_verdict(table, document, cell);
	table_render(table, writer);
}

/* With no event in N tries, its rate is under 3 / N with 95% confidence. */
void
report_observed(const json_t *test, GString *text)
{
	double transactions = verdict_get(test, observed_transactions);
	g_autofree char *count = text_number(transactions);
	g_autofree char *rarity = text_number(ceil(transactions / 3));

	if (transactions > 0)
		g_string_append_printf(
			text,
			" In %.0f rounds, each side ran at least %s transactions. A pause "
			"could have been missed if it is rarer than 1 in %s transactions, "
			"or if it comes only after a server has run for longer than a "
			"round.",
			verdict_get(test, rounds), count, rarity);
}

void
report_doubt(const json_t *cell, double margin, GString *text)
{
	const char *verdict = verdict_get(cell, verdict);
	double background = verdict_get(cell, background_difference);
	double settle = verdict_get(cell, seconds_to_settle);

	if (!isnan(background))
		g_string_append_printf(
			text,
			" %s spends %.1f%% more of its CPU time in background processes. "
			"Interleaving spreads that cost over both sides; to measure it, "
			"use --method whole or --steady.",
			side_names[background > 0], 100 * fabs(background));
	if (streq(verdict, "same") && !summary_get(cell, counts))
		report_observed(cell, text);
	if (verdict_has(cell, rounds_for_interval))
		g_string_append_printf(
			text, " A confidence interval needs at least %.0f rounds.",
			verdict_get(cell, rounds_for_interval));
	else if (verdict_has(cell, rounds_for_same))
		g_string_append_printf(text,
							   " The verdict \"same\" needs at least %.0f "
							   "rounds, to rule out occasional stalls.",
							   verdict_get(cell, rounds_for_same));
	if (!isnan(settle))
		g_string_append_printf(
			text, " A --budget of about %.0fs would probably give a verdict.",
			ceil(settle));
	if ((streq(verdict, "slower") &&
		 verdict_get(cell, high) >= 1 - margin / 100) ||
		(streq(verdict, "faster") &&
		 verdict_get(cell, low) <= 1 + margin / 100))
		g_string_append_printf(
			text,
			" The direction of the change is clear, but its size may be under "
			"%g%%, the smallest change that matters (--margin).",
			margin);
}

/* The start of a headline, which goes on with " in" and the cells */
static char *
headline_start(const json_t *document, const char *verdict)
{
	g_autofree char *label = metric_label(document);
	g_autofree char *relation = metric_relation(document, verdict);

	if (streq(verdict, "failed"))
		return g_strdup("Measuring failed");
	if (streq(verdict, "inconclusive"))
		return metric_is_tps(document)
				   ? g_strdup("It is not clear whether B differs from A")
				   : g_strdup_printf(
						 "It is not clear whether B's %s differ%s from A's",
						 label, metric_is_counted(document) ? "" : "s");
	if (!streq(verdict, "same"))
		return g_strdup_printf("B %s A", relation);
	return metric_is_tps(document) ? g_strdup("B is as fast as A")
		   : metric_is_counted(document)
			   ? g_strdup("B executes as many instructions as A")
			   : g_strdup_printf("B has the same %s as A", label);
}

/* As in "B ran at 0.65x the speed of A" */
static char *
describe_size(const json_t *document, const json_t *cell, const char *runs)
{
	g_autofree char *label = metric_label(document);
	g_autofree char *a = text_number(verdict_get(cell, value_before));
	g_autofree char *b = text_number(verdict_get(cell, value_after));
	double ratio = metric_ratio(document, cell).value;

	if (metric_is_tps(document))
		return g_strdup_printf("%s at %.3gx the speed of A", runs, ratio);
	if (metric_is_counted(document))
		return g_strdup_printf("%s against %s per transaction (%+.2f%%)", b, a,
							   100 * (ratio - 1));
	return g_strdup_printf("%s is %s on B and %s on A", label, b, a);
}

/* "cell" is the first of "count" cells that have the verdict. */
static char *
headline_of(const json_t *document, const json_t *cell, size_t count)
{
	const char *verdict = verdict_get(cell, verdict);
	g_autofree char *start = headline_start(document, verdict);
	GString *text = g_string_new(start);
	g_autofree char *size = NULL;

	if (count > 1)
		g_string_append_printf(
			text, " in %zu of %zu cells", count,
			json_array_size(json_object_get(document, "cells")));
	else
		g_string_append_printf(text, " in %s", summary_get(cell, label));
	if (streq(verdict, "same"))
		g_string_append_printf(text, ", within %g%%",
							   json_number_at(document, "margin"));
	else if (count == 1 && verdict_get(cell, rounds) > 0 &&
			 verdict_has(cell, rounds_for_interval))
		g_string_printf(text,
						"Too few rounds for a verdict on %s: %s, but only %.0f "
						"of the %.0f rounds that are needed were run",
						summary_get(cell, label),
						size = describe_size(document, cell, "B ran"),
						verdict_get(cell, rounds),
						verdict_get(cell, rounds_for_interval));
	else if (count == 1 && text_matches("slower|faster", verdict))
		g_string_append_printf(text, ": %s",
							   size = describe_size(document, cell, "it runs"));
	return g_string_free(text, FALSE);
}

/* The headline is for the first verdict in this list that any cell has. */
static void
add_headline(const json_t *document, Writer *writer)
{
	for (const char *const *verdict =
			 ARGV("failed", "slower", "faster", "inconclusive", "same");
		 *verdict; verdict++)
	{
		g_autofree char *text = NULL;
		const json_t *first = NULL;
		size_t count = 0;
		json_t *cell;
		size_t i;

		json_array_foreach(json_object_get(document, "cells"), i, cell)
		{
			if (streq(verdict_get(cell, verdict), *verdict) && count++ == 0)
				first = cell;
		}
		if (count == 0)
			continue;
		text = headline_of(document, first, count);
		writer_headline(writer, style_of(*verdict), "%s", text);
		return;
	}
}

static void
add_details(const json_t *cell, double margin, Writer *writer)
{
	g_autoptr(Table) table = report_speed_table();
	g_autoptr(GString) text = g_string_new(NULL);

	if (verdict_get(cell, error))
	{
		paragraph(writer, "", "%s: %s failed.", summary_get(cell, label),
				  verdict_get(cell, failed_side));
		verbatim(writer, "    ", verdict_get(cell, error));
		return;
	}

	if (summary_get(cell, counts))
	{
		report_counted_cell(cell, writer);
		report_doubt(cell, margin, text);
		if (text->len > 0)
		{
			writer_section(writer, NULL);
			paragraph(writer, "", "%s", text->str + 1);
		}
		return;
	}

	report_method(cell, text);
	report_doubt(cell, margin, text);
	paragraph(writer, "", "%s:%s", summary_get(cell, label), text->str);
	for (int side = 0; side < 2; side++)
		report_speed_row(table, side_names[side], report_side(cell, side));
	table_render(table, writer);
}

void
report_compare(const json_t *document, Writer *writer)
{
	const json_t *cells = json_object_get(document, "cells");
	double margin = json_number_at(document, "margin");
	g_autofree char *legend = report_ratio_legend(document);
	json_t *cell;
	size_t i;

	add_headline(document, writer);
	writer_section(writer, NULL);
	for (int side = 0; side < 2; side++)
		add_side(json_array_get(cells, 0), side, writer);
	writer_section(writer, NULL);
	report_verdicts(document, "B is", writer);

	report_explanations(document, writer);

	json_array_foreach(cells, i, cell)
	{
		writer_section(writer, i == 0 ? "Measurements" : NULL);
		add_details(cell, margin, writer);
	}
	report_warnings(document, writer);
	report_count_caveat(cells, json_object_get(document, "time_command"),
						writer);
	writer_section(writer, NULL);
	paragraph(writer, "",
			  "%s \"Same\" means that any change is smaller than %g%%.", legend,
			  margin);
	report_conditions(document, json_array_get(cells, 0), writer);
}
