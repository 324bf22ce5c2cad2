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

#include "holds.h"
#include "port/pg_bitutils.h"
#include "procstats.h"
#include "slots.h"
#include "support.h"
#include "trace.h"
#include "waits.h"

#ifdef LWLOCK_WAIT_HOOKS_H

/* A process waits for one lock at a time. */
static Wait current;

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
	LockCounters *counted = my_lock_counters(current.lock, current.mode);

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
	holds_settle(current.lock, dequeued || current.mode != LW_WAIT_UNTIL_FREE);
	current.lock = NULL;
}

static void
on_lwlock_event(LWLock *lock, LWLockMode mode, LWLockEvent event)
{
	switch (event)
	{
		case LWLOCK_CONDITIONAL_FAILED:
			my_lock_counters(lock, mode)->sums.conditional_failures++;
			holds_settle(lock, false);
			break;
		case LWLOCK_QUEUED:
			if (current.lock != lock)
				begin_wait(lock, mode);
			break;
		case LWLOCK_SLEEP:
			current.sleeps++;
			break;
		case LWLOCK_WAIT_OVER:
		case LWLOCK_DEQUEUED:
			if (current.lock == lock)
				end_wait(event == LWLOCK_DEQUEUED);
			break;
	}
}

#endif

void
waits_init(void)
{
#ifdef LWLOCK_WAIT_HOOKS_H
	lwlock_event_hook = on_lwlock_event;
	hook_note(HOOK_LWLOCK_WAIT);
#endif
}
