/*
 * stalls.c
 *	  The seconds in which a cell nearly stopped, and what else went on then.
 */
#include "analysis/stalls.h"

#include <math.h>
#include <stdlib.h>

#include "common/json.h"
#include "store/records.h"

/* Of the round's median second */
#define STALL_SHARE 0.5

static int
compare_doubles(const void *a, const void *b)
{
	return (*(const double *) a > *(const double *) b) -
		   (*(const double *) a < *(const double *) b);
}

/* An empty second is a stall even if most of them are. */
static double
stall_threshold(const json_t *timeline)
{
	size_t count = json_array_size(timeline);
	g_autofree double *rates = g_new0(double, count + 1);

	for (size_t i = 0; i < count; i++)
		rates[i] = json_number_at(json_array_get(timeline, i), "tps");
	qsort(rates, count, sizeof(double), compare_doubles);
	return MAX(STALL_SHARE * rates[count / 2], 1);
}

/* An event with no end was still under way when the round ended. */
static bool
is_during(const json_t *details, const char *kind, size_t start, size_t end)
{
	json_t *event;
	size_t i;

	json_array_foreach(json_object_get(details, "events"), i, event)
	{
		if (streq(json_text_at(event, "event"), kind) &&
			json_number_at(event, "start") < (double) end &&
			!(json_number_at(event, "end") < (double) start))
			return true;
	}
	return false;
}

/* A wait is counted as it ends, which may be in the second after the stall. */
static void
add_top_lock(json_t *stall, const json_t *timeline, size_t start, size_t end)
{
	g_autoptr(json_t) totals = json_object();
	const char *top = NULL;
	const char *lock;
	json_t *time;

	for (size_t i = start; i <= end; i++)
		json_object_foreach(
			json_object_get(json_array_get(timeline, i), "lock_waits"), lock,
			time)
		{
			json_add_number(totals, lock, json_number_value(time));
			if (!top ||
				json_number_at(totals, lock) > json_number_at(totals, top))
				top = lock;
		}
	json_put_text(stall, "top_lock", top);
	json_put_number(stall, "top_lock_wait_time",
					top ? json_number_at(totals, top) : NAN);
}

static void
add_stalls(json_t *stalls, const json_t *sample)
{
	const json_t *details = sample_get(sample, details);
	const json_t *timeline = json_object_get(details, "timeline");
	double threshold = stall_threshold(timeline);

	for (size_t start = 0, end; start < json_array_size(timeline);
		 start = end + 1)
	{
		double transactions = 0;
		json_t *stall;

		for (end = start;
			 json_number_at(json_array_get(timeline, end), "tps") < threshold;
			 end++)
			transactions +=
				json_number_at(json_array_get(timeline, end), "tps");
		if (end == start)
			continue;
		stall = json_pack("{s:O?, s:i, s:i, s:f, s:b, s:b}", "round",
						  json_object_get(sample, "round"), "start",
						  (int) start, "seconds", (int) (end - start), "tps",
						  transactions / (double) (end - start), "checkpoint",
						  is_during(details, "checkpoint", start, end),
						  "vacuum", is_during(details, "vacuum", start, end));
		add_top_lock(stall, timeline, start, end);
		json_array_append_new(stalls, stall);
	}
}

void
stalls_summarise(const json_t *cell, json_t *summary)
{
	g_autoptr(json_t) timelines = json_array();
	g_autoptr(json_t) stalls = json_array();
	json_t *sample;
	size_t i;

	json_array_foreach(cell_get(cell, samples), i, sample)
	{
		const json_t *details = sample_get(sample, details);

		if (json_array_size(json_object_get(details, "timeline")) == 0)
			continue;
		json_array_append_new(
			timelines, json_pack("{s:O?, s:O, s:O?}", "round",
								 json_object_get(sample, "round"), "seconds",
								 json_object_get(details, "timeline"), "events",
								 json_object_get(details, "events")));
		add_stalls(stalls, sample);
	}
	json_object_set(summary, "timelines", timelines);
	json_object_set(summary, "stalls", stalls);
}

/* Seconds; a stall during a checkpoint means little if one always runs. */
typedef struct Count
{
	double all;
	double checkpoint;
	double vacuum;
} Count;

static void
count_second(Count *count, const json_t *details, size_t second)
{
	count->all++;
	count->checkpoint += is_during(details, "checkpoint", second, second + 1);
	count->vacuum += is_during(details, "vacuum", second, second + 1);
}

char *
stalls_describe(const json_t *cells, json_t *finding)
{
	Count every = {0};
	Count stalled = {0};
	json_t *sample;
	size_t i;

	for (size_t c = 0; c < json_array_size(cells); c++)
		json_array_foreach(json_object_get(json_array_get(cells, c), "samples"),
						   i, sample)
		{
			const json_t *details = sample_get(sample, details);
			const json_t *timeline = json_object_get(details, "timeline");
			double threshold = stall_threshold(timeline);

			for (size_t s = 0; s < json_array_size(timeline); s++)
			{
				count_second(&every, details, s);
				if (json_number_at(json_array_get(timeline, s), "tps") <
					threshold)
					count_second(&stalled, details, s);
			}
		}
	if (every.all == 0)
		return NULL;

	json_put_number(finding, "seconds", every.all);
	json_put_number(finding, "stalled_seconds", stalled.all);
	if (stalled.all == 0)
		return g_strdup_printf(
			"In none of the %.0f seconds measured did TPS fall below half of "
			"the round's median. A checkpoint was running in %.0f of those "
			"seconds, and a vacuum in %.0f.",
			every.all, every.checkpoint, every.vacuum);
	return g_strdup_printf(
		"In %.0f of the %.0f seconds measured, TPS fell below half of the "
		"round's median. A checkpoint was running in %.0f%% of these slow "
		"seconds, against %.0f%% of all seconds. A vacuum was running in "
		"%.0f%% of them, against %.0f%% of all.",
		stalled.all, every.all, 100 * stalled.checkpoint / stalled.all,
		100 * every.checkpoint / every.all, 100 * stalled.vacuum / stalled.all,
		100 * every.vacuum / every.all);
}
