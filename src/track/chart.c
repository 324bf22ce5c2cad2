/*
 * chart.c
 *	  The charts of a track's series.
 */
#include "track/chart.h"

#include <math.h>

#include "analysis/records.h"
#include "track/changes.h"
#include "track/report.h"

#define MOST_ON_ONE_PAGE 12

enum
{
	COLOUR_SERIES,
	COLOUR_WORSE,
	COLOUR_BETTER,
};

static double
value_at(const json_t *columns, const char *key, size_t i)
{
	const json_t *value = json_array_get(json_object_get(columns, key), i);

	return json_is_number(value) ? json_number_value(value) : NAN;
}

static size_t
length_of(const json_t *columns)
{
	return json_array_size(json_object_get(columns, "position"));
}

static bool
starts_stretch(const json_t *columns, size_t i)
{
	return i == 0 || value_at(columns, "stretch", i) !=
						 value_at(columns, "stretch", i - 1);
}

static Chart *
new_chart(const json_t *document, const json_t *series, const char *what)
{
	const json_t *stretches = json_object_get(document, "stretches");
	g_autofree char *title =
		g_strdup_printf("%s: %s", json_text_at(series, "name"), what);
	Chart *chart =
		chart_new(title, SCALE_LINEAR, "commits after the start", SCALE_WHOLE);

	for (size_t i = 1; i < json_array_size(stretches); i++)
	{
		double base = json_number_at(json_array_get(stretches, i), "position");

		chart_shade(chart, base, base, "new stretch");
	}
	return chart;
}

/* "levels" has the height of the curve at each position. */
static void
mark_steps(Chart *chart, const json_t *changes, bool are_counted,
		   const double *levels)
{
	for (int colour = COLOUR_WORSE; colour <= COLOUR_BETTER; colour++)
	{
		const char *verdict = colour == COLOUR_WORSE ? "slower" : "faster";
		json_t *change;
		size_t i;

		chart_series(chart,
					 !are_counted			  ? verdict
					 : colour == COLOUR_WORSE ? "step up"
											  : "step down",
					 STROKE_POINTS, colour);
		json_array_foreach(changes, i, change)
		{
			double position = change_get(change, position);

			if (streq(verdict_get(change, verdict), verdict) &&
				(are_counted ? change_is_counted(change)
							 : change_get(change, confirmed)))
				chart_point(chart, position, levels[(int) position], NAN, NAN);
		}
	}
}

/* A stretch goes on from the level at which the one before it ended. */
static void
draw_counts(const json_t *document, const json_t *series, const json_t *changes,
			double *levels, Charts *charts)
{
	const json_t *counts = json_object_get(series, "counts");
	g_autoptr(Chart) chart = new_chart(
		document, series, "instructions, in % more than at the start");
	double level = 1;

	chart_series(chart, "counted", STROKE_LINE, COLOUR_SERIES);
	for (size_t i = 0; i < length_of(counts); i++)
	{
		double position = value_at(counts, "position", i);

		if (starts_stretch(counts, i))
			chart_point(chart, position, NAN, NAN, NAN);
		else
			level *= value_at(counts, "instructions", i) /
					 value_at(counts, "instructions", i - 1);
		chart_point(chart, position, levels[(int) position] = 100 * (level - 1),
					NAN, NAN);
	}
	mark_steps(chart, changes, true, levels);

	/* Noise alone must not fill the chart. */
	if (length_of(counts) > 0)
		chart_include(chart, -100 * json_number_at(series, "threshold"),
					  100 * json_number_at(series, "threshold"));
	chart_draw(chart, charts);
}

/* A step between two timed commits is marked at the level of the later. */
static void
draw_times(const json_t *document, const json_t *series, const json_t *changes,
		   double *levels, Charts *charts)
{
	const json_t *times = json_object_get(series, "times");
	g_autoptr(Chart) chart =
		new_chart(document, series, "speed, relative to the stretch's base");
	int filled = 0;

	if (length_of(times) == 0)
		return;
	chart_series(chart, "timed", STROKE_CURVE, COLOUR_SERIES);
	for (size_t i = 0; i < length_of(times); i++)
	{
		double position = value_at(times, "position", i);

		if (starts_stretch(times, i))
		{
			const json_t *stretch =
				json_array_get(json_object_get(document, "stretches"),
							   (size_t) value_at(times, "stretch", i));

			chart_point(chart, position, NAN, NAN, NAN);
			chart_point(chart, json_number_at(stretch, "position"), 1, NAN,
						NAN);
		}
		chart_point(chart, position, value_at(times, "speed_ratio", i),
					value_at(times, "low", i), value_at(times, "high", i));
		for (; filled <= position; filled++)
			levels[filled] = value_at(times, "speed_ratio", i);
	}
	mark_steps(chart, changes, false, levels);
	chart_rule(chart, 1);
	chart_draw(chart, charts);
}

void
track_draw_series(const json_t *document, const json_t *series,
				  const json_t *changes, Charts *charts)
{
	size_t commits = json_array_size(json_object_get(document, "history"));
	g_autofree double *levels = g_new(double, commits);

	for (int is_timed = 0; is_timed < 2; is_timed++)
	{
		for (size_t i = 0; i < commits; i++)
			levels[i] = NAN;
		(is_timed ? draw_times : draw_counts)(document, series, changes, levels,
											  charts);
	}
}

void
track_draw(const json_t *result, const json_t *document, Charts *charts)
{
	const json_t *all = json_object_get(document, "series");
	g_autoptr(json_t) changes =
		track_group(json_object_get(document, "changes"), "workload");
	g_autoptr(json_t) creep =
		track_group(json_object_get(document, "creep"), "workload");
	int drawn = 0;
	json_t *series;
	size_t i;

	json_array_foreach(all, i, series)
	{
		const char *name = json_text_at(series, "name");

		if ((json_array_size(all) <= MOST_ON_ONE_PAGE ||
			 json_object_get(changes, name) || json_object_get(creep, name)) &&
			drawn++ < MOST_ON_ONE_PAGE)
			track_draw_series(document, series, json_object_get(changes, name),
							  charts);
	}
}
