/*
 * run.c
 *	  A run as text.
 */
#include <math.h>

#include "analysis/cell_summary.h"
#include "analysis/rounds.h"
#include "common/json.h"
#include "common/text.h"
#include "report/measurements.h"
#include "report/parts.h"
#include "report/repeat.h"
#include "workload/metric_table.h"

#define SHORTEST_TREND 10

static void
add_headline(const json_t *cells, Writer *writer)
{
	const json_t *cell = json_array_get(cells, 0);
	const json_t *metrics = summary_get(cell, metrics);
	bool is_planned =
		metrics_has(metrics, planning_ms) &&
		json_object_get(json_object_get(summary_get(cell, workload), "options"),
						"plan_only");
	g_autofree char *figure =
		text_number(is_planned ? metrics_get(metrics, planning_ms)
					: summary_get(cell, timed) ? measurements_time_ms(cell, 0)
											   : metrics_get(metrics, tps));
	size_t others = json_array_size(cells) - 1;
	g_autofree char *more =
		g_strdup_printf(", and %zu more cell%s", others, plural(others));

	writer_headline(writer, STYLE_PLAIN, "%s %s %s%s", figure,
					is_planned				   ? "ms to plan"
					: summary_get(cell, timed) ? "ms for"
											   : "transactions per second in",
					summary_get(cell, label), others > 0 ? more : "");
}

static void
add_table(const json_t *cells, bool is_timed, Writer *writer)
{
	g_autoptr(Table) table = measurements_table(is_timed);
	bool any = false;
	json_t *cell;
	size_t i;

	json_array_foreach(cells, i, cell)
	{
		if ((summary_get(cell, timed) != NULL) != is_timed)
			continue;
		measurements_add_row(table, summary_get(cell, label), cell, 0);
		any = true;
	}
	if (!any)
		return;
	writer_section(writer, NULL);
	table_render(table, writer);
}

static void
add_build(const json_t *document, const json_t *cell, Writer *writer)
{
	g_autoptr(GString) more = g_string_new(NULL);

	report_additions(document, cell, 0, more);
	if (more->len > 0)
		paragraph(writer, "", "The server is %s%s.",
				  json_text_at(summary_get(cell, build), "spec"), more->str);
}

/* A row with the course of each cell's rate, if its rounds were long enough */
static void
add_trends(const json_t *cells, Writer *writer)
{
	g_autoptr(Table) table = table_new("lr");
	bool any = false;
	json_t *cell;
	json_t *timeline;
	size_t i;
	size_t j;

	table_head(table, ARGV("tps over time", "seconds", "lowest", "highest"));
	json_array_foreach(cells, i, cell)
	{
		g_autoptr(GArray) rates = g_array_new(FALSE, FALSE, sizeof(double));
		double lowest = NAN;

		json_array_foreach(summary_get(cell, timelines), j, timeline)
			for (size_t s = 0;
				 s < json_array_size(json_object_get(timeline, "seconds")); s++)
			{
				double rate = json_number_at(
					json_array_get(json_object_get(timeline, "seconds"), s),
					"tps");

				g_array_append_val(rates, rate);
				lowest = fmin(lowest, rate);
			}
		if (rates->len < SHORTEST_TREND)
			continue;
		table_row(table, ARGV(summary_get(cell, label)));
		table_number(table, rates->len);
		table_number(table, lowest);
		table_number(table, stats_max(rounds_values(rates), rates->len));
		table_plot(table, PLOT_TREND, rounds_values(rates), rates->len);
		any = true;
	}
	if (!any)
		return;
	writer_section(writer, NULL);
	table_render(table, writer);
}

void
report_run(const json_t *document, Writer *writer)
{
	const json_t *cells = json_object_get(document, "cells");
	json_t *cell;
	size_t i;

	add_headline(cells, writer);
	report_conditions(document, json_array_get(cells, 0), writer);
	add_build(document, json_array_get(cells, 0), writer);
	add_table(cells, false, writer);
	add_table(cells, true, writer);
	add_trends(cells, writer);
	report_explanations(document, writer);

	json_array_foreach(cells, i, cell)
	{
		const json_t *metrics = summary_get(cell, metrics);
		g_autoptr(GString) text = g_string_new(NULL);

		report_method(cell, text);
		writer_section(writer, i == 0 ? "Measurements" : NULL);
		paragraph(writer, "", "%s: %.0f round%s of %.2f s.%s",
				  summary_get(cell, label), summary_get(cell, rounds),
				  plural(summary_get(cell, rounds)),
				  metrics_get(metrics, seconds), text->str);
		if (metrics_has(metrics, lwlock_waits))
			report_locks(summary_get(cell, locks), writer);
		measurements_render_others(document, cell, writer);
	}
	report_stalls(document, writer);
	report_warnings(document, writer);
	report_repeat(document, writer);
}
