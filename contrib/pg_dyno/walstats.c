/*
 * walstats.c
 *	  Contention in WAL insertion, and the view pg_dyno_wal_insert.
 *
 * Most of the view is LWLock waits under a better name.  The mode tells their
 * causes apart: inserters take an insertion lock, while flushers wait for it
 * to come free, and only XLogFlush() waits in that way for WALWriteLock.
 */
#include "postgres.h"

#include "slots.h"
#include "support.h"
#include "utils/builtins.h"
#include "walstats.h"

/* 0 if that is not known, or is more than we have room for */
static int insert_locks;

#ifdef WAL_EVENT_HOOKS_H

static void
on_insert(int lockno)
{
	my_sums()->wal.insertions[lockno]++;
}

static void
on_xlog_event(XLogEvent event)
{
	static uint64 full_since;

	if (event == XLOG_BUFFERS_FULL_START)
		full_since = dyno_now();
	else if (event == XLOG_BUFFERS_FULL_WROTE)
		my_sums()->wal.buffers_full_writes++;
	else
		timed_add(&my_sums()->wal.buffers_full, dyno_now() - full_since);
}

#endif

#ifdef WAL_SPINLOCK_HOOKS_H

/* Any attempt may succeed, so the time is brought up to date before each. */
static void
on_position_spin(bool first)
{
	static uint64 counted_until;
	Timed *spins = &my_sums()->wal.position_spins;
	uint64 now = dyno_now();

	if (first)
		spins->count++;
	else
		spins->nanoseconds += now - counted_until;
	counted_until = now;
}

#endif

void
walstats_init(void)
{
#ifdef WAL_LOCK_COUNT_HOOKS_H
	hook_note(HOOK_WAL_LOCK_COUNT);
	dyno_define_startup_setting(
		"dyno.wal_insert_locks", "Sets the number of WAL insertion locks.",
		&num_xloginsert_locks, 1, MAX_WAL_INSERT_LOCKS, 0);
#endif
}

/* The locks have no address or final number until shared memory exists. */
void
walstats_shmem_startup(void)
{
#ifdef WAL_EVENT_HOOKS_H
	if (XLogInsertLockCount() <= MAX_WAL_INSERT_LOCKS)
	{
		hook_note(HOOK_WAL_EVENT);
		insert_locks = XLogInsertLockCount();
		xlog_insert_hook = on_insert;
		xlog_event_hook = on_xlog_event;
	}
#endif
#ifdef WAL_SPINLOCK_HOOKS_H
	hook_note(HOOK_WAL_SPINLOCK);
	spinlock_wait_hook = on_position_spin;
	watched_spinlock = XLogInsertPositionLock();
#endif
}

/* "slot" is -1 for an event that has none.  "hook" is what counts it. */
static void
put_event(const SlotRows *rows, const char *event, int slot, Timed counted,
		  bool is_timed, Hook hook)
{
	Datum values[] = {
		CStringGetTextDatum(event),
		Int32GetDatum(slot),
		UInt64GetDatum(counted.count),
		MillisecondsGetDatum(counted.nanoseconds),
	};
	bool nulls[lengthof(values)] = {false, slot < 0, !hook_is_present(hook),
									!hook_is_present(hook) || !is_timed};

	slots_put_row(rows, values, nulls, lengthof(values));
}

static void
put_events(const SlotRows *rows, const Counters *counters)
{
	const WalCounters *wal = &counters->sums.wal;
	const Timed(*waits)[NUM_MODES] =
		counters->sums.partitions + FIRST_WAL_PARTITION;

	for (int slot = 0; slot < insert_locks; slot++)
		put_event(rows, "insertion", slot, (Timed){wal->insertions[slot], 0},
				  false, HOOK_WAL_EVENT);
	for (int slot = 0; slot < insert_locks; slot++)
		put_event(rows, "insert_lock_wait", slot, waits[slot][LW_EXCLUSIVE],
				  true, HOOK_LWLOCK_WAIT);
	for (int slot = 0; slot < insert_locks; slot++)
		put_event(rows, "finish_wait", slot, waits[slot][LW_WAIT_UNTIL_FREE],
				  true, HOOK_LWLOCK_WAIT);

	put_event(rows, "position_spin", -1, wal->position_spins, true,
			  HOOK_WAL_SPINLOCK);
	put_event(
		rows, "buffer_mapping_wait", -1,
		counters_waits(counters, WALBufMappingLock->tranche, LW_EXCLUSIVE),
		true, HOOK_LWLOCK_WAIT);
	put_event(rows, "buffers_full_wait", -1, wal->buffers_full, true,
			  HOOK_WAL_EVENT);
	put_event(rows, "buffers_full_write", -1,
			  (Timed){wal->buffers_full_writes, 0}, false, HOOK_WAL_EVENT);
	put_event(
		rows, "group_commit_wait", -1,
		counters_waits(counters, WALWriteLock->tranche, LW_WAIT_UNTIL_FREE),
		true, HOOK_LWLOCK_WAIT);
}

PG_FUNCTION_INFO_V1(pg_dyno_wal_insert);

Datum
pg_dyno_wal_insert(PG_FUNCTION_ARGS)
{
	hook_require(HOOK_WAL_EVENT);
	hook_check(HOOK_LWLOCK_WAIT, "The events that are such waits are NULL.");
	hook_check(HOOK_WAL_SPINLOCK, "The event position_spin is NULL.");
	return slots_view(fcinfo, put_events);
}
