/*
 * cell_charts.c
 *	  The charts of what went on within one cell.
 */
#include <math.h>

#include "analysis/counters.h"
#include "analysis/rounds.h"
#include "common/json.h"
#include "report/cell_charts.h"
#include "report/parts.h"
#include "store/records.h"
#include "workload/metric_table.h"

/* Along a chart; each then has the lowest and highest of several seconds. */
#define MOST_POINTS 300
#define FEWEST_SECONDS 3

#define HISTOGRAM_LOCKS 3

/* Fewer have no shape. */
#define FEWEST_WAITS 20

static void
draw_rounds(const json_t *cell, Charts *charts)
{
	g_autoptr(GArray) a = rounds_of(cell, 0, METRIC(tps));
	g_autoptr(GArray) b = rounds_of(cell, 1, METRIC(tps));
	g_autoptr(Chart) chart =
		chart_new("Speed of B relative to A", SCALE_LOG, "round", SCALE_WHOLE);

	chart_series(chart, NULL, STROKE_POINTS, 0);
	for (guint i = 0; i < MIN(a->len, b->len); i++)
		chart_point(chart, i + 1, rounds_values(b)[i] / rounds_values(a)[i],
					NAN, NAN);
	chart_rule(chart, 1);
	chart_draw(chart, charts);
}

/* A side's seconds, round after round */
typedef struct Timeline
{
	json_t *seconds;
	json_t *checkpoints; /* with their start and end on that line */
	size_t longest;
} Timeline;

static void
timeline_clear(Timeline *timeline)
{
	json_decref(timeline->seconds);
	json_decref(timeline->checkpoints);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timeline, timeline_clear)

static void
add_round(Timeline *timeline, const json_t *details)
{
	json_t *seconds = json_object_get(details, "timeline");
	double origin = (double) json_array_size(timeline->seconds);
	json_t *event;
	size_t i;

	/* One with no end was still under way as the round ended. */
	json_array_foreach(json_object_get(details, "events"), i, event)
	{
		if (streq(json_text_at(event, "event"), "checkpoint"))
			json_array_append_new(
				timeline->checkpoints,
				json_pack("{s:f, s:f}", "start",
						  origin + fmax(json_number_at(event, "start"), 0),
						  "end",
						  origin + fmin(json_number_at(event, "end"),
										(double) json_array_size(seconds))));
	}
	json_array_extend(timeline->seconds, seconds);
	timeline->longest = MAX(timeline->longest, json_array_size(seconds));
}

static Timeline
timeline_of(const json_t *cell, int side)
{
	Timeline timeline = {json_array(), json_array(), 0};
	json_t *sample;
	size_t i;

	json_array_foreach(cell_get(cell, samples), i, sample)
	{
		if (sample_get(sample, side) == side)
			add_round(&timeline, sample_get(sample, details));
	}
	return timeline;
}

/* With "worst", it draws the highest of each point's seconds, and no band. */
static void
add_line(Chart *chart, const Timeline *timeline, const char *field, bool worst)
{
	size_t count = json_array_size(timeline->seconds);
	size_t step = (count + MOST_POINTS - 1) / MOST_POINTS;

	for (size_t first = 0; first < count; first += step)
	{
		size_t end = MIN(first + step, count);
		double sum = 0;
		double known = 0;
		double low = NAN;
		double high = NAN;

		for (size_t i = first; i < end; i++)
		{
			double value =
				json_number_at(json_array_get(timeline->seconds, i), field);

			sum += isnan(value) ? 0 : value;
			known += !isnan(value);
			low = fmin(low, value);
			high = fmax(high, value);
		}
		chart_point(chart, (double) (first + end) / 2,
					worst ? high : sum / known, worst || step == 1 ? NAN : low,
					high);
	}
}

static void
draw_timeline(Chart *chart, const Timeline *timeline, Charts *charts)
{
	json_t *checkpoint;
	size_t i;

	json_array_foreach(timeline->checkpoints, i, checkpoint)
		chart_shade(chart, json_number_at(checkpoint, "start"),
					json_number_at(checkpoint, "end"), "checkpoint");
	chart_draw(chart, charts);
}

static void
draw_over_time(const json_t *cell, const json_t *summary, int side,
			   Charts *charts)
{
	g_auto(Timeline) timeline = timeline_of(cell, side);
	const char *across = timeline.longest < json_array_size(timeline.seconds)
							 ? "seconds, round after round"
							 : "seconds";
	g_autofree char *rate_title =
		report_side_title("Transactions per second", summary, side);
	g_autofree char *latency_title =
		report_side_title("Latency, ms", summary, side);
	g_autoptr(Chart) rate =
		chart_new(rate_title, SCALE_FROM_ZERO, across, SCALE_FROM_ZERO);
	g_autoptr(Chart) latency =
		chart_new(latency_title, SCALE_LOG, across, SCALE_FROM_ZERO);

	if (timeline.longest < FEWEST_SECONDS)
		return;
	chart_series(rate,
				 json_array_size(timeline.seconds) > MOST_POINTS
					 ? "mean, in a band from the worst second to the best"
					 : NULL,
				 STROKE_LINE, 0);
	add_line(rate, &timeline, "tps", false);
	draw_timeline(rate, &timeline, charts);

	chart_series(latency, "worst (upper)", STROKE_LINE, 1);
	add_line(latency, &timeline, "max_ms", true);
	chart_series(latency, "mean", STROKE_LINE, 0);
	add_line(latency, &timeline, "mean_ms", false);
	draw_timeline(latency, &timeline, charts);
}

static void
draw_histograms(const json_t *cell, const json_t *summary, int side,
				Charts *charts)
{
	static const char *const decades[] = {"1 us",  "10 us",	 "100 us", "1 ms",
										  "10 ms", "100 ms", "1 s",	   "10 s"};
	g_autofree char *title =
		report_side_title("Number of lock waits", summary, side);
	g_autoptr(Chart) chart = chart_new(
		title, SCALE_FROM_ZERO, "length of the wait (log scale)", SCALE_LINEAR);
	g_autoptr(json_t) seen = json_object();
	int longest = 0;
	json_t *row;
	size_t i;

	json_array_foreach(side_get(report_side(summary, side), locks), i, row)
	{
		const char *lock = json_text_at(row, "lock");
		double counts[WAIT_BUCKETS + 1] = {0};
		int last = WAIT_BUCKETS - 1;

		if (!lock || json_object_get(seen, lock) ||
			json_number_at(row, "waits") < FEWEST_WAITS ||
			json_object_size(seen) == HISTOGRAM_LOCKS)
			continue;
		chart_series(chart, lock, STROKE_CURVE, charts_colour(charts, lock));
		json_object_set(seen, lock, json_true());
		counters_histogram(cell, side, lock, counts);
		while (last > 0 && counts[last] == 0)
			last--;
		for (int bucket = 0; bucket <= last + 1; bucket++)
			chart_point(chart, bucket - 0.5, counts[bucket], NAN, NAN);
		longest = MAX(longest, last + 1);
	}
	for (i = 0;
		 i < G_N_ELEMENTS(decades) && (double) i * log2(10) <= longest + 1; i++)
		chart_name(chart, (double) i * log2(10), decades[i]);
	chart_draw(chart, charts);
}

void
cell_charts_draw(const json_t *cell, const json_t *summary, Charts *charts)
{
	draw_rounds(cell, charts);
	for (int side = 0; side < report_sides(summary); side++)
		draw_over_time(cell, summary, side, charts);
	for (int side = 0; side < report_sides(summary); side++)
		draw_histograms(cell, summary, side, charts);
}
