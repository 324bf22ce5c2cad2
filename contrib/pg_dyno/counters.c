/*
 * counters.c
 *	  Clearing and adding up sets of counters.
 */
#include "postgres.h"

#include "common/hashfn.h"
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

HoldCounters *
counters_of_site(Counters *counters, HoldSite site)
{
	uint32 hash = murmurhash32((uint32) (uintptr_t) site.caller + site.tranche);

	if (!counters->holds_used)
	{
		memset(counters->holds, 0, sizeof(counters->holds));
		pg_write_barrier(); /* these two pair with add_holds() */
		counters->holds_used = true;
	}
	for (uint32 probe = 0; site.caller && probe < NUM_HOLD_SITES; probe++)
	{
		HoldCounters *entry = &counters->holds[(hash + probe) % NUM_HOLD_SITES];

		if (entry->site.caller == NULL)
		{
			entry->site.tranche = site.tranche;
			entry->site.mode = site.mode;
			pg_write_barrier();
			entry->site.caller = site.caller;
		}
		if (entry->site.caller == site.caller &&
			entry->site.tranche == site.tranche &&
			entry->site.mode == site.mode)
			return entry;
	}
	return &counters->holds[NUM_HOLD_SITES];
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

static void
add_holds(Counters *to, const Counters *from)
{
	if (!from->holds_used)
		return;
	pg_read_barrier();
	for (int i = 0; i <= NUM_HOLD_SITES; i++)
	{
		const HoldCounters *part = &from->holds[i];
		HoldCounters *sum;

		if (part->site.caller == NULL && i < NUM_HOLD_SITES)
			continue;
		pg_read_barrier();
		sum = counters_of_site(to, part->site);
		add_words(&sum->holds, &part->holds, sizeof(Timed));
		keep_larger(&sum->longest_nanoseconds, &part->longest_nanoseconds);
	}
}

void
counters_add(Counters *to, const Counters *from)
{
	add_words(&to->sums, &from->sums, sizeof(Sums));
	keep_larger(&to->largest_group, &from->largest_group);
	add_holds(to, from);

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
