/*
 * pg_dyno.c
 *	  Module set-up.
 *
 * The patches to the core only add variables and call hooks.  This module
 * ties the variables to settings, counts what the hooks report (see slots.c
 * for how), and shows the counts in views.
 */
#include "postgres.h"

#include "compat.h"
#include "holds.h"
#include "miscadmin.h"
#include "procstats.h"
#include "requests.h"
#include "rings.h"
#include "slots.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "support.h"
#include "switches.h"
#include "trace.h"
#include "utils/guc.h"
#include "waits.h"
#include "walstats.h"

PG_MODULE_MAGIC;

static shmem_request_hook_type prev_shmem_request_hook;
static shmem_startup_hook_type prev_shmem_startup_hook;

static void
dyno_shmem_request(void)
{
	if (prev_shmem_request_hook)
		prev_shmem_request_hook();

	slots_shmem_request();
	trace_shmem_request();
}

static void
dyno_shmem_startup(void)
{
	if (prev_shmem_startup_hook)
		prev_shmem_startup_hook();

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	slots_shmem_startup();
	trace_shmem_startup();
	LWLockRelease(AddinShmemInitLock);
	walstats_shmem_startup();
}

void
_PG_init(void)
{
	/* Let CREATE EXTENSION and pg_restore work; the views will complain. */
	if (!process_shared_preload_libraries_in_progress)
		return;
	dyno_preloaded = true;

	rings_init();
	switches_init();
	waits_init();
	holds_init();
	requests_init();
	walstats_init();
	procstats_init();
	trace_init();
	MarkGUCPrefixReserved("dyno");

	prev_shmem_request_hook = shmem_request_hook;
	shmem_request_hook = dyno_shmem_request;
	prev_shmem_startup_hook = shmem_startup_hook;
	shmem_startup_hook = dyno_shmem_startup;
#ifdef PROC_START_HOOKS_H
	proc_start_hook = slots_attach;
	hook_note(HOOK_PROC_START);
#endif
}

PG_FUNCTION_INFO_V1(pg_dyno_reset);

Datum
pg_dyno_reset(PG_FUNCTION_ARGS)
{
	dyno_require_preload();
	slots_reset();
	trace_reset();
	PG_RETURN_VOID();
}
