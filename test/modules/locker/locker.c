/*
 * locker.c
 *	  For tests only: takes locks in every way, and holds them on cue.
 *
 * A cue is a path.  The holder makes CUE.held once it has the lock, and lets
 * go when CUE.release appears.
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "access/relation.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/builtins.h"
#include "utils/wait_event.h"

/* It must build on a release too. */
#if __has_include("access/wal_event_hooks.h") &&                               \
				  __has_include("access/wal_spinlock_hooks.h")
#include "access/wal_event_hooks.h"
#include "access/wal_spinlock_hooks.h"
#else
#include "storage/spin.h"
#define XLogFirstInsertLock() ((LWLock *) lack_hook())
#define XLogInsertPositionLock() ((slock_t *) lack_hook())

static void *
lack_hook(void)
{
	elog(ERROR, "this needs pgdyno's hooks in xlog.c");
}
#endif

PG_MODULE_MAGIC;

/* Interrupts are held off meanwhile, so a lost cue must not hold for ever. */
#define MAX_HOLD_MS 120000

#define PG_GETARG_STRING(n) text_to_cstring(PG_GETARG_TEXT_PP(n))

typedef struct OwnLock
{
	LWLock lock;
#if PG_VERSION_NUM >= 170000
	pg_atomic_uint64 variable;
#else
	uint64 variable;
#endif
} OwnLock;

static OwnLock *
own_lock(void)
{
	bool found;
	OwnLock *own;

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	own = ShmemInitStruct("locker", sizeof(OwnLock), &found);
	if (!found)
	{
		memset(own, 0, sizeof(OwnLock));
		LWLockInitialize(&own->lock, LWLockNewTrancheId());
	}
	LWLockRelease(AddinShmemInitLock);
	LWLockRegisterTranche(own->lock.tranche, "Locker");
	return own;
}

static LWLock *
find_lock(const char *name, int instance)
{
	if (strcmp(name, "Locker") == 0)
		return &own_lock()->lock;
	if (strcmp(name, "WALInsert") == 0)
		return &((LWLockPadded *) XLogFirstInsertLock())[instance].lock;

	for (int i = 0; i < NUM_FIXED_LWLOCKS; i++)
	{
		const char *found = GetLWLockIdentifier(
			PG_WAIT_LWLOCK, MainLWLockArray[i].lock.tranche);

		if (found != NULL && strcmp(found, name) == 0)
			return &MainLWLockArray[i + instance].lock;
	}
	elog(ERROR, "there is no lock \"%s\"", name);
}

static void
await_cue(const char *cue, const char *announce, const char *await)
{
	char *awaited = psprintf("%s.%s", cue, await);

	close(open(psprintf("%s.%s", cue, announce), O_CREAT | O_WRONLY, 0600));
	for (int ms = 0; ms < MAX_HOLD_MS && access(awaited, F_OK) != 0; ms++)
		pg_usleep(1000);
}

PG_FUNCTION_INFO_V1(locker_take);

/* Arguments: lock, instance, way, and a cue or ''.  True if it got the lock. */
Datum
locker_take(PG_FUNCTION_ARGS)
{
	LWLock *lock = find_lock(PG_GETARG_STRING(0), PG_GETARG_INT32(1));
	const char *way = PG_GETARG_STRING(2);
	const char *cue = PG_GETARG_STRING(3);
	bool held = true;
	uint64 value;

	if (strcmp(way, "conditional") == 0)
		held = LWLockConditionalAcquire(lock, LW_EXCLUSIVE);
	else if (strcmp(way, "or_wait") == 0)
		held = LWLockAcquireOrWait(lock, LW_EXCLUSIVE);
	else if (strcmp(way, "wait_for_var") == 0)
	{
		LWLockWaitForVar(lock, &own_lock()->variable, 0, &value);
		held = false;
	}
	else
		LWLockAcquire(lock,
					  strcmp(way, "shared") == 0 ? LW_SHARED : LW_EXCLUSIVE);
	if (!held)
		PG_RETURN_BOOL(false);

	if (cue[0] != '\0')
		await_cue(cue, "held", "release");
	LWLockRelease(lock);
	PG_RETURN_BOOL(true);
}

PG_FUNCTION_INFO_V1(locker_update_var);

/* Wakes the waiters at CUE.release, but keeps the lock until CUE.finish. */
Datum
locker_update_var(PG_FUNCTION_ARGS)
{
	OwnLock *own = own_lock();

	LWLockAcquire(&own->lock, LW_EXCLUSIVE);
	await_cue(PG_GETARG_STRING(0), "held", "release");
	LWLockUpdateVar(&own->lock, &own->variable, 1);
	await_cue(PG_GETARG_STRING(0), "held", "finish");
	LWLockReleaseClearVar(&own->lock, &own->variable, 0);
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(locker_hold_page);

/* Arguments: relation, block, cue */
Datum
locker_hold_page(PG_FUNCTION_ARGS)
{
	Relation relation = relation_open(PG_GETARG_OID(0), AccessShareLock);
	Buffer buffer = ReadBuffer(relation, PG_GETARG_INT32(1));

	LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
	await_cue(PG_GETARG_STRING(2), "held", "release");
	UnlockReleaseBuffer(buffer);
	relation_close(relation, AccessShareLock);
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(locker_hold_position);

/* Holds the spinlock on the WAL insert position for a moment. */
Datum
locker_hold_position(PG_FUNCTION_ARGS)
{
	SpinLockAcquire(XLogInsertPositionLock());
	pg_usleep(20000);
	SpinLockRelease(XLogInsertPositionLock());
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(locker_hammer);

/* Arguments: lock, instance, and how often to take it and hold it briefly */
Datum
locker_hammer(PG_FUNCTION_ARGS)
{
	LWLock *lock = find_lock(PG_GETARG_STRING(0), PG_GETARG_INT32(1));

	for (int i = 0; i < PG_GETARG_INT32(2); i++)
	{
		LWLockAcquire(lock, LW_EXCLUSIVE);
		pg_usleep(50);
		LWLockRelease(lock);
	}
	PG_RETURN_VOID();
}
