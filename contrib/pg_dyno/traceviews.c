/*
 * traceviews.c
 *	  The views pg_dyno_trace and pg_dyno_trace_status.
 */
#include "postgres.h"

#include "catalog/pg_authid.h"
#include "compat.h"
#include "slots.h"
#include "support.h"
#include "trace.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

/* The rule of pg_stat_activity */
static bool
may_see(const Actor *actor)
{
	return has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS) ||
		   has_privs_of_role(GetUserId(), actor->user);
}

static void
put_event(FunctionCallInfo fcinfo, int slot, uint64 position,
		  const TraceEvent *event)
{
	const Actor *waiter = &event->waiter;
	const Actor *waker = &event->waker;
	bool no_waker = waker->pid == 0;
	bool no_page = !event->has_page || !may_see(waiter);
	NullableDatum columns[] = {
		{TimestampTzGetDatum(trace_timestamp(event->start))},
		{MillisecondsGetDatum(event->nanoseconds)},
		{Int32GetDatum(waiter->pid)},
		{CStringGetTextDatum(GetBackendTypeDesc(waiter->type))},
		{CStringGetTextDatum(tranche_name(event->tranche))},
		{Int32GetDatum(event->instance),
		 event->instance < 0 || (event->has_page && no_page)},
		{CStringGetTextDatum(mode_name(event->mode))},
		{Int64GetDatum(event->sleeps)},
		{UInt64GetDatum(waiter->query_id),
		 waiter->query_id == 0 || !may_see(waiter)},
		{Int32GetDatum(waker->pid), no_waker},
		{CStringGetTextDatum(
			 GetBackendTypeDesc(no_waker ? B_INVALID : waker->type)),
		 no_waker},
		{UInt64GetDatum(waker->query_id),
		 no_waker || waker->query_id == 0 || !may_see(waker)},
		{ObjectIdGetDatum(TAG_TABLESPACE(event->page)), no_page},
		{ObjectIdGetDatum(TAG_DATABASE(event->page)), no_page},
		{ObjectIdGetDatum(TAG_RELFILENODE(event->page)), no_page},
		{Int32GetDatum(event->page.forkNum), no_page},
		{Int64GetDatum(event->page.blockNum), no_page},
		{UInt64GetDatum(event->start)},
		{UInt64GetDatum(event->woken), no_waker},
		{Int32GetDatum(slot + 1)},
		{UInt64GetDatum(position)},
	};
	Datum values[lengthof(columns)];
	bool nulls[lengthof(columns)];

	for (size_t i = 0; i < lengthof(columns); i++)
	{
		values[i] = columns[i].value;
		nulls[i] = columns[i].isnull;
	}
	dyno_put_row(fcinfo, values, nulls);
}

static const int64 *
positions_argument(ArrayType *array)
{
	if (ARR_NDIM(array) != 1 || ARR_HASNULL(array) ||
		ARR_DIMS(array)[0] != slot_count())
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("positions must be an array of %d numbers",
							   slot_count()),
						errhint("Start from pg_dyno_trace_status.positions.")));
	return (const int64 *) ARR_DATA_PTR(array);
}

PG_FUNCTION_INFO_V1(pg_dyno_trace);

Datum
pg_dyno_trace(PG_FUNCTION_ARGS)
{
	const int64 *from = NULL;
	MemoryContext row_context;
	MemoryContext caller_context;

	hooks_require_waits();
	dyno_begin_rows(fcinfo);
	if (!PG_ARGISNULL(0))
		from = positions_argument(PG_GETARG_ARRAYTYPE_P(0));
	else if (trace_enabled && !IsQueryIdEnabled())
		ereport(NOTICE, (errmsg("waits are being traced without query ids"),
						 errhint("Set \"compute_query_id\" to on.")));

	row_context = AllocSetContextCreate(
		CurrentMemoryContext, "pg_dyno_trace row", ALLOCSET_SMALL_SIZES);
	caller_context = MemoryContextSwitchTo(row_context);
	for (int slot = 0; slot < slot_count(); slot++)
	{
		TraceSpan span = trace_span(slot);
		TraceEvent event;

		if (from != NULL && from[slot] > (int64) span.first)
			span.first = from[slot];
		for (uint64 position = span.first; position < span.end; position++)
		{
			CHECK_FOR_INTERRUPTS();
			if (trace_read(slot, position, &event))
				put_event(fcinfo, slot, position, &event);
			MemoryContextReset(row_context);
		}
	}
	MemoryContextSwitchTo(caller_context);
	MemoryContextDelete(row_context);
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(pg_dyno_trace_status);

Datum
pg_dyno_trace_status(PG_FUNCTION_ARGS)
{
	Datum *positions = palloc(slot_count() * sizeof(Datum));
	uint64 recorded = 0;
	uint64 lost = 0;

	hook_require(HOOK_PROC_START);
	hook_require(HOOK_LWLOCK_WAIT);
	dyno_begin_rows(fcinfo);
	for (int slot = 0; slot < slot_count(); slot++)
	{
		TraceSpan span = trace_span(slot);

		recorded += span.end - span.since_reset;
		lost += span.first - span.since_reset;
		positions[slot] = UInt64GetDatum(span.end);
	}

	{
		Datum values[] = {
			BoolGetDatum(trace_enabled),
			BoolGetDatum(IsQueryIdEnabled()),
			Int32GetDatum(trace_capacity()),
			UInt64GetDatum(recorded),
			UInt64GetDatum(lost),
			dyno_int8_array(positions, slot_count()),
		};
		bool nulls[lengthof(values)] = {0};

		dyno_put_row(fcinfo, values, nulls);
	}
	return (Datum) 0;
}
