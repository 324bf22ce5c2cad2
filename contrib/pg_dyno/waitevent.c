/*
 * waitevent.c
 *	  Reading a process's wait event without a lock.
 *
 * pg_stat_activity takes ProcArrayLock to find each process.  So it can look
 * only at moments when that lock is free, and sees too few waits for it.
 */
#include "postgres.h"

#include "fmgr.h"
#include "storage/proc.h"
#include "utils/builtins.h"
#include "utils/wait_event.h"

PG_FUNCTION_INFO_V1(pg_dyno_wait_event);

Datum
pg_dyno_wait_event(PG_FUNCTION_ARGS)
{
	int pid = PG_GETARG_INT32(0);

	for (uint32 i = 0; pid != 0 && i < ProcGlobal->allProcCount; i++)
	{
		const volatile PGPROC *proc = &ProcGlobal->allProcs[i];
		uint32 event = proc->pid == pid ? proc->wait_event_info : 0;

		if (event != 0)
			PG_RETURN_TEXT_P(cstring_to_text(
				psprintf("%s:%s", pgstat_get_wait_event_type(event),
						 pgstat_get_wait_event(event))));
	}
	PG_RETURN_NULL();
}
