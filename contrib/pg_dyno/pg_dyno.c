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
#include "funcapi.h"
#include "miscadmin.h"
#include "pg_dyno.h"
#include "slots.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/proc_hooks.h"
#include "utils/guc.h"

PG_MODULE_MAGIC;

static bool preloaded = false;

static shmem_request_hook_type prev_shmem_request_hook;
static shmem_startup_hook_type prev_shmem_startup_hook;

static void
dyno_shmem_request(void)
{
	if (prev_shmem_request_hook)
		prev_shmem_request_hook();

	slots_shmem_request();
}

static void
dyno_shmem_startup(void)
{
	if (prev_shmem_startup_hook)
		prev_shmem_startup_hook();

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	slots_shmem_startup();
	LWLockRelease(AddinShmemInitLock);
}

void
_PG_init(void)
{
	/* Let CREATE EXTENSION and pg_restore work; the views will complain. */
	if (!process_shared_preload_libraries_in_progress)
		return;
	preloaded = true;

	rings_init();
	MarkGUCPrefixReserved("dyno");

	prev_shmem_request_hook = shmem_request_hook;
	shmem_request_hook = dyno_shmem_request;
	prev_shmem_startup_hook = shmem_startup_hook;
	shmem_startup_hook = dyno_shmem_startup;
	proc_start_hook = slots_attach;
}

void
dyno_require_preload(void)
{
	if (!preloaded)
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("pg_dyno was not loaded when the server started"),
				 errhint("Add pg_dyno to \"shared_preload_libraries\" and "
						 "restart the server.")));
}

/* Starts the result of a function behind one of our views. */
void
dyno_begin_rows(FunctionCallInfo fcinfo)
{
	dyno_require_preload();
	InitMaterializedSRF(fcinfo, 0);
}

void
dyno_put_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls)
{
	ReturnSetInfo *rsinfo = (ReturnSetInfo *) fcinfo->resultinfo;

	tuplestore_putvalues(rsinfo->setResult, rsinfo->setDesc, values, nulls);
}

PG_FUNCTION_INFO_V1(pg_dyno_reset);

Datum
pg_dyno_reset(PG_FUNCTION_ARGS)
{
	dyno_require_preload();
	slots_reset();
	PG_RETURN_VOID();
}
