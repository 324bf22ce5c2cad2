/*
 * run.c
 *	  A run as text.
 */
#include <math.h>

#include "analysis/cell_summary.h"
#include "analysis/rounds.h"
#include "common/json.h"
#include "common/text.h"
#include "report/parts.h"
#include "workload/metric_table.h"

#define SHORTEST_TREND 10

static void
add_headline(const json_t *cells, Writer *writer)
{
	const json_t *cell = json_array_get(cells, 0);
	g_autofree char *rate =
		text_number(metrics_get(summary_get(cell, metrics), tps));
	size_t others = json_array_size(cells) - 1;
	g_autofree char *more = g_strdup_printf(", and %zu more cell%s", others,
											others == 1 ? "" : "s");

	writer_headline(writer, STYLE_PLAIN, "%s transactions per second in %s%s",
					rate, summary_get(cell, label), others > 0 ? more : "");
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
	g_autoptr(Table) table = report_speed_table();
	json_t *cell;
	size_t i;

	add_headline(cells, writer);
	report_conditions(document, json_array_get(cells, 0), writer);
	json_array_foreach(cells, i, cell)
		report_speed_row(table, summary_get(cell, label), cell);
	writer_section(writer, NULL);
	table_render(table, writer);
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
				  summary_get(cell, rounds) == 1 ? "" : "s",
				  metrics_get(metrics, seconds), text->str);
		if (metrics_has(metrics, lwlock_waits))
			report_locks(summary_get(cell, locks), writer);
	}
	report_stalls(document, writer);
	report_warnings(document, writer);
}
