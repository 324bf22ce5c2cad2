/*
 * verdicts.c
 *	  A comparison's table of verdicts, and the headlines that sum it up.
 */
#include "report/verdicts.h"

#include <math.h>

#include "analysis/records.h"
#include "common/text.h"
#include "report/measurements.h"
#include "report/metric_words.h"
#include "report/parts.h"
#include "workload/metric_table.h"

/* The table has each side's value, unless that is a rate or a count. */
static bool
shows_values(const json_t *document)
{
	json_t *cell;
	size_t i;

	if (!metric_is_tps(document))
		return !metric_is_counted(document);
	json_array_foreach(json_object_get(document, "cells"), i, cell)
	{
		if (summary_get(cell, timed))
			return true;
	}
	return false;
}

static char *
value_text(const json_t *document, const json_t *cell, int side)
{
	const char *unit = metric_of_definition(document).unit;
	double value = side == 0 ? verdict_get(cell, value_before)
							 : verdict_get(cell, value_after);
	g_autofree char *number = NULL;

	if (metric_is_tps(document))
		unit = summary_get(cell, timed) ? "ms" : "tps";
	if (metric_is_tps(document) && summary_get(cell, timed))
		value = measurements_time_ms(cell, side);
	if (isnan(value))
		return g_strdup("-");
	if (!g_strv_contains(ARGV("ms", "us", "tps"), unit))
		return text_amount(value, unit);
	return g_strconcat(number = text_number(value), " ", unit, NULL);
}

/* "test" is a cell, or a geometric mean. */
static void
add_verdict(Table *table, const json_t *document, const char *label,
			const json_t *test, bool with_values)
{
	Estimate ratio = metric_ratio(document, test);
	int digits = metric_is_counted(document) ? 4 : 3;

	table_row(table, ARGV(label, metric_verdict(document,
												verdict_get(test, verdict))));
	table_style(table, style_of(verdict_get(test, verdict)));
	for (int side = 0; with_values && side < 2; side++)
	{
		g_autofree char *value = value_text(document, test, side);

		table_text(table, summary_has(test, sides) ? value : "");
	}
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
	if (!with_values && verdict_has(test, rounds))
		table_number(table, verdict_get(test, rounds));
}

char *
report_ratio_legend(const json_t *document)
{
	g_autofree char *label = metric_label(document);

	return metric_is_tps(document)
			   ? g_strdup("A speed below 1 means that B is slower than A.")
			   : g_strdup_printf("A ratio is B's %s divided by A's.", label);
}

/* The geometric mean that ends with this cell, or NULL */
static const json_t *
mean_ending_at(const json_t *document, size_t cell)
{
	json_t *mean;
	size_t i;

	json_array_foreach(json_object_get(document, "geometric_means"), i, mean)
	{
		if (json_number_at(mean, "last_cell") == (double) cell)
			return mean;
	}
	return NULL;
}

void
report_verdicts(const json_t *document, const char *heading, Writer *writer)
{
	g_autoptr(Table) table = table_new("llr");
	const char *ratio = metric_is_tps(document) ? "speed B/A" : "ratio B/A";
	bool with_values = shows_values(document);
	json_t *cell;
	size_t i;

	table_head(table, with_values
						  ? ARGV("", heading, "A", "B", ratio, "95% interval")
						  : ARGV("", heading, ratio, "95% interval", "rounds"));
	json_array_foreach(json_object_get(document, "cells"), i, cell)
	{
		const json_t *mean = mean_ending_at(document, i);
		g_autofree char *label =
			summary_has(cell, rival)
				? g_strconcat(report_side_name(cell, 1), ": geo. mean", NULL)
				: g_strdup("geo. mean");

		add_verdict(table, document, summary_get(cell, label), cell,
					with_values);
		if (mean)
			add_verdict(table, document, label, mean, with_values);
	}
	table_keep_whole(table);
	table_render(table, writer);
}

/* The start of a headline, which goes on with " in" and the cells */
static char *
headline_start(const json_t *document, const json_t *cell)
{
	const char *verdict = verdict_get(cell, verdict);
	const char *a = report_side_name(cell, 0);
	const char *b = report_side_name(cell, 1);
	g_autofree char *label = metric_label(document);
	g_autofree char *relation = metric_relation(document, verdict);

	if (streq(verdict, "failed"))
		return summary_has(cell, rival)
				   ? g_strdup_printf("Measuring %s against %s failed", b, a)
				   : g_strdup("Measuring failed");
	if (streq(verdict, "inconclusive"))
		return metric_is_tps(document)
				   ? g_strdup_printf(
						 "It is not clear whether %s differs from %s", b, a)
				   : g_strdup_printf(
						 "It is not clear whether %s's %s differ%s from %s's",
						 b, label, metric_is_counted(document) ? "" : "s", a);
	if (!streq(verdict, "same"))
		return g_strdup_printf("%s %s %s", b, relation, a);
	if (metric_is_tps(document))
		return g_strdup_printf("%s is as fast as %s", b, a);
	return metric_is_counted(document)
			   ? g_strdup_printf("%s executes as many instructions as %s", b, a)
			   : g_strdup_printf("%s has the same %s as %s", b, label, a);
}

/* As in "B ran at 0.65x the speed of A" */
static char *
describe_size(const json_t *document, const json_t *cell, bool is_settled)
{
	const char *name_a = report_side_name(cell, 0);
	const char *name_b = report_side_name(cell, 1);
	const char *who = is_settled ? "it" : name_b;
	g_autofree char *label = metric_label(document);
	g_autofree char *a = value_text(document, cell, 0);
	g_autofree char *b = value_text(document, cell, 1);
	double ratio = metric_ratio(document, cell).value;

	if (metric_is_tps(document) && summary_get(cell, timed))
		return g_strdup_printf("%s %s %s against %s", who,
							   is_settled ? "takes" : "took", b, a);
	if (metric_is_tps(document))
		return g_strdup_printf("%s %s at %.3gx the speed of %s", who,
							   is_settled ? "runs" : "ran", ratio, name_a);
	if (metric_is_counted(document))
		return g_strdup_printf("%s against %s per transaction (%+.2f%%)", b, a,
							   100 * (ratio - 1));
	return g_strdup_printf("%s is %s on %s and %s on %s", label, b, name_b, a,
						   name_a);
}

/* "cell" is the first of "count" cells that have the verdict. */
static char *
headline_of(const json_t *document, const json_t *cell, size_t count,
			size_t total)
{
	const char *verdict = verdict_get(cell, verdict);
	const char *subject = summary_has(cell, subject)
							  ? summary_get(cell, subject)
							  : summary_get(cell, label);
	g_autofree char *start = headline_start(document, cell);
	GString *text = g_string_new(start);
	g_autofree char *size = NULL;

	if (count > 1)
		g_string_append_printf(text, " in %zu of %zu cells", count, total);
	else
		g_string_append_printf(text, " in %s", subject);
	if (streq(verdict, "same"))
		g_string_append_printf(text, ", within %g%%",
							   json_number_at(document, "margin"));
	else if (count == 1 && verdict_get(cell, rounds) > 0 &&
			 verdict_has(cell, rounds_for_interval))
		g_string_printf(text,
						"Too few rounds for a verdict on %s: %s, but only %.0f "
						"of the %.0f rounds that are needed were run",
						subject, size = describe_size(document, cell, false),
						verdict_get(cell, rounds),
						verdict_get(cell, rounds_for_interval));
	else if (count == 1 && text_matches("slower|faster", verdict))
		g_string_append_printf(text, ": %s",
							   size = describe_size(document, cell, true));
	return g_string_free(text, FALSE);
}

/* The headline is for the first verdict in this list that any cell has. */
static void
add_headline(const json_t *document, size_t from, size_t to, Writer *writer)
{
	for (const char *const *verdict =
			 ARGV("failed", "slower", "faster", "inconclusive", "same");
		 *verdict; verdict++)
	{
		g_autofree char *text = NULL;
		const json_t *first = NULL;
		size_t count = 0;

		for (size_t i = from; i < to; i++)
		{
			const json_t *cell =
				json_array_get(json_object_get(document, "cells"), i);

			if (streq(verdict_get(cell, verdict), *verdict) && count++ == 0)
				first = cell;
		}
		if (count == 0)
			continue;
		text = headline_of(document, first, count, to - from);
		writer_headline(writer, style_of(*verdict), "%s", text);
		return;
	}
}

static void
add_mean(const json_t *document, const json_t *mean, Writer *writer)
{
	Estimate ratio = metric_ratio(document, mean);
	g_autofree char *label =
		metric_is_tps(document) ? g_strdup("speed") : metric_label(document);
	int digits = metric_is_counted(document) ? 4 : 3;

	if (isnan(ratio.high))
		return;
	paragraph(
		writer, "",
		"In the geometric mean of %.0f queries, %s has %.*fx the %s of %s "
		"(%.*f to %.*f).",
		json_number_at(mean, "queries"), report_side_name(mean, 1), digits,
		ratio.value, label, report_side_name(mean, 0), digits, ratio.low,
		digits, ratio.high);
}

void
report_headlines(const json_t *document, Writer *writer)
{
	const json_t *cells = json_object_get(document, "cells");
	size_t from = 0;

	for (size_t to = 1; to <= json_array_size(cells); to++)
	{
		if (to < json_array_size(cells) &&
			streq(report_side_name(json_array_get(cells, from), 1),
				  report_side_name(json_array_get(cells, to), 1)))
			continue;
		add_headline(document, from, to, writer);
		for (; from < to; from++)
			if (mean_ending_at(document, from))
				add_mean(document, mean_ending_at(document, from), writer);
	}
}
