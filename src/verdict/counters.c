/*
 * counters.c
 *	  pg_dyno's counters, added up over the rounds of a stored cell.
 */
#include "verdict/counters.h"

#include "common/command.h"
#include "common/json.h"
#include "samples/tally.h"

#define TOP_LOCKS 8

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
