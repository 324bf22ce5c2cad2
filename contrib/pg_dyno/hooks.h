/*
 * hooks.h
 *	  Saying which hooks the server lacks.
 */
#ifndef PG_DYNO_HOOKS_H
#define PG_DYNO_HOOKS_H

#include "hook_headers.h"

typedef enum Hook
{
	HOOK_PROC_START,
	HOOK_RING_SIZE,
	HOOK_RING_THRESHOLD,
	HOOK_RING_EVENT,
	HOOK_LWLOCK_WAIT,
	HOOK_LWLOCK_REQUEST,
	HOOK_LWLOCK_RELEASE,
	HOOK_WAL_LOCK_COUNT,
	HOOK_WAL_EVENT,
	HOOK_WAL_SPINLOCK,
	HOOK_PROCARRAY_PURPOSE,
	HOOK_PROCARRAY_EVENT,
	HOOK_HOT_UPDATE,
	HOOK_PAGE_PRUNING,
	HOOK_FAST_PATH,
	HOOK_SNAPSHOT_REUSE,
	HOOK_GROUP_CLEAR,
	HOOK_PAGE_LOCK, /* not a patch: see page_locks_are_lwlocks() */
	NUM_HOOKS
} Hook;

/* Each part of the module says which hooks it has set. */
extern void hook_note(Hook hook);
extern bool hook_is_present(Hook hook);

/* For a view: an error if it can show nothing without the hook */
extern void hook_require(Hook hook);

/* For a view that can show the rest: if the hook is missing, a warning */
extern bool hook_check(Hook hook, const char *consequence);

/* For the views that show waits for all LWLocks */
extern void hooks_require_waits(void);

#endif /* PG_DYNO_HOOKS_H */
