/*
 * run.c
 *	  A run as text, and the parts of it that a comparison shares.
 */
#include <math.h>

#include "common/command.h"
#include "common/json.h"
#include "common/text.h"
#include "report/report.h"
#include "verdict/series.h"

#define LISTED_STALLS 10
#define SHORTEST_TREND 10

Table *
report_speed_table(void)
{
	Table *table = table_new("lr");

	table_head(table, ARGV("", "tps", "p50 ms", "p99 ms", "worst ms",
						   "CPU us/tx", "WAL B/tx"));
	return table;
}

void
report_speed_row(Table *table, const char *label, const json_t *side)
{
	table_row(table, ARGV(label));
	for (const char *const *metric =
			 ARGV("tps", "p50_ms", "p99_ms", "max_ms", "cpu_us_per_transaction",
				  "wal_bytes_per_transaction");
		 *metric; metric++)
		table_number(table,
					 json_number_at(json_object_get(side, "metrics"), *metric));
	table_plot(
		table, PLOT_BAR,
		(double[]){json_number_at(json_object_get(side, "metrics"), "tps")}, 1);
}

void
report_method(const json_t *cell, GString *text)
{
	if (!json_text_at(cell, "method"))
	{
		g_string_append(text, "not measured.");
		return;
	}
	if (streq(json_text_at(cell, "method"), "slices"))
		g_string_append_printf(text, "slices of %.0f ms",
							   1000 * json_number_at(cell, "slice"));
	else
		g_string_append(text, "whole runs");
	g_string_append_printf(text, ", as %s.", json_text_at(cell, "reason"));

	if (json_is_true(json_object_get(cell, "foreground_only")))
		g_string_append(text, " This is foreground only: it covers no "
							  "checkpoint and no vacuum. --steady does.");
	else if (json_is_true(json_object_get(cell, "writes")))
		g_string_append_printf(text,
							   " Checkpoints covered: %.0f; vacuums: %.0f.",
							   json_number_at(cell, "checkpoints"),
							   json_number_at(cell, "vacuums"));
}

void
report_warnings(const json_t *document, Page *page)
{
	json_t *warning;
	size_t i;

	json_array_foreach(json_object_get(document, "warnings"), i, warning)
	{
		if (i == 0)
			page_section(page, NULL);
		paragraph(page, "Warning: ", "%s", json_text_at(warning, "text"));
	}
}

void
report_stalls(const json_t *document, Page *page)
{
	g_autoptr(json_t) all = json_array();
	g_autoptr(json_t) longest = NULL;
	g_autoptr(Table) table = table_new("lrrrrl");
	json_t *cell;
	json_t *stall;
	size_t i;
	size_t j;

	json_array_foreach(json_object_get(document, "cells"), i, cell)
		json_array_foreach(json_object_get(cell, "stalls"), j, stall)
		{
			json_t *labelled = json_copy(stall);

			json_copy_fields(labelled, cell, ARGV("label"));
			json_array_append_new(all, labelled);
		}
	if (json_array_size(all) == 0)
		return;

	longest = json_largest(all, "seconds", LISTED_STALLS);
	table_head(table, ARGV("longest stalls", "round", "from s", "for s", "tps",
						   "during", "top lock"));
	json_array_foreach(longest, i, stall)
	{
		bool checkpoint = json_is_true(json_object_get(stall, "checkpoint"));
		bool vacuum = json_is_true(json_object_get(stall, "vacuum"));

		table_row(table, ARGV(json_text_at(stall, "label")));
		for (const char *const *key = ARGV("round", "start", "seconds", "tps");
			 *key; key++)
			table_number(table, json_number_at(stall, *key));
		table_text(table, checkpoint && vacuum ? "checkpoint, vacuum"
						  : checkpoint		   ? "checkpoint"
						  : vacuum			   ? "vacuum"
											   : NULL);
		table_text(table, json_text_at(stall, "top_lock"));
	}
	page_section(page, NULL);
	table_render(table, page);
}

static void
add_headline(const json_t *cells, Page *page)
{
	const json_t *cell = json_array_get(cells, 0);
	g_autofree char *rate =
		text_number(json_number_at(json_object_get(cell, "metrics"), "tps"));
	size_t others = json_array_size(cells) - 1;
	g_autofree char *more = g_strdup_printf(", and %zu more cell%s", others,
											others == 1 ? "" : "s");

	page_headline(page, TONE_PLAIN, "%s transactions a second in %s%s", rate,
				  json_text_at(cell, "label"), others > 0 ? more : "");
}

/* A row with the course of each cell's rate, if its rounds were long enough */
static void
add_trends(const json_t *cells, Page *page)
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

		json_array_foreach(json_object_get(cell, "timelines"), j, timeline)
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
		table_row(table, ARGV(json_text_at(cell, "label")));
		table_number(table, rates->len);
		table_number(table, lowest);
		table_number(table, stats_max(series_values(rates), rates->len));
		table_plot(table, PLOT_TREND, series_values(rates), rates->len);
		any = true;
	}
	if (!any)
		return;
	page_section(page, NULL);
	table_render(table, page);
}

void
report_run(const json_t *document, Page *page)
{
	const json_t *cells = json_object_get(document, "cells");
	g_autoptr(Table) table = report_speed_table();
	json_t *cell;
	size_t i;

	add_headline(cells, page);
	report_conditions(document, json_array_get(cells, 0), page);
	json_array_foreach(cells, i, cell)
		report_speed_row(table, json_text_at(cell, "label"), cell);
	page_section(page, NULL);
	table_render(table, page);
	add_trends(cells, page);
	report_explanations(document, page);

	json_array_foreach(cells, i, cell)
	{
		const json_t *metrics = json_object_get(cell, "metrics");
		g_autoptr(GString) text = g_string_new(NULL);

		report_method(cell, text);
		page_section(page, i == 0 ? "Measurements" : NULL);
		paragraph(page, "", "%s: %.0f round%s of %.1f s; %s",
				  json_text_at(cell, "label"), json_number_at(cell, "rounds"),
				  json_number_at(cell, "rounds") == 1 ? "" : "s",
				  json_number_at(metrics, "seconds"), text->str);
		if (json_object_get(metrics, "lwlock_waits"))
			report_locks(json_object_get(cell, "locks"), page);
	}
	report_stalls(document, page);
	report_warnings(document, page);
}
