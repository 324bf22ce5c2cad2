/*
 * trace.c
 *	  Recording single waits for LWLocks.
 *
 * Every PGPROC has a ring of events, which only its process writes, and which
 * the next process to have that PGPROC carries on.  An event's position counts
 * up for ever, and "end" is the position of the next.  The writer fills in the
 * event and then advances "end".  A reader copies an event and then looks at
 * "end" again: if the writer has come round to that entry meanwhile, the copy
 * is thrown away.  So nobody waits for anybody, no torn event is seen, and
 * the gaps in the positions that a reader got are exactly what it missed.
 */
#include "postgres.h"

#include "compat.h"
#include "slots.h"
#include "storage/ipc.h"
#include "support.h"
#include "trace.h"
#include "utils/backend_status.h"
#include "utils/guc.h"
#include "utils/timestamp.h"

#define MIN_BUFFER_KB 64
#define MAX_BUFFER_KB (1024 * 1024)

/* One entry is always the writer's, so a ring needs more than that. */
#define MIN_ENTRIES 2

typedef struct TraceRing
{
	pg_atomic_uint64 end;
	pg_atomic_uint64 since_reset; /* "end" at the last reset */
	Actor waker;				  /* set by whoever wakes this process */
	uint64 woken;
	TraceEvent entries[FLEXIBLE_ARRAY_MEMBER];
} TraceRing;

typedef struct SharedTrace
{
	/* The same moment on both clocks */
	uint64 origin;
	TimestampTz origin_timestamp;
} SharedTrace;

bool trace_enabled = false;
static int buffer_kb = 16 * 1024;
static double min_duration_ms = 0;
static char *traced_locks;

/* With EXEC_BACKEND, a process takes LWLocks before it has found this. */
static SharedTrace *shared;
static int ring_entries;
static Size ring_size;

/* The wait in progress, if it is being traced */
static bool tracing_wait;
static TraceEvent pending;

static TraceRing *
ring_at(int slot)
{
	return (TraceRing *) ((char *) shared +
						  CACHELINEALIGN(sizeof(SharedTrace)) +
						  slot * ring_size);
}

static Actor
myself(void)
{
	Actor actor = {.pid = MyProcPid, .type = MyBackendType};

	if (MyBEEntry != NULL)
	{
		actor.query_id = MyBEEntry->st_query_id;
		actor.user = MyBEEntry->st_userid;
	}
	return actor;
}

#ifdef LWLOCK_WAIT_HOOKS_H
static void
stamp_waker(PGPROC *waiter)
{
	TraceRing *ring;

	if (shared == NULL)
		return;
	ring = ring_at(PROC_NUMBER(waiter));
	ring->waker = myself();
	ring->woken = dyno_now();
}
#endif

static void
assign_trace(bool newval, void *extra)
{
#ifdef LWLOCK_WAIT_HOOKS_H
	lwlock_wakeup_hook = newval ? stamp_waker : NULL;
#endif
}

void
trace_init(void)
{
	DefineCustomBoolVariable("dyno.trace", "Records each wait for an LWLock.",
							 NULL, &trace_enabled, false, PGC_SIGHUP, 0, NULL,
							 assign_trace, NULL);
	DefineCustomRealVariable("dyno.trace_min_duration",
							 "Sets the shortest wait that is recorded.", NULL,
							 &min_duration_ms, 0, 0, INT_MAX, PGC_SIGHUP,
							 GUC_UNIT_MS, NULL, NULL, NULL);
	DefineCustomStringVariable("dyno.trace_locks",
							   "Lists the locks whose waits are recorded.",
							   "An empty list means all.", &traced_locks, "",
							   PGC_SIGHUP, GUC_LIST_INPUT, NULL, NULL, NULL);
	dyno_define_startup_setting("dyno.trace_buffer",
								"Sets the memory for recorded waits, which all "
								"processes share equally.",
								&buffer_kb, MIN_BUFFER_KB, MAX_BUFFER_KB,
								GUC_UNIT_KB);
}

static Size
trace_size(void)
{
	ring_entries =
		Max((Size) buffer_kb * 1024 / slot_count() / sizeof(TraceEvent),
			MIN_ENTRIES);
	ring_size = CACHELINEALIGN(offsetof(TraceRing, entries) +
							   ring_entries * sizeof(TraceEvent));
	return add_size(CACHELINEALIGN(sizeof(SharedTrace)),
					mul_size(slot_count(), ring_size));
}

void
trace_shmem_request(void)
{
	RequestAddinShmemSpace(trace_size());
}

void
trace_shmem_startup(void)
{
	bool found;

	shared = ShmemInitStruct("pg_dyno trace", trace_size(), &found);
	if (found)
		return;

	shared->origin = dyno_now();
	shared->origin_timestamp = GetCurrentTimestamp();
	for (int slot = 0; slot < slot_count(); slot++)
	{
		pg_atomic_init_u64(&ring_at(slot)->end, 0);
		pg_atomic_init_u64(&ring_at(slot)->since_reset, 0);
	}
}

void
trace_begin_wait(const Wait *wait)
{
	const BufferDesc *buffer;

	tracing_wait = trace_enabled && shared != NULL &&
				   tranche_is_listed(wait->lock->tranche, traced_locks);
	if (!tracing_wait)
		return;

	/* Nobody can stamp this until we are on the wait list. */
	ring_at(PROC_NUMBER(MyProc))->waker.pid = 0;

	pending.start = wait->start;
	pending.waiter = myself();
	pending.tranche = wait->lock->tranche;
	pending.mode = wait->mode;
	pending.instance = partition_instance(wait->partition);

	/* Whoever wants a content lock has a pin, so the tag cannot change. */
	buffer = buffer_of_lock(wait->lock);
	pending.has_page = buffer != NULL;
	if (buffer != NULL)
	{
		pending.instance = buffer->buf_id + 1;
		pending.page = buffer->tag;
	}
}

void
trace_end_wait(const Wait *wait)
{
	TraceRing *ring;
	uint64 position;

	if (!tracing_wait || (double) wait->nanoseconds < min_duration_ms * 1e6)
		return;

	ring = ring_at(PROC_NUMBER(MyProc));
	pending.nanoseconds = wait->nanoseconds;
	pending.sleeps = wait->sleeps;
	pending.waker = ring->waker;
	pending.woken = ring->woken;

	position = pg_atomic_read_u64(&ring->end);
	pg_write_barrier(); /* the last advance comes before this overwriting */
	ring->entries[position % ring_entries] = pending;
	pg_write_barrier();
	pg_atomic_write_u64(&ring->end, position + 1);
}

/* Hides what is there.  The rings themselves belong to their writers. */
void
trace_reset(void)
{
	for (int slot = 0; slot < slot_count(); slot++)
	{
		TraceRing *ring = ring_at(slot);
		uint64 end = pg_atomic_read_u64(&ring->end);
		uint64 mark = pg_atomic_read_u64(&ring->since_reset);

		/* Of two resets at once, the later mark must win. */
		while (mark < end &&
			   !pg_atomic_compare_exchange_u64(&ring->since_reset, &mark, end))
			;
	}
}

int
trace_capacity(void)
{
	return ring_entries - 1;
}

TraceSpan
trace_span(int slot)
{
	TraceRing *ring = ring_at(slot);
	TraceSpan span;

	span.since_reset = pg_atomic_read_u64(&ring->since_reset);
	pg_read_barrier();
	span.end = pg_atomic_read_u64(&ring->end);
	pg_read_barrier();
	span.first =
		span.end - Min(span.end - span.since_reset, (uint64) trace_capacity());
	return span;
}

/* Copies an event within a span.  False if it has been overwritten since. */
bool
trace_read(int slot, uint64 position, TraceEvent *event)
{
	TraceRing *ring = ring_at(slot);

	*event = ring->entries[position % ring_entries];
	pg_read_barrier();
	return pg_atomic_read_u64(&ring->end) - position <=
		   (uint64) trace_capacity();
}

TimestampTz
trace_timestamp(uint64 time)
{
	return shared->origin_timestamp + (int64) (time - shared->origin) / 1000;
}
