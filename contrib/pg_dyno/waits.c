/*
 * waits.c
 *	  Timing and counting waits for LWLocks.
 *
 * A wait runs from finding the lock busy until the call returns, and may hold
 * several sleeps.  It is counted whole when it ends.  The waiter then usually
 * holds the lock, so whatever can be worked out beforehand is.
 *
 * All of this can run in a critical section.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "procstats.h"
#include "slots.h"
#include "storage/lwlock_hooks.h"
#include "support.h"
#include "trace.h"
#include "utils/guc.h"
#include "waits.h"

static bool count_acquisitions = false;

/* A process waits for one lock at a time. */
static Wait current;

static inline LockCounters *
counters_of(const LWLock *lock, LWLockMode mode)
{
	Counters *counters = my_counters();
	int tranche = Min(lock->tranche, NUM_TRANCHES - 1);

	if (unlikely(!counters->used[tranche]))
		counters_use_tranche(counters, tranche);
	return &counters->locks[tranche][mode];
}

static int
bucket_of(uint64 nanoseconds)
{
	uint64 microseconds = nanoseconds / 1000;

	if (microseconds == 0)
		return 0;
	return Min(pg_leftmost_one_pos64(microseconds) + 1, NUM_BUCKETS - 1);
}

static void
begin_wait(LWLock *lock, LWLockMode mode)
{
	current = (Wait){.lock = lock,
					 .mode = mode,
					 .partition = lock_partition(lock),
					 .start = dyno_now()};
	trace_begin_wait(&current);
}

static void
end_wait(bool dequeued)
{
	LockCounters *counted = counters_of(current.lock, current.mode);

	current.nanoseconds = dyno_now() - current.start;
	counted->sums.sleeps += current.sleeps;
	counted->sums.dequeues += dequeued;
	counted->sums.wait_nanoseconds += current.nanoseconds;
	counted->sums.histogram[bucket_of(current.nanoseconds)]++;
	counted->longest_nanoseconds =
		Max(counted->longest_nanoseconds, current.nanoseconds);

	if (current.partition >= 0)
		timed_add(&my_sums()->partitions[current.partition][current.mode],
				  current.nanoseconds);
	else if (current.lock == ProcArrayLock)
		procstats_count_wait(&current);
	trace_end_wait(&current);
	current.lock = NULL;
}

static void
on_lwlock_event(LWLock *lock, LWLockMode mode, LWLockEvent event)
{
	switch (event)
	{
		case LWLOCK_CONDITIONAL_FAILED:
			counters_of(lock, mode)->sums.conditional_failures++;
			break;
		case LWLOCK_QUEUED:
			if (current.lock == NULL)
				begin_wait(lock, mode);
			break;
		case LWLOCK_SLEEP:
			current.sleeps++;
			break;
		case LWLOCK_WAIT_OVER:
		case LWLOCK_DEQUEUED:
			Assert(current.lock == lock);
			end_wait(event == LWLOCK_DEQUEUED);
			break;
	}
}

static void
count_request(LWLock *lock, LWLockMode mode, bool conditional)
{
	LockSums *sums = &counters_of(lock, mode)->sums;

	if (conditional)
		sums->conditional_attempts++;
	else
		sums->acquisitions++;
}

static void
assign_count_acquisitions(bool newval, void *extra)
{
	LWLockSetRequestHook(newval ? count_request : NULL);
}

void
waits_init(void)
{
	DefineCustomBoolVariable(
		"dyno.count_acquisitions",
		"Counts every request for an LWLock, not only those that find it busy.",
		NULL, &count_acquisitions, false, PGC_SIGHUP, 0, NULL,
		assign_count_acquisitions, NULL);

	lwlock_event_hook = on_lwlock_event;
}
