/*
 * hooks.h
 *	  Which of our patches the server has.
 *
 * Each patch adds one header, and any of them may have been left out.  Code
 * that needs a patch is compiled only if that header's guard is defined.
 *
 * ccache does not notice that a missing header has appeared, unless it runs
 * the preprocessor.  It does that for any source that mentions __TIME__.
 */
#ifndef PG_DYNO_HOOKS_H
#define PG_DYNO_HOOKS_H

#if __has_include("storage/proc_start_hooks.h")
#include "storage/proc_start_hooks.h"
#endif
#if __has_include("storage/ring_size_hooks.h")
#include "storage/ring_size_hooks.h"
#endif
#if __has_include("access/ring_threshold_hooks.h")
#include "access/ring_threshold_hooks.h"
#endif
#if __has_include("storage/ring_event_hooks.h")
#include "storage/ring_event_hooks.h"
#endif
#if __has_include("storage/lwlock_wait_hooks.h")
#include "storage/lwlock_wait_hooks.h"
#endif
#if __has_include("storage/lwlock_request_hooks.h")
#include "storage/lwlock_request_hooks.h"
#endif
#if __has_include("storage/lwlock_release_hooks.h")
#include "storage/lwlock_release_hooks.h"
#endif
#if __has_include("access/wal_lock_count_hooks.h")
#include "access/wal_lock_count_hooks.h"
#endif
#if __has_include("access/wal_event_hooks.h")
#include "access/wal_event_hooks.h"
#endif
#if __has_include("access/wal_spinlock_hooks.h")
#include "access/wal_spinlock_hooks.h"
#endif
#if __has_include("storage/procarray_purpose_hooks.h")
#include "storage/procarray_purpose_hooks.h"
#endif
#if __has_include("storage/procarray_event_hooks.h")
#include "storage/procarray_event_hooks.h"
#endif
#if __has_include("access/hot_update_hooks.h")
#include "access/hot_update_hooks.h"
#endif
#if __has_include("access/page_pruning_hooks.h")
#include "access/page_pruning_hooks.h"
#endif
#if __has_include("storage/fast_path_hooks.h")
#include "storage/fast_path_hooks.h"
#endif
#if __has_include("storage/snapshot_reuse_hooks.h")
#include "storage/snapshot_reuse_hooks.h"
#endif
#if __has_include("storage/group_clear_hooks.h")
#include "storage/group_clear_hooks.h"
#endif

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
