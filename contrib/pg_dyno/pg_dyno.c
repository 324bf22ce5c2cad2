/*
 * pg_dyno.c
 *	  Module set-up.
 *
 * The patches to the core only add variables and call hooks.  This module
 * ties the variables to settings, counts what the hooks report (see slots.c
 * for how), and shows the counts in views.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "compat.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "pg_dyno.h"
#include "slots.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/proc_hooks.h"
#include "trace.h"
#include "utils/array.h"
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
}

static void
dyno_proc_start(void)
{
	slots_attach();
	walstats_attach();
}

void
_PG_init(void)
{
	/* Let CREATE EXTENSION and pg_restore work; the views will complain. */
	if (!process_shared_preload_libraries_in_progress)
		return;
	preloaded = true;

	rings_init();
	switches_init();
	waits_init();
	walstats_init();
	procstats_init();
	trace_init();
	MarkGUCPrefixReserved("dyno");

	prev_shmem_request_hook = shmem_request_hook;
	shmem_request_hook = dyno_shmem_request;
	prev_shmem_startup_hook = shmem_startup_hook;
	shmem_startup_hook = dyno_shmem_startup;
	proc_start_hook = dyno_proc_start;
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

/*
 * Defines an integer setting that is fixed at server start, with the
 * variable's value as its default.  For a bad value of a module's setting,
 * PostgreSQL would only warn and carry on with the default.  We refuse to
 * start, as it does for its own.
 */
void
dyno_define_startup_setting(const char *name, const char *description,
							int *variable, int min, int max, int flags)
{
	const char *given = GetConfigOption(name, true, false);
	const char *unit = (flags & GUC_UNIT_KB) ? " kB" : "";
	int value;

	if (given &&
		(!parse_int(given, &value, flags, NULL) || value < min || value > max))
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("invalid value for parameter \"%s\": \"%s\"", name, given),
			 errhint("Give a value from %d%s to %d%s.", min, unit, max, unit)));

	DefineCustomIntVariable(name, description, NULL, variable, *variable, min,
							max, PGC_POSTMASTER, flags, NULL, NULL, NULL);
}

/* Starts the result of a function behind one of our views. */
void
dyno_begin_rows(FunctionCallInfo fcinfo)
{
	dyno_require_preload();
	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
}

void
dyno_put_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls)
{
	ReturnSetInfo *rsinfo = (ReturnSetInfo *) fcinfo->resultinfo;

	tuplestore_putvalues(rsinfo->setResult, rsinfo->setDesc, values, nulls);
}

Datum
dyno_int8_array(Datum *elements, int count)
{
	return PointerGetDatum(construct_array(elements, count, INT8OID,
										   sizeof(int64), FLOAT8PASSBYVAL,
										   TYPALIGN_DOUBLE));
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
