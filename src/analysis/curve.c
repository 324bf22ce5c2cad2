/*
 * curve.c
 *	  Throughput over clients: a series of stored cells, or a published table.
 */
#include "analysis/curve.h"

#include <math.h>

#include "analysis/nodes.h"
#include "analysis/rounds.h"
#include "common/ini.h"
#include "common/json.h"
#include "store/records.h"

/* An efficiency that noise does not explain */
#define SUPERLINEAR 1.25

static const Point *
points_of(const GArray *curve)
{
	return (const Point *) (const void *) curve->data;
}

const char *
curve_metric(const json_t *result)
{
	const json_t *replay = json_object_get(result_get(result, plan), "replay");
	const char *rate = json_text_at(json_object_get(replay, "replay"), "rate");

	return rate ? rate : "tps";
}

GArray *
curve_measured(const json_t *result, const char *series)
{
	GArray *curve = g_array_new(FALSE, FALSE, sizeof(Point));
	json_t *cell;
	size_t i;

	json_array_foreach(result_get(result, cells), i, cell)
	{
		Point point = {cell_get(cell, clients),
					   rounds_mean(cell, 0, curve_metric(result))};

		if (series && streq(cell_get(cell, series), series) && point.rate > 0 &&
			!nodes_cell_is_apart(result, cell))
			g_array_append_val(curve, point);
	}
	return curve;
}

GArray *
curve_published(const json_t *replay, const char *name)
{
	g_autofree char *title = g_strconcat("curve ", name, NULL);
	g_auto(GStrv) clients = ini_list(json_object_get(replay, title), "clients");
	g_auto(GStrv) rates = ini_list(json_object_get(replay, title), "tps");
	GArray *curve = g_array_new(FALSE, FALSE, sizeof(Point));

	for (int i = 0; clients[i] && rates[i]; i++)
	{
		Point point = {g_ascii_strtod(clients[i], NULL),
					   g_ascii_strtod(rates[i], NULL)};

		g_array_append_val(curve, point);
	}
	return curve;
}

double
curve_speed_up(const GArray *curve, double clients)
{
	for (guint i = 0; i < curve->len; i++)
		if (points_of(curve)[i].clients == clients)
			return scaling_speed_up(points_of(curve), i);
	return NAN;
}

static void
describe_speed_up(const Point *points, size_t index, json_t *facts,
				  GString *text)
{
	double speed_up = scaling_speed_up(points, index);
	double efficiency = speed_up / points[index].clients;

	json_put_number(facts, "clients", points[index].clients);
	json_put_number(facts, "speed_up", speed_up);
	json_put_number(facts, "efficiency", efficiency);
	g_string_append_printf(
		text, " %.2fx at %.0f clients (efficiency %.0f%%%s);", speed_up,
		points[index].clients, 100 * efficiency,
		efficiency > SUPERLINEAR
			? ", as a lone client waits for idle CPUs to wake"
			: "");
}

static void
describe_peak(const Point *points, size_t count, json_t *facts, GString *text)
{
	Peak peak = scaling_peak(points, count);

	json_put_number(facts, "peak_from", points[peak.first].clients);
	json_put_number(facts, "peak_to", points[peak.last].clients);
	g_string_append_printf(text, " highest at %.0f",
						   points[peak.first].clients);
	if (peak.last > peak.first)
		g_string_append_printf(text, "-%.0f", points[peak.last].clients);
	if (peak.last + 1 < count)
		g_string_append_printf(text, ", and %.0f%% of that at %.0f",
							   100 * points[count - 1].rate /
								   points[peak.highest].rate,
							   points[count - 1].clients);
	g_string_append_c(text, '.');
}

/* Prefers the points that have a CPU each. */
static void
describe_law(const Point *points, size_t count, size_t within, json_t *facts,
			 GString *text)
{
	Law law;
	bool is_scaling = scaling_fit(points, within, &law);

	if (!is_scaling && !scaling_fit(points, count, &law))
		return;
	json_object_set_new(facts, "fit",
						json_pack("{s:f, s:f, s:f, s:f, s:b}", "single",
								  law.single, "contention", law.contention,
								  "coherency", law.coherency, "misfit",
								  law.misfit, "within_cpus", is_scaling));
	g_string_append_printf(
		text, " Fit%s: contention %.2g, coherency %.2g, off by %.0f%%.",
		is_scaling ? "" : ", of queuing for CPUs and not of scaling",
		law.contention, law.coherency, 100 * law.misfit);
}

void
curve_describe(const GArray *curve, double cpus, json_t *facts, GString *text)
{
	const Point *points = points_of(curve);
	size_t within = 0;

	while (within < curve->len && !(points[within].clients > cpus))
		within++;
	if (within > 1 && points[0].clients == 1)
		describe_speed_up(points, within - 1, facts, text);
	describe_peak(points, curve->len, facts, text);
	describe_law(points, curve->len, within, facts, text);
}
