/*
 * counters.c
 *	  Clearing and adding up sets of counters.
 */
#include "postgres.h"

#include "counters.h"

#ifndef PG_HAVE_8BYTE_SINGLE_COPY_ATOMICITY
#error "pg_dyno needs a platform where 8-byte loads and stores cannot tear"
#endif

void
counters_clear(Counters *counters)
{
	memset(counters, 0, offsetof(Counters, locks));
}

void
counters_use_tranche(Counters *counters, int tranche)
{
	memset(counters->locks[tranche], 0, sizeof(counters->locks[tranche]));
	pg_write_barrier(); /* pairs with counters_add() */
	counters->used[tranche] = true;
}

static void
add_words(void *to, const void *from, size_t bytes)
{
	for (size_t i = 0; i < bytes / sizeof(uint64); i++)
		((uint64 *) to)[i] += ((const volatile uint64 *) from)[i];
}

static void
keep_larger(uint64 *to, const volatile uint64 *from)
{
	uint64 value = *from;

	*to = Max(*to, value);
}

void
counters_add(Counters *to, const Counters *from)
{
	add_words(&to->sums, &from->sums, sizeof(Sums));
	keep_larger(&to->largest_group, &from->largest_group);

	for (int tranche = 0; tranche < NUM_TRANCHES; tranche++)
	{
		if (!from->used[tranche])
			continue;
		pg_read_barrier();
		if (!to->used[tranche])
			counters_use_tranche(to, tranche);

		for (int mode = 0; mode < NUM_MODES; mode++)
		{
			LockCounters *sum = &to->locks[tranche][mode];
			const LockCounters *part = &from->locks[tranche][mode];

			add_words(&sum->sums, &part->sums, sizeof(LockSums));
			keep_larger(&sum->longest_nanoseconds, &part->longest_nanoseconds);
		}
	}
}

Timed
counters_waits(const Counters *counters, int tranche, LWLockMode mode)
{
	const LockSums *sums = &counters->locks[tranche][mode].sums;
	Timed waits = {0};

	if (!counters->used[tranche])
		return waits;
	for (int bucket = 0; bucket < NUM_BUCKETS; bucket++)
		waits.count += sums->histogram[bucket];
	waits.nanoseconds = sums->wait_nanoseconds;
	return waits;
}
