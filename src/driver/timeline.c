/*
 * timeline.c
 *	  What happened in each second of a run.
 */
#include "driver/timeline.h"

#include <math.h>

#include "common/json.h"

GArray *
timeline_new(void)
{
	return g_array_new(FALSE, TRUE, sizeof(Second));
}

static void
add_second(GArray *timeline, guint index, Second more)
{
	Second *second;

	if (index >= timeline->len)
		g_array_set_size(timeline, index + 1);
	second = &g_array_index(timeline, Second, index);
	second->count += more.count;
	second->total += more.total;
	second->longest = MAX(second->longest, more.longest);
}

void
timeline_add(GArray *timeline, double time, double latency)
{
	add_second(timeline, (guint) time, (Second){1, latency, latency});
}

void
timeline_merge(GArray *into, const GArray *from)
{
	for (guint i = 0; i < from->len; i++)
		add_second(into, i, g_array_index(from, Second, i));
}

json_t *
timeline_report(const GArray *timeline, double seconds)
{
	json_t *rows = json_array();

	for (guint i = 0; i < (guint) seconds; i++)
	{
		Second second = i < timeline->len ? g_array_index(timeline, Second, i)
										  : (Second){0};
		json_t *row = json_object();

		json_put_number(row, "tps", (double) second.count);
		json_put_number(row, "mean_ms",
						1000 * second.total / (double) second.count);
		json_put_number(row, "max_ms",
						second.count ? 1000 * second.longest : NAN);
		json_array_append_new(rows, row);
	}
	return rows;
}
