/*
 * compare.c
 *	  A comparison as text: the verdicts first, then the measurements.
 */
#include <math.h>

#include "analysis/cell_summary.h"
#include "analysis/comparison.h"
#include "common/json.h"
#include "common/text.h"
#include "report/counts.h"
#include "report/measurements.h"
#include "report/parts.h"
#include "report/repeat.h"
#include "report/verdicts.h"
#include "workload/metric_table.h"

static const char *const side_names[] = {"A", "B"};

void
report_side_differences(const json_t *document, const json_t *cell, int side,
						GString *text)
{
	const json_t *others = side_get(report_side(cell, 1 - side), settings);
	const char *kernel = side_get(report_side(cell, side), kernel);
	const char *release =
		json_text_at(side_get(report_side(cell, side), machine), "kernel");
	const char *prepare = side_get(report_side(cell, side), prepare);
	const char *name;
	json_t *value;

	report_additions(document, report_side(cell, side),
					 side == 0 ? 0 : (size_t) fmax(summary_get(cell, rival), 1),
					 text);
	json_object_foreach(side_get(report_side(cell, side), settings), name,
						value)
	{
		if (!json_equal(value, json_object_get(others, name)))
			g_string_append_printf(text, ", %s=%s", name,
								   json_string_value(value));
	}
	if (kernel)
		g_string_append_printf(text, ", on the kernel %s", kernel);
	if (kernel && release && !streq(kernel, release))
		g_string_append_printf(text, " (%s)", release);
	if (prepare)
		g_string_append_printf(text, ", after running: %s", prepare);
}

void
report_side_build(const json_t *document, const json_t *cell, int side,
				  Writer *writer)
{
	const json_t *build = side_get(report_side(cell, side), build);
	const char *spec = json_text_at(build, "spec");
	bool is_named =
		summary_get(cell, names) && !streq(report_side_name(cell, side), spec);
	g_autofree char *lead = g_strconcat(side_names[side], ": ", NULL);
	g_autoptr(GString) more = g_string_new(NULL);

	report_side_differences(document, cell, side, more);
	paragraph(writer, lead, "%s%s%s (PostgreSQL %s)%s",
			  is_named ? report_side_name(cell, side) : "",
			  is_named ? " = " : "", spec, json_text_at(build, "version"),
			  more->str);
}

static void
add_sides(const json_t *document, Writer *writer)
{
	const json_t *cells = json_object_get(document, "cells");
	json_t *cell;
	size_t i;

	report_side_build(document, json_array_get(cells, 0), 0, writer);
	json_array_foreach(cells, i, cell)
	{
		if (i == 0 || summary_get(cell, rival) >
						  summary_get(json_array_get(cells, i - 1), rival))
			report_side_build(document, cell, 1, writer);
	}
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

static bool
may_be_under_margin(const json_t *cell, double margin)
{
	const char *verdict = verdict_get(cell, verdict);

	return (streq(verdict, "slower") &&
			verdict_get(cell, high) >= 1 - margin / 100) ||
		   (streq(verdict, "faster") &&
			verdict_get(cell, low) <= 1 + margin / 100);
}

void
report_doubt(const json_t *cell, double margin, GString *text)
{
	const char *verdict = verdict_get(cell, verdict);
	double background = verdict_get(cell, background_difference);
	double settle = verdict_get(cell, seconds_to_settle);

	if (!isnan(background))
	{
		g_autofree char *sentences = comparison_describe_background(
			background, summary_get(cell, steady), side_names[background > 0],
			side_names[background < 0]);

		g_string_append_printf(text, " %s", sentences);
	}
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
	if (may_be_under_margin(cell, margin))
		g_string_append_printf(
			text,
			" The direction of the change is clear, but its size may be under "
			"%g%%, the smallest change that matters (--margin).",
			margin);
}

static void
add_details(const json_t *document, const json_t *cell, Writer *writer)
{
	double margin = json_number_at(document, "margin");
	g_autoptr(Table) table = measurements_table(summary_get(cell, timed));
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

	if (summary_get(cell, timed) && !streq(verdict_get(cell, verdict), "same"))
		g_string_printf(text, " %.0f round%s.", verdict_get(cell, rounds),
						plural(verdict_get(cell, rounds)));
	report_method(cell, text);
	report_doubt(cell, margin, text);
	paragraph(writer, "", "%s:%s", summary_get(cell, label), text->str);
	for (int side = 0; side < 2; side++)
		measurements_add_row(table, side_names[side], cell, side);
	table_render(table, writer);
	measurements_render_others(document, cell, writer);
}

/* One of several queries, about which there is nothing to say but its figures
 */
static bool
is_plain_query(const json_t *document, const json_t *cell)
{
	return json_array_size(json_object_get(document, "geometric_means")) > 0 &&
		   streq(summary_get(cell, timed), "query") &&
		   streq(summary_get(cell, method), "slices") &&
		   !json_object_get(summary_get(cell, workload), "options") &&
		   !summary_get(cell, writes) &&
		   !may_be_under_margin(cell, json_number_at(document, "margin")) &&
		   !verdict_has(cell, background_difference);
}

/* A paragraph and a table for each would fill pages. */
static void
add_plain_queries(const json_t *document, Writer *writer)
{
	g_autoptr(Table) table = table_new("lr");
	double settle = NAN;
	bool any = false;
	json_t *cell;
	size_t i;

	table_head(table, ARGV("", "rounds", "runs", "A max ms", "B max ms",
						   "A memory", "B memory"));
	json_array_foreach(json_object_get(document, "cells"), i, cell)
	{
		if (!is_plain_query(document, cell))
			continue;
		table_row(table, ARGV(summary_get(cell, label)));
		table_number(table, verdict_get(cell, rounds));
		table_number(table, verdict_get(cell, observed_transactions));
		for (int column = 0; column < 4; column++)
			table_amount(
				table,
				json_number_at(side_get(report_side(cell, column % 2), metrics),
							   column < 2 ? METRIC(max_ms)
										  : METRIC(peak_memory_bytes)),
				column < 2 ? "ms" : "bytes");
		settle = fmax(settle, verdict_get(cell, seconds_to_settle));
		any = true;
	}
	if (!any)
		return;
	paragraph(writer, "",
			  "A and B ran these queries interleaved. \"Runs\" is for the side "
			  "that ran fewer; a pause that is rarer than 3 in that many could "
			  "have been missed. The memory is a backend's peak.");
	table_render(table, writer);
	if (!isnan(settle))
		paragraph(writer, "",
				  "A --budget of about %.0fs would probably give a verdict on "
				  "each.",
				  ceil(settle));
}

void
report_compare(const json_t *document, Writer *writer)
{
	const json_t *cells = json_object_get(document, "cells");
	double margin = json_number_at(document, "margin");
	g_autofree char *legend = report_ratio_legend(document);
	json_t *cell;
	size_t i;

	report_headlines(document, writer);
	writer_section(writer, NULL);
	add_sides(document, writer);
	writer_section(writer, NULL);
	report_verdicts(document, "B is", writer);

	report_explanations(document, writer);

	writer_section(writer, "Measurements");
	add_plain_queries(document, writer);
	json_array_foreach(cells, i, cell)
	{
		if (is_plain_query(document, cell))
			continue;
		if (i > 0 || is_plain_query(document, json_array_get(cells, 1)))
			writer_section(writer, NULL);
		add_details(document, cell, writer);
	}
	report_warnings(document, writer);
	report_count_caveat(cells, json_object_get(document, "time_command"),
						writer);
	writer_section(writer, NULL);
	paragraph(writer, "",
			  "%s \"Same\" means that any change is smaller than %g%%.", legend,
			  margin);
	report_conditions(document, json_array_get(cells, 0), writer);
	report_repeat(document, writer);
}
