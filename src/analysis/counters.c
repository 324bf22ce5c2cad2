/*
 * counters.c
 *	  pg_dyno's counters, added up over the rounds of a stored cell.
 */
#include "analysis/counters.h"

#include "analysis/rounds.h"
#include "collect/wait_totals.h"
#include "common/json.h"
#include "store/records.h"

#define TOP_LOCKS 8

static const char *const compared[] = {"buffer_requests",
									   "buffer_reads",
									   "wal_bytes",
									   "data_bytes",
									   "forced_wal_flushes",
									   "lwlock_waits",
									   "lwlock_wait_seconds",
									   "wal_insert_wait_seconds",
									   "procarray_wait_seconds"};

static const json_t *
counters_of(const json_t *sample)
{
	return json_object_get(sample_get(sample, details), "counters");
}

json_t *
counters_top_locks(const json_t *cell, int side)
{
	g_autoptr(json_t) tally = json_object();
	json_t *sample;
	json_t *lock;
	size_t i;
	size_t j;

	json_array_foreach(cell_get(cell, samples), i, sample)
		json_array_foreach(json_object_get(counters_of(sample), "lwlocks"), j,
						   lock)
		{
			if (sample_get(sample, side) == side &&
				json_number_at(lock, "waits") > 0)
				wait_totals_add_group(tally, lock, ARGV("lock", "mode"));
		}
	return wait_totals_top(tally, TOP_LOCKS);
}

static void
add_wait(json_t *locks, const char *lock, double milliseconds)
{
	if (lock && milliseconds > 0)
		json_add_number(locks, lock, milliseconds / 1000);
}

json_t *
counters_lock_seconds(const json_t *sample)
{
	const json_t *counters = counters_of(sample);
	json_t *locks = json_object_get(counters, "lwlocks") ? json_object() : NULL;
	json_t *row;
	size_t i;

	json_array_foreach(json_object_get(counters, "lwlocks"), i, row)
		add_wait(locks, json_text_at(row, "lock"),
				 json_number_at(row, "wait_time"));

	/* They wait for a leader, who waits for the lock. */
	json_array_foreach(json_object_get(counters, "procarray"), i, row)
		add_wait(locks, "ProcArray", json_number_at(row, "follower_wait_time"));
	return locks;
}

void
counters_histogram(const json_t *cell, int side, const char *lock,
				   double counts[WAIT_BUCKETS])
{
	json_t *sample;
	json_t *row;
	size_t i;
	size_t j;

	json_array_foreach(cell_get(cell, samples), i, sample)
		json_array_foreach(json_object_get(counters_of(sample), "lwlocks"), j,
						   row)
		{
			if (sample_get(sample, side) != side ||
				!streq(json_text_at(row, "lock"), lock))
				continue;
			for (int bucket = 0; bucket < WAIT_BUCKETS; bucket++)
				counts[bucket] += json_number_value(
					json_array_get(json_object_get(row, "histogram"), bucket));
		}
}

bool
counters_are_alike(const json_t *cell)
{
	const json_t *sides = cell_get(cell, sides);
	const json_t *a = side_get(json_array_get(sides, 0), missing_hooks);
	const json_t *b = side_get(json_array_get(sides, 1), missing_hooks);

	return a == b || json_equal(a, b);
}

json_t *
counters_changes(const json_t *cell, double alpha)
{
	json_t *changes = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(compared); i++)
	{
		json_t *change;

		if (g_str_has_prefix(compared[i], "lwlock_") &&
			!counters_are_alike(cell))
			continue;
		change = rounds_difference_per(cell, compared[i], "transactions",
									   alpha / G_N_ELEMENTS(compared));
		if (!change)
			continue;
		json_put_text(change, "name", compared[i]);
		json_object_set_new(
			change, "changed",
			json_boolean(rounds_differ(change, NOTABLE_CHANGE)));
		json_array_append_new(changes, change);
	}
	return changes;
}
