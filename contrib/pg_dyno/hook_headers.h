/*
 * hook_headers.h
 *	  The headers of those of our patches that the server has.
 *
 * Each patch adds one header, and any of them may have been left out.  Code
 * that needs a patch is compiled only if that header's guard is defined.
 *
 * ccache does not notice that a missing header has appeared, unless it runs
 * the preprocessor.  It does that for any source that mentions __TIME__.
 */
#ifndef PG_DYNO_HOOK_HEADERS_H
#define PG_DYNO_HOOK_HEADERS_H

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

#endif /* PG_DYNO_HOOK_HEADERS_H */
