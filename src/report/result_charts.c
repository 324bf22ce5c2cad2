/*
 * result_charts.c
 *	  The charts that run across the cells of a result.
 */
#include <math.h>

#include "analysis/cell_summary.h"
#include "analysis/counters.h"
#include "analysis/curve.h"
#include "analysis/records.h"
#include "analysis/rounds.h"
#include "common/json.h"
#include "common/text.h"
#include "report/parts.h"
#include "report/result_charts.h"
#include "report/sweep.h"
#include "workload/metric_table.h"

#define CHARTED_LOCKS 5

/* Cells that differ only in clients: from their name to an array of numbers */
static json_t *
groups_of(const json_t *document)
{
	json_t *groups = json_object();
	const char *name;
	json_t *item;
	void *next;
	size_t i;

	json_array_foreach(json_object_get(document, "cells"), i, item)
	{
		g_autofree char *curve = sweep_curve_name(document, item);

		if (json_object_get(item, "unlike_node"))
			continue;
		json_append_at(groups, curve, json_integer((json_int_t) i));
	}
	json_object_foreach_safe(groups, next, name, item)
	{
		if (json_array_size(item) < 2)
			json_object_del(groups, name);
	}
	return groups;
}

static const json_t *
member(const json_t *owner, const json_t *group, size_t index)
{
	return json_array_get(json_object_get(owner, "cells"),
						  json_integer_value(json_array_get(group, index)));
}

static void
add_metric(Chart *chart, double x, const json_t *side, const char *metric)
{
	const json_t *interval = json_object_get(side_get(side, intervals), metric);
	bool has_interval = json_is_number(json_array_get(interval, 0));

	chart_point(chart, x, json_number_at(side_get(side, metrics), metric),
				has_interval ? json_number_value(json_array_get(interval, 0))
							 : NAN,
				json_number_value(json_array_get(interval, 1)));
}

/* A replay names its metrics in its columns. */
static char *
heading_of(const json_t *document, const char *metric)
{
	json_t *column;
	size_t i;

	json_array_foreach(json_object_get(document, "columns"), i, column)
	{
		if (streq(json_text_at(column, "metric"), metric) &&
			json_text_at(column, "heading") && !streq(metric, "tps"))
			return g_strjoin(", ", json_text_at(column, "heading"),
							 json_text_at(column, "unit"), NULL);
	}
	return g_strdup(streq(metric, "tps") ? "Transactions per second" : metric);
}

static void
draw_rates(const json_t *document, json_t *groups, const char *metric,
		   Charts *charts)
{
	g_autofree char *title = heading_of(document, metric);
	g_autoptr(Chart) chart =
		chart_new(title, SCALE_FROM_ZERO, "clients", SCALE_CLIENTS);
	const char *name;
	json_t *group;
	int colour = 0;

	json_object_foreach(groups, name, group)
	{
		const json_t *first = member(document, group, 0);

		/* The machine's own loads have rates of other things. */
		for (int side = 0; side < report_sides(first) &&
						   !json_object_get(first, "instrument");
			 side++)
		{
			g_autofree char *label = report_side_title(name, first, side);

			chart_series(chart, label, STROKE_CURVE, colour++);
			for (size_t i = 0; i < json_array_size(group); i++)
				add_metric(
					chart,
					json_number_at(member(document, group, i), "clients"),
					report_side(member(document, group, i), side), metric);
		}
	}
	chart_draw(chart, charts);
}

static void
add_published_curve(Chart *chart, const json_t *replay, const char *series,
					int colour)
{
	g_autofree char *section = g_strconcat("cell ", series, NULL);
	const char *name = json_text_at(json_object_get(replay, section), "curve");
	g_autoptr(GArray) curve = curve_published(replay, name);
	g_autofree char *label = g_strconcat("published: ", name, NULL);

	chart_series(chart, label, STROKE_PUBLISHED, colour);
	for (guint i = 0; i < curve->len; i++)
	{
		double clients = g_array_index(curve, Point, i).clients;

		chart_point(chart, clients, curve_speed_up(curve, clients), NAN, NAN);
	}
}

static void
draw_speed_ups(const json_t *document, const json_t *replay, json_t *groups,
			   Charts *charts)
{
	g_autofree char *across = g_strdup_printf(
		"clients, on %.0f CPUs today",
		json_number_at(json_object_get(document, "machine"), "cpus"));
	g_autoptr(Chart) chart =
		chart_new("Speed-up", SCALE_LOG, across, SCALE_CLIENTS);
	const char *name;
	json_t *group;
	int colour = 0;

	json_object_foreach(groups, name, group)
	{
		chart_series(chart, name, STROKE_CURVE, colour);
		for (size_t i = 0; i < json_array_size(group); i++)
			add_metric(chart,
					   json_number_at(member(document, group, i), "clients"),
					   member(document, group, i), "speed_up");
		add_published_curve(chart, replay, name, colour++);
	}
	chart_draw(chart, charts);
}

/* By lock, the milliseconds of waiting in each second of a cell's work */
static json_t *
wait_rates(const json_t *cell, int side)
{
	double seconds = rounds_total(cell, side, METRIC(seconds));
	json_t *rates = json_object();
	json_t *sample;
	size_t i;

	json_array_foreach(cell_get(cell, samples), i, sample)
	{
		g_autoptr(json_t) waits = sample_get(sample, side) == side
									  ? counters_lock_seconds(sample)
									  : NULL;
		const char *lock;
		json_t *time;

		json_object_foreach(waits, lock, time)
			json_add_number(rates, lock,
							1000 * json_number_value(time) / seconds);
	}
	return rates;
}

static void
draw_waits(const json_t *result, const json_t *group, int side,
		   const char *name, Charts *charts)
{
	g_autofree char *title =
		g_strdup_printf("Lock waits, ms per second (%s)", name);
	g_autoptr(Chart) chart =
		chart_new(title, SCALE_FROM_ZERO, "clients", SCALE_CLIENTS);
	g_autoptr(json_t) rates = json_array();
	g_autoptr(json_t) totals = json_object();
	g_autoptr(json_t) top = NULL;
	const char *lock;
	json_t *item;
	size_t i;

	for (i = 0; i < json_array_size(group); i++)
	{
		json_array_append_new(rates,
							  wait_rates(member(result, group, i), side));
		json_object_foreach(json_array_get(rates, i), lock, item)
			json_add_number(totals, lock, json_number_value(item));
	}
	top = json_largest_fields(totals, CHARTED_LOCKS);
	json_object_foreach(top, lock, item)
	{
		chart_series(chart, lock, STROKE_CURVE, charts_colour(charts, lock));
		for (i = 0; i < json_array_size(group); i++)
			chart_point(chart,
						json_number_at(member(result, group, i), "clients"),
						json_number_value(
							json_object_get(json_array_get(rates, i), lock)),
						NAN, NAN);
	}
	chart_draw(chart, charts);
}

static void
draw_over_clients(const json_t *result, const json_t *document, json_t *groups,
				  Charts *charts)
{
	const json_t *replay = json_object_get(result_get(result, plan), "replay");
	const char *name;
	json_t *group;

	draw_rates(document, groups, curve_metric(result), charts);
	if (replay)
		draw_speed_ups(document, replay, groups, charts);
	json_object_foreach(groups, name, group)
		for (int side = 0; side < report_sides(member(document, group, 0));
			 side++)
		{
			g_autofree char *label =
				report_side_title(name, member(document, group, 0), side);

			draw_waits(result, group, side, label, charts);
		}
}

/*
 * A cell of a sweep is named by its swept values, and any other by its label.
 */
static void
name_cells(Chart *chart, const json_t *document)
{
	json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(document, "cells"), i, cell)
	{
		g_autofree char *value = sweep_values(document, cell);

		chart_name(chart, (double) i, value ? value : summary_get(cell, label));
	}
}

/* Another machine's figures get a chart of their own: only shapes compare. */
static void
draw_published(const json_t *document, const char *across, Charts *charts)
{
	const json_t *cells = json_object_get(document, "cells");
	const json_t *published = json_object_get(document, "published");
	g_autofree char *title = g_strjoin(", ", json_text_at(published, "heading"),
									   json_text_at(published, "unit"), NULL);
	g_autoptr(Chart) chart =
		chart_new(title, SCALE_FROM_ZERO, across, SCALE_LINEAR);
	json_t *cell;
	size_t i;

	name_cells(chart, document);
	chart_series(chart, NULL, STROKE_PUBLISHED, 1);
	json_array_foreach(cells, i, cell)
	{
		const json_t *figures = summary_get(cell, published);
		size_t count = json_array_size(figures);
		double low =
			count ? json_number_value(json_array_get(figures, 0)) : NAN;
		double high = json_number_value(json_array_get(figures, count - 1));

		chart_point(chart, (double) i, (low + high) / 2, low, high);
	}
	chart_draw(chart, charts);
}

static void
draw_sweep(const json_t *document, Charts *charts)
{
	const json_t *cells = json_object_get(document, "cells");
	const json_t *first = json_array_get(cells, 0);
	const char *column = json_text_at(
		json_array_get(json_object_get(document, "columns"), 0), "metric");
	const char *metric = column						  ? column
						 : summary_get(first, counts) ? "instructions"
													  : "tps";
	g_autoptr(json_t) swept = sweep_settings(document, first);
	const char *setting = json_object_iter_key(json_object_iter(swept));
	const char *across =
		setting ? setting : json_text_at(document, "cell_heading");
	g_autofree char *title = heading_of(document, metric);
	g_autoptr(Chart) chart =
		chart_new(title, SCALE_FROM_ZERO, across, SCALE_LINEAR);

	/* The rates of different workloads have nothing to say to each other. */
	if (!across)
		return;
	name_cells(chart, document);
	for (int side = 0; side < report_sides(first); side++)
	{
		chart_series(chart,
					 report_sides(first) == 1 ? NULL
					 : side == 0			  ? "A"
											  : "B",
					 STROKE_CURVE, side);
		for (size_t i = 0; i < json_array_size(cells); i++)
			if (!json_object_get(json_array_get(cells, i), "unlike_node"))
				add_metric(chart, (double) i,
						   report_side(json_array_get(cells, i), side), metric);
	}
	chart_draw(chart, charts);
	draw_published(document, across, charts);
}

void
result_charts_draw(const json_t *result, const json_t *document, Charts *charts)
{
	const json_t *cells = json_object_get(document, "cells");
	g_autoptr(json_t) groups = groups_of(document);

	if (json_object_size(groups) > 0)
		draw_over_clients(result, document, groups, charts);
	else if (json_array_size(cells) > 1)
		draw_sweep(document, charts);
}
