/*
 * trace.h
 *	  A record of single waits for LWLocks.
 */
#ifndef PG_DYNO_TRACE_H
#define PG_DYNO_TRACE_H

#include "lockwait.h"
#include "storage/buf_internals.h"

/* A process, and what it was running */
typedef struct Actor
{
	uint64 query_id;
	int pid; /* 0 for nobody */
	Oid user;
	uint8 type; /* a BackendType */
} Actor;

typedef struct TraceEvent
{
	uint64 start; /* dyno_now() */
	uint64 nanoseconds;
	uint64 woken; /* when the waker last woke the waiter */
	Actor waiter;
	Actor waker;
	BufferTag page; /* for a buffer's content lock */
	int32 instance; /* -1 for none */
	uint32 sleeps;
	uint16 tranche;
	uint8 mode;
	bool has_page;
} TraceEvent;

/* The positions of one process slot's events that a reader can still get */
typedef struct TraceSpan
{
	uint64 since_reset;
	uint64 first;
	uint64 end;
} TraceSpan;

extern bool trace_enabled;

extern void trace_init(void);
extern void trace_shmem_request(void);
extern void trace_shmem_startup(void);
extern void trace_reset(void);

/* For the waiting process; safe in a critical section */
extern void trace_begin_wait(const Wait *wait);
extern void trace_end_wait(const Wait *wait);

/* For readers, which take no lock */
extern int trace_capacity(void);
extern TraceSpan trace_span(int slot);
extern bool trace_read(int slot, uint64 position, TraceEvent *event);
extern TimestampTz trace_timestamp(uint64 time);

#endif /* PG_DYNO_TRACE_H */
