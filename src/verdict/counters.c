/*
 * counters.c
 *	  pg_dyno's counters, added up over the rounds of a stored cell.
 */
#include "verdict/counters.h"

#include <math.h>

#include "common/command.h"
#include "common/json.h"
#include "samples/tally.h"
#include "verdict/series.h"

#define TOP_LOCKS 8

/* A faster side spreads fixed costs, such as full-page images, more thinly. */
#define NOTABLE_CHANGE 0.05

static const char *const compared[] = {"buffer_requests",
									   "buffer_reads",
									   "wal_bytes",
									   "data_bytes",
									   "forced_wal_flushes",
									   "lwlock_waits",
									   "lwlock_wait_seconds",
									   "wal_insert_wait_seconds",
									   "procarray_wait_seconds"};

json_t *
counters_top_locks(const json_t *cell, int side)
{
	g_autoptr(json_t) tally = json_object();
	json_t *sample;
	json_t *lock;
	size_t i;
	size_t j;

	json_array_foreach(json_object_get(cell, "samples"), i, sample)
	{
		const json_t *counters =
			json_object_get(json_object_get(sample, "details"), "counters");

		json_array_foreach(json_object_get(counters, "lwlocks"), j, lock)
		{
			if (json_number_at(sample, "side") == side &&
				json_number_at(lock, "waits") > 0)
				tally_add_group(tally, lock, ARGV("lock", "mode"));
		}
	}
	return tally_top(tally, TOP_LOCKS);
}

static GArray *
per_transaction(const json_t *cell, int side, const char *metric)
{
	g_autoptr(GArray) transactions = series_of(cell, side, "transactions");
	GArray *series = series_of(cell, side, metric);

	g_array_set_size(series, MIN(series->len, transactions->len));
	for (guint i = 0; i < series->len; i++)
		g_array_index(series, double, i) /= series_values(transactions)[i];
	return series;
}

json_t *
counters_changes(const json_t *cell, double alpha)
{
	json_t *changes = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(compared); i++)
	{
		g_autoptr(GArray) a = per_transaction(cell, 0, compared[i]);
		g_autoptr(GArray) b = per_transaction(cell, 1, compared[i]);
		double before = stats_mean(series_values(a), a->len);
		double after = stats_mean(series_values(b), b->len);
		Estimate difference;
		json_t *change;

		if (a->len == 0 || a->len != b->len)
			continue;
		for (guint round = 0; round < a->len; round++)
			g_array_index(b, double, round) -= series_values(a)[round];
		difference = stats_fixed_interval(series_values(b), b->len,
										  alpha / G_N_ELEMENTS(compared));
		change = json_pack("{s:s, s:b}", "name", compared[i], "changed",
						   fmax(difference.low, -difference.high) >
							   NOTABLE_CHANGE * fmax(before, after));
		json_put_number(change, "a", before);
		json_put_number(change, "b", after);
		json_put_number(change, "difference", difference.value);
		json_put_number(change, "low", difference.low);
		json_put_number(change, "high", difference.high);
		json_array_append_new(changes, change);
	}
	return changes;
}
