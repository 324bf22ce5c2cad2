/*
 * rings.c
 *	  Settings and counters for buffer rings, and the view pg_dyno_rings.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/xlog.h"
#include "compat.h"
#include "executor/instrument.h"
#include "rings.h"
#include "slots.h"
#include "support.h"
#include "utils/builtins.h"
#include "utils/guc.h"

#define BLOCK_KB (BLCKSZ / 1024)

static const struct
{
	BufferAccessStrategyType type;
	const char *name;
	const char *setting;
	const char *description;
} rings[] = {
	{BAS_BULKREAD, "bulkread", "dyno.ring_bulkread",
	 "Sets the size of the buffer ring for large scans."},
	{BAS_BULKWRITE, "bulkwrite", "dyno.ring_bulkwrite",
	 "Sets the size of the buffer ring for COPY and other bulk writes."},
	{BAS_VACUUM, "vacuum", "dyno.ring_vacuum",
	 "Sets the size of the buffer ring for VACUUM and ANALYZE."},
};

#ifdef RING_EVENT_HOOKS_H

/*
 * Does the WAL flush that FlushBuffer() is about to do, so as to time it
 * apart from the write.  FlushBuffer() then finds nothing left to flush.
 */
static void
flush_wal_for_reuse(BufferAccessStrategyType type, XLogRecPtr lsn)
{
	uint64 start;

	if (lsn == InvalidXLogRecPtr || !XLogNeedsFlush(lsn))
		return;
	start = dyno_now();
	XLogFlush(lsn);
	timed_add(&my_sums()->rings[type].wal_flushes, dyno_now() - start);
}

static void
count_ring_event(BufferAccessStrategyType type, RingEvent event, XLogRecPtr lsn)
{
	static int64 written_before;

	switch (event)
	{
		case RING_BUFFER_REJECTED:
			my_sums()->rings[type].rejected++;
			break;
		case RING_BUFFER_WRITE_START:
			flush_wal_for_reuse(type, lsn);
			written_before = pgBufferUsage.shared_blks_written;
			break;
		case RING_BUFFER_WRITE_DONE:
			/* Another process may have written the buffer first. */
			if (pgBufferUsage.shared_blks_written != written_before)
				my_sums()->rings[type].written++;
			break;
		case RING_BUFFER_REUSED:
			my_sums()->rings[type].reused++;
			break;
	}
}

#endif

#ifdef RING_SIZE_HOOKS_H

static bool
check_ring_size(int *newval, void **extra, GucSource source)
{
	int cap_kb = NBuffers / 8 * BLOCK_KB;

	/* Rounding down would quietly turn a tiny ring into none. */
	if (*newval > 0 && *newval % BLOCK_KB != 0)
	{
		GUC_check_errdetail("A ring holds whole buffers of %d kB.", BLOCK_KB);
		return false;
	}

	/* While the configuration file is read, NBuffers may not be final. */
	if (source >= PGC_S_INTERACTIVE && *newval > cap_kb && !IsParallelWorker())
		ereport(WARNING, (errmsg("a ring of %d kB will be cut to %d kB",
								 *newval, cap_kb),
						  errdetail("PostgreSQL caps a ring at one eighth of "
									"\"shared_buffers\".")));
	return true;
}

static int64
requested_bytes(BufferAccessStrategyType type)
{
	return (int64) ring_size_override_kb[type] * 1024;
}

/* Asks for a real ring, so that no rule of the buffer manager is repeated. */
static int64
effective_bytes(BufferAccessStrategyType type)
{
	BufferAccessStrategy ring =
		type == BAS_VACUUM ? get_vacuum_strategy() : GetAccessStrategy(type);
	int64 buffers = GetAccessStrategyBufferCount(ring);

	FreeAccessStrategy(ring);
	return buffers * BLCKSZ;
}

#else
#define requested_bytes(type) (-1)
#define effective_bytes(type) (-1)
#endif

void
rings_init(void)
{
#ifdef RING_SIZE_HOOKS_H
	hook_note(HOOK_RING_SIZE);
	for (size_t i = 0; i < lengthof(rings); i++)
		DefineCustomIntVariable(
			rings[i].setting, rings[i].description,
			"0 means no ring, and -1 means PostgreSQL's own size.",
			&ring_size_override_kb[rings[i].type], -1, -1, INT_MAX, PGC_USERSET,
			GUC_UNIT_KB, check_ring_size, NULL, NULL);
#endif

#ifdef RING_THRESHOLD_HOOKS_H
	hook_note(HOOK_RING_THRESHOLD);
	DefineCustomIntVariable(
		"dyno.ring_scan_threshold",
		"Sets the table size above which a scan uses a buffer ring.",
		"-1 means a quarter of shared_buffers.", &ring_scan_threshold, -1, -1,
		INT_MAX, PGC_USERSET, GUC_UNIT_BLOCKS, NULL, NULL, NULL);
#endif

#ifdef RING_EVENT_HOOKS_H
	hook_note(HOOK_RING_EVENT);
	ring_event_hook = count_ring_event;
#endif
}

PG_FUNCTION_INFO_V1(pg_dyno_rings);

Datum
pg_dyno_rings(PG_FUNCTION_ARGS)
{
	bool no_sizes = !hook_check(HOOK_RING_SIZE, "The sizes are NULL.");
	bool no_counts = !hook_check(HOOK_PROC_START, "The counts are NULL.") ||
					 !hook_check(HOOK_RING_EVENT, "The counts are NULL.");
	Counters *total;

	dyno_begin_rows(fcinfo);
	total = slots_total();

	for (size_t i = 0; i < lengthof(rings); i++)
	{
		const RingCounters *counted = &total->sums.rings[rings[i].type];
		int64 requested = requested_bytes(rings[i].type);
		int64 effective = effective_bytes(rings[i].type);
		Datum values[] = {
			CStringGetTextDatum(rings[i].name),
			Int64GetDatum(requested),
			Int64GetDatum(effective),
			BoolGetDatum(effective < requested),
			UInt64GetDatum(counted->reused),
			UInt64GetDatum(counted->rejected),
			UInt64GetDatum(counted->written),
			UInt64GetDatum(counted->wal_flushes.count),
			MillisecondsGetDatum(counted->wal_flushes.nanoseconds),
		};
		bool nulls[lengthof(values)] = {false,	   requested < 0, no_sizes,
										no_sizes,  no_counts,	  no_counts,
										no_counts, no_counts,	  no_counts};

		dyno_put_row(fcinfo, values, nulls);
	}
	return (Datum) 0;
}
