/*
 * waitevent.c
 *	  Reading every process's wait event at one moment, without a lock.
 *
 * pg_stat_activity takes ProcArrayLock to find each process.  So it can look
 * only at moments when that lock is free, and sees too few waits for it.
 */
#include "postgres.h"

#include "funcapi.h"
#include "storage/proc.h"
#include "support.h"
#include "utils/builtins.h"
#include "utils/wait_event.h"

#define SETTLE_MICROSECONDS 2000

typedef struct Sample
{
	const volatile PGPROC *proc;
	int pid;
	uint32 event;
} Sample;

static void
put_sample(FunctionCallInfo fcinfo, const Sample *sample)
{
	Datum values[] = {Int32GetDatum(sample->pid), (Datum) 0};
	bool nulls[] = {false, sample->event == 0};

	if (sample->event != 0)
		values[1] = CStringGetTextDatum(
			psprintf("%s:%s", pgstat_get_wait_event_type(sample->event),
					 pgstat_get_wait_event(sample->event)));
	dyno_put_row(fcinfo, values, nulls);
}

PG_FUNCTION_INFO_V1(pg_dyno_wait_events);

/*
 * We may have taken the CPU from a lock's holder, and others queue behind it
 * within microseconds.  So we sleep until that has passed, and on waking do
 * nothing but look.
 */
Datum
pg_dyno_wait_events(PG_FUNCTION_ARGS)
{
	Sample *samples = palloc(ProcGlobal->allProcCount * sizeof(Sample));
	int count = 0;

	dyno_begin_rows(fcinfo);
	for (uint32 i = 0; i < ProcGlobal->allProcCount; i++)
	{
		samples[count].proc = &ProcGlobal->allProcs[i];
		samples[count].pid = samples[count].proc->pid;
		count += samples[count].pid != 0;
	}
	pg_usleep(SETTLE_MICROSECONDS);
	for (int i = 0; i < count; i++)
		samples[i].event = samples[i].proc->wait_event_info;

	for (int i = 0; i < count; i++)
		if (samples[i].proc->pid == samples[i].pid)
			put_sample(fcinfo, &samples[i]);
	return (Datum) 0;
}
