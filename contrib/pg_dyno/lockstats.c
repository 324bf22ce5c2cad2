/*
 * lockstats.c
 *	  The views pg_dyno_lwlocks and pg_dyno_lwlock_partitions.
 */
#include "postgres.h"

#include <math.h>

#include "slots.h"
#include "support.h"
#include "utils/builtins.h"

/* Takes the waits in a bucket as spread evenly, up to the longest at most. */
static uint64
percentile(const LockCounters *counted, uint64 waits, double fraction)
{
	double rank = fraction * (double) waits;
	double longest = (double) counted->longest_nanoseconds;

	for (int bucket = 0; bucket < NUM_BUCKETS; bucket++)
	{
		double count = (double) counted->sums.histogram[bucket];
		double low = bucket == 0 ? 0 : ldexp(1000, bucket - 1);
		double high = bucket == NUM_BUCKETS - 1
						  ? longest
						  : Min(ldexp(1000, bucket), longest);

		if (count > 0 && rank <= count)
			return (uint64) (low + Max(high - low, 0) * rank / count);
		rank -= count;
	}
	return counted->longest_nanoseconds;
}

static Datum
histogram_array(const LockSums *sums)
{
	Datum counts[NUM_BUCKETS];

	for (int bucket = 0; bucket < NUM_BUCKETS; bucket++)
		counts[bucket] = UInt64GetDatum(sums->histogram[bucket]);
	return dyno_int8_array(counts, NUM_BUCKETS);
}

static void
put_lock(const SlotRows *rows, const Counters *counters, int tranche,
		 LWLockMode mode)
{
	const LockCounters *counted = &counters->locks[tranche][mode];
	const LockSums *sums = &counted->sums;
	uint64 waits = counters_waits(counters, tranche, mode).count;
	uint64 requests = sums->acquisitions + sums->conditional_attempts;
	Datum values[] = {
		CStringGetTextDatum(tranche < NUM_TRANCHES - 1 ? tranche_name(tranche)
													   : "other_tranches"),
		CStringGetTextDatum(mode_name(mode)),
		UInt64GetDatum(sums->acquisitions),
		UInt64GetDatum(sums->conditional_attempts),
		UInt64GetDatum(sums->conditional_failures),
		UInt64GetDatum(waits),
		UInt64GetDatum(sums->sleeps),
		UInt64GetDatum(sums->dequeues),
		MillisecondsGetDatum(sums->wait_nanoseconds),
		MillisecondsGetDatum(counted->longest_nanoseconds),
		MillisecondsGetDatum(percentile(counted, waits, 0.5)),
		MillisecondsGetDatum(percentile(counted, waits, 0.9)),
		MillisecondsGetDatum(percentile(counted, waits, 0.99)),
		histogram_array(sums),
	};

	/* With no request counted, the switch for that must have been off. */
	bool nulls[lengthof(values)] = {
		[2] = requests == 0, [3] = requests == 0, [9] = waits == 0,
		[10] = waits == 0,	 [11] = waits == 0,	  [12] = waits == 0};

	if (waits + requests + sums->conditional_failures > 0)
		slots_put_row(rows, values, nulls, lengthof(values));
}

static void
put_locks(const SlotRows *rows, const Counters *counters)
{
	for (int tranche = 0; tranche < NUM_TRANCHES; tranche++)
		for (int mode = 0; counters->used[tranche] && mode < NUM_MODES; mode++)
			put_lock(rows, counters, tranche, mode);
}

PG_FUNCTION_INFO_V1(pg_dyno_lwlocks);

Datum
pg_dyno_lwlocks(PG_FUNCTION_ARGS)
{
	hooks_require_waits();
	return slots_view(fcinfo, put_locks);
}

static void
put_partition(const SlotRows *rows, int partition, LWLockMode mode, Timed waits)
{
	Datum values[] = {
		CStringGetTextDatum(tranche_name(partition_tranche(partition))),
		Int32GetDatum(partition_instance(partition)),
		CStringGetTextDatum(mode_name(mode)),
		UInt64GetDatum(waits.count),
		MillisecondsGetDatum(waits.nanoseconds),
	};
	bool nulls[lengthof(values)] = {0};

	slots_put_row(rows, values, nulls, lengthof(values));
}

static void
put_partitions(const SlotRows *rows, const Counters *counters)
{
	for (int partition = 0; partition < NUM_PARTITIONS; partition++)
		for (int mode = 0; mode < NUM_MODES; mode++)
			if (counters->sums.partitions[partition][mode].count > 0)
				put_partition(rows, partition, mode,
							  counters->sums.partitions[partition][mode]);
}

PG_FUNCTION_INFO_V1(pg_dyno_lwlock_partitions);

Datum
pg_dyno_lwlock_partitions(PG_FUNCTION_ARGS)
{
	hook_require(HOOK_PROC_START);
	hook_require(HOOK_LWLOCK_WAIT);
	hook_check(HOOK_WAL_EVENT, "The instances of WALInsert are left out.");
	return slots_view(fcinfo, put_partitions);
}
