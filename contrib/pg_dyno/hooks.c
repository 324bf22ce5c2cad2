/*
 * hooks.c
 *	  Saying which hooks the server lacks, and the view pg_dyno_hooks.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_class.h"
#include "compat.h"
#include "hooks.h"
#include "support.h"
#include "utils/builtins.h"

static const struct
{
	const char *name;
	const char *purpose;
} hooks[NUM_HOOKS] = {
	[HOOK_PROC_START] = {"proc_start", "giving each process its counters"},
	[HOOK_RING_SIZE] = {"ring_size", "choosing the sizes of buffer rings"},
	[HOOK_RING_THRESHOLD] = {"ring_threshold",
							 "choosing which scans use a ring"},
	[HOOK_RING_EVENT] = {"ring_event", "counting the reuse of ring buffers"},
	[HOOK_LWLOCK_WAIT] = {"lwlock_wait",
						  "counting and tracing waits for LWLocks"},
	[HOOK_LWLOCK_REQUEST] = {"lwlock_request", "counting requests for LWLocks"},
	[HOOK_LWLOCK_RELEASE] = {"lwlock_release", "timing holds of LWLocks"},
	[HOOK_WAL_LOCK_COUNT] = {"wal_lock_count",
							 "choosing the number of WAL insertion locks"},
	[HOOK_WAL_EVENT] = {"wal_event",
						"counting WAL insertions and full WAL buffers"},
	[HOOK_WAL_SPINLOCK] = {"wal_spinlock",
						   "counting spins on the WAL insert position"},
	[HOOK_PROCARRAY_PURPOSE] = {"procarray_purpose",
								"telling what ProcArrayLock is taken for"},
	[HOOK_PROCARRAY_EVENT] = {"procarray_event",
							  "counting snapshots and group commits"},
	[HOOK_HOT_UPDATE] = {"hot_update", "turning HOT updates off"},
	[HOOK_PAGE_PRUNING] = {"page_pruning", "turning pruning on access off"},
	[HOOK_FAST_PATH] = {"fast_path", "turning fast-path locks off"},
	[HOOK_SNAPSHOT_REUSE] = {"snapshot_reuse",
							 "turning the reuse of snapshots off"},
	[HOOK_GROUP_CLEAR] = {"group_clear", "turning group clearing off"},
	[HOOK_PAGE_LOCK] = {"page_lock",
						"counting and tracing waits for page locks"},
};

static bool present[NUM_HOOKS];

void
hook_note(Hook hook)
{
	present[hook] = true;
}

/*
 * A server whose buffer manager has content locks of its own kind calls no
 * LWLock hook for them.  No version number or macro tells reliably, so we lock
 * a page, and see whether we then hold an LWLock within its descriptor.
 */
static bool
page_locks_are_lwlocks(void)
{
	Relation relation = relation_open(RelationRelationId, AccessShareLock);
	Buffer buffer = ReadBuffer(relation, 0);
	char *descriptor = (char *) GetBufferDescriptor(buffer - 1);
	bool found = false;

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	for (size_t at = 0; at < sizeof(BufferDesc); at += _Alignof(LWLock))
		found |= LWLockHeldByMe((LWLock *) (descriptor + at));
	UnlockReleaseBuffer(buffer);
	relation_close(relation, AccessShareLock);
	return found;
}

bool
hook_is_present(Hook hook)
{
	static bool has_tried_page = false;

	if (hook == HOOK_PAGE_LOCK && !has_tried_page)
	{
		present[hook] = present[HOOK_LWLOCK_WAIT] && page_locks_are_lwlocks();
		has_tried_page = true;
	}
	return present[hook];
}

static void
report_missing(int level, Hook hook, const char *consequence)
{
	ereport(level, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("this server lacks pg_dyno's hook \"%s\", for %s",
						   hooks[hook].name, hooks[hook].purpose),
					errdetail_internal("%s", consequence),
					errhint("The view pg_dyno_hooks lists all the hooks.")));
}

void
hook_require(Hook hook)
{
	dyno_require_preload();
	if (!hook_is_present(hook))
		report_missing(ERROR, hook,
					   "This view has nothing to show without it.");
}

bool
hook_check(Hook hook, const char *consequence)
{
	dyno_require_preload();
	if (!hook_is_present(hook))
		report_missing(WARNING, hook, consequence);
	return hook_is_present(hook);
}

void
hooks_require_waits(void)
{
	hook_require(HOOK_PROC_START);
	hook_require(HOOK_LWLOCK_WAIT);
	hook_check(HOOK_PAGE_LOCK,
			   "Page locks are not LWLocks here, so they are not counted.");
}

PG_FUNCTION_INFO_V1(pg_dyno_hooks);

Datum
pg_dyno_hooks(PG_FUNCTION_ARGS)
{
	dyno_begin_rows(fcinfo);
	for (Hook hook = 0; hook < NUM_HOOKS; hook++)
	{
		Datum values[] = {
			CStringGetTextDatum(hooks[hook].name),
			BoolGetDatum(hook_is_present(hook)),
			CStringGetTextDatum(hooks[hook].purpose),
		};
		bool nulls[lengthof(values)] = {0};

		dyno_put_row(fcinfo, values, nulls);
	}
	return (Datum) 0;
}
