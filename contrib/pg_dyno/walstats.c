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
#include "storage/spin_hooks.h"
#include "support.h"
#include "utils/builtins.h"
#include "walstats.h"

static void
on_xlog_event(XLogEvent event, int lockno)
{
	static uint64 full_since;

	if (likely(event == XLOG_RECORD_INSERTED))
		my_sums()->wal.insertions[lockno]++;
	else if (event == XLOG_BUFFERS_FULL_START)
		full_since = dyno_now();
	else if (event == XLOG_BUFFERS_FULL_WROTE)
		my_sums()->wal.buffers_full_writes++;
	else
		timed_add(&my_sums()->wal.buffers_full, dyno_now() - full_since);
}

/* Found before the spinlock is held, as my_sums() may have a slot to clear. */
static Timed *spins;
static uint64 spin_start;

static void
on_position_spin(bool acquired)
{
	if (acquired)
		timed_add(spins, dyno_now() - spin_start);
	else
	{
		spin_start = dyno_now();
		spins = &my_sums()->wal.position_spins;
	}
}

void
walstats_init(void)
{
	dyno_define_startup_setting(
		"dyno.wal_insert_locks", "Sets the number of WAL insertion locks.",
		&num_xloginsert_locks, 1, MAX_XLOGINSERT_LOCKS, 0);

	xlog_event_hook = on_xlog_event;
	spinlock_wait_hook = on_position_spin;
}

/* The lock has no address until shared memory exists. */
void
walstats_attach(void)
{
	watched_spinlock = XLogInsertPositionLock();
}

/* "slot" is -1 for an event that has none. */
static void
put_event(const SlotRows *rows, const char *event, int slot, Timed counted,
		  bool is_timed)
{
	Datum values[] = {
		CStringGetTextDatum(event),
		Int32GetDatum(slot),
		UInt64GetDatum(counted.count),
		MillisecondsGetDatum(counted.nanoseconds),
	};
	bool nulls[lengthof(values)] = {[1] = slot < 0, [3] = !is_timed};

	slots_put_row(rows, values, nulls, lengthof(values));
}

static void
put_events(const SlotRows *rows, const Counters *counters)
{
	const WalCounters *wal = &counters->sums.wal;
	const Timed(*waits)[NUM_MODES] =
		counters->sums.partitions + FIRST_WAL_PARTITION;

	for (int slot = 0; slot < num_xloginsert_locks; slot++)
		put_event(rows, "insertion", slot, (Timed){wal->insertions[slot], 0},
				  false);
	for (int slot = 0; slot < num_xloginsert_locks; slot++)
		put_event(rows, "insert_lock_wait", slot, waits[slot][LW_EXCLUSIVE],
				  true);
	for (int slot = 0; slot < num_xloginsert_locks; slot++)
		put_event(rows, "finish_wait", slot, waits[slot][LW_WAIT_UNTIL_FREE],
				  true);

	put_event(rows, "position_spin", -1, wal->position_spins, true);
	put_event(
		rows, "buffer_mapping_wait", -1,
		counters_waits(counters, WALBufMappingLock->tranche, LW_EXCLUSIVE),
		true);
	put_event(rows, "buffers_full_wait", -1, wal->buffers_full, true);
	put_event(rows, "buffers_full_write", -1,
			  (Timed){wal->buffers_full_writes, 0}, false);
	put_event(
		rows, "group_commit_wait", -1,
		counters_waits(counters, WALWriteLock->tranche, LW_WAIT_UNTIL_FREE),
		true);
}

PG_FUNCTION_INFO_V1(pg_dyno_wal_insert);

Datum
pg_dyno_wal_insert(PG_FUNCTION_ARGS)
{
	return slots_view(fcinfo, put_events);
}
