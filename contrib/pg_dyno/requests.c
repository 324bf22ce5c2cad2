/*
 * requests.c
 *	  Watching every request for an LWLock.
 *
 * That slows down every acquisition, so the hook is set only while one of two
 * settings needs it.
 */
#include "postgres.h"

#include "holds.h"
#include "procstats.h"
#include "requests.h"
#include "slots.h"
#include "utils/guc.h"

#ifdef LWLOCK_REQUEST_HOOKS_H

static bool count_acquisitions = false;
static bool time_holds = false;

static void
on_request(LWLock *lock, LWLockMode mode, bool conditional, const void *caller)
{
	if (count_acquisitions && conditional)
		my_lock_counters(lock, mode)->sums.conditional_attempts++;
	else if (count_acquisitions)
	{
		my_lock_counters(lock, mode)->sums.acquisitions++;
		if (lock == ProcArrayLock)
			procstats_count_request();
	}
	if (time_holds && caller != NULL)
		holds_begin(lock, mode, caller);
}

static void
assign_count_acquisitions(bool newval, void *extra)
{
	LWLockSetRequestHook(newval || time_holds ? on_request : NULL);
}

static void
assign_time_holds(bool newval, void *extra)
{
	LWLockSetRequestHook(newval || count_acquisitions ? on_request : NULL);
	holds_enable(newval);
}

#endif

void
requests_init(void)
{
#ifdef LWLOCK_REQUEST_HOOKS_H
	hook_note(HOOK_LWLOCK_REQUEST);
	DefineCustomBoolVariable(
		"dyno.count_acquisitions",
		"Counts every request for an LWLock, not only those that find it busy.",
		NULL, &count_acquisitions, false, PGC_SIGHUP, 0, NULL,
		assign_count_acquisitions, NULL);
	if (hook_is_present(HOOK_LWLOCK_WAIT) &&
		hook_is_present(HOOK_LWLOCK_RELEASE))
		DefineCustomBoolVariable(
			"dyno.time_holds", "Times how long LWLocks are held, by call site.",
			NULL, &time_holds, false, PGC_SUSET, 0, NULL, assign_time_holds,
			NULL);
#endif
}
