/*
 * workers.c
 *	  The caller's side of a sample that runs in background workers.
 *
 * All workers connect and warm up before the clock starts.  It stops when the
 * last has finished its last operation, so every operation that is counted
 * lies within the time.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "storage/dsm.h"
#include "storage/proc.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/wait_event.h"
#include "workers.h"

#define SLOT_ATTEMPTS 20
#define SLOT_PAUSE_MS 10

typedef struct Handles
{
	int count;
	BackgroundWorkerHandle *of[FLEXIBLE_ARRAY_MEMBER];
} Handles;

static void
complain_of_slots(int size, const char *detail)
{
	ereport(ERROR,
			(errcode(ERRCODE_CONFIGURATION_LIMIT_EXCEEDED),
			 errmsg("too few background worker slots for %d workers", size),
			 errdetail_internal("%s", detail),
			 errhint("Ask for fewer workers, or raise "
					 "\"max_worker_processes\" and restart the server.")));
}

/* Refuses, before any work is done, a size that can never be had. */
void
workers_check_count(int size)
{
	if (size > max_worker_processes)
		complain_of_slots(size,
						  psprintf("The server has %d.", max_worker_processes));
}

/* Until the latch is set; a negative time is no limit. */
static void
nap(long milliseconds)
{
	(void) WaitLatch(MyLatch,
					 WL_LATCH_SET | WL_EXIT_ON_PM_DEATH |
						 (milliseconds >= 0 ? WL_TIMEOUT : 0),
					 milliseconds, PG_WAIT_EXTENSION);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
}

/* What a worker would not get by connecting: above all, what SET did. */
static ArrayType *
session_settings(void)
{
	bool isnull;

	/* At a stricter level, workers that update one row would fail. */
	setting_set_local("default_transaction_isolation", "read committed");
	sql_run("SELECT array_agg(name || '=' || setting) FROM pg_settings"
			" WHERE source IN ('client', 'session')"
			"   AND context IN ('user', 'superuser')"
			"   AND name NOT LIKE 'transaction%'");
	return DatumGetArrayTypePCopy(sql_value(1, &isnull));
}

/* Runs when the segment is detached, which an abort also does. */
static void
dismiss_workers(dsm_segment *segment, Datum arg)
{
	Handles *handles = (Handles *) DatumGetPointer(arg);

	HOLD_INTERRUPTS();
	for (int i = 0; i < handles->count; i++)
		TerminateBackgroundWorker(handles->of[i]);
	for (int i = 0; i < handles->count; i++)
		(void) WaitForBackgroundWorkerShutdown(handles->of[i]);
	RESUME_INTERRUPTS();
}

static bool
register_worker(dsm_segment *segment, int index,
				BackgroundWorkerHandle **handle)
{
	BackgroundWorker worker = {
		.bgw_type = DYNO_BENCH " worker",
		.bgw_flags =
			BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION,
		.bgw_start_time = BgWorkerStart_RecoveryFinished,
		.bgw_restart_time = BGW_NEVER_RESTART,
		.bgw_library_name = DYNO_BENCH,
		.bgw_function_name = "dyno_bench_worker_main",
		.bgw_main_arg = UInt32GetDatum(dsm_segment_handle(segment)),
		.bgw_notify_pid = MyProcPid};

	snprintf(worker.bgw_name, BGW_MAXLEN, "%s %d for PID %d", worker.bgw_type,
			 index + 1, MyProcPid);
	memcpy(worker.bgw_extra, &index, sizeof(index));

	/* The last sample's slots come free a moment after its workers stop. */
	for (int attempt = 0; attempt < SLOT_ATTEMPTS; attempt++)
	{
		if (RegisterDynamicBackgroundWorker(&worker, handle))
			return true;
		pg_usleep(SLOT_PAUSE_MS * 1000L);
		CHECK_FOR_INTERRUPTS();
	}
	return false;
}

static Handles *
start_workers(dsm_segment *segment, int size)
{
	/* An abort frees this context only after it has detached the segment. */
	MemoryContext old = MemoryContextSwitchTo(TopTransactionContext);
	Handles *handles = palloc0(offsetof(Handles, of) +
							   size * sizeof(BackgroundWorkerHandle *));

	on_dsm_detach(segment, dismiss_workers, PointerGetDatum(handles));
	for (; handles->count < size; handles->count++)
		if (!register_worker(segment, handles->count,
							 &handles->of[handles->count]))
			complain_of_slots(size,
							  psprintf("Only %d of the server's %d are free.",
									   handles->count, max_worker_processes));
	MemoryContextSwitchTo(old);
	return handles;
}

static void
complain_of_worker(const Report *report, int index)
{
	if (report->error[0])
		ereport(ERROR, (errcode(report->error_code),
						errmsg("dyno_bench worker %d failed: %s", index + 1,
							   report->error)));
	ereport(ERROR, (errcode(ERRCODE_SYSTEM_ERROR),
					errmsg("dyno_bench worker %d failed", index + 1),
					errhint("The server's log may say why.")));
}

/* Raises an error if a worker has exited with its work undone. */
static bool
all_ready_for(WorkerShared *shared, const Handles *handles, Stage stage)
{
	bool all = true;

	for (int i = 0; i < shared->size; i++)
	{
		Report *report = &shared->reports[i];
		pid_t pid;

		/* In this order, or one that finishes between the two looks failed. */
		BgwHandleStatus status = GetBackgroundWorkerPid(handles->of[i], &pid);
		Stage ready_for = pg_atomic_read_u32(&report->ready_for);

		if (status == BGWH_STOPPED && ready_for != STAGE_STOP)
			complain_of_worker(report, i);
		all &= ready_for >= stage;
	}
	pg_read_barrier();
	return all;
}

static void
enter_stage(WorkerShared *shared, Stage stage)
{
	pg_atomic_write_u32(&shared->stage, stage);
	ConditionVariableBroadcast(&shared->stage_changed);
}

/* Takes the workers through their stages, and returns when the work began. */
static double
lead(WorkerShared *shared, const Handles *handles, Length length)
{
	double started;

	while (!all_ready_for(shared, handles, STAGE_WORK))
		nap(-1);

	started = bench_clock();
	enter_stage(shared, STAGE_WORK);
	if (length.operations == 0)
	{
		double left;

		while (!all_ready_for(shared, handles, STAGE_STOP) &&
			   (left = started + length.seconds - bench_clock()) > 0)
			nap((long) ceil(left * 1000));
		enter_stage(shared, STAGE_STOP);
	}
	while (!all_ready_for(shared, handles, STAGE_STOP))
		nap(-1);

	/* They exit by themselves.  A signal would put errors in the log. */
	enter_stage(shared, STAGE_STOP);
	for (int i = 0; i < handles->count; i++)
		(void) WaitForBackgroundWorkerShutdown(handles->of[i]);
	return started;
}

static void
add_reports(const WorkerShared *shared, double started, Sample *sample)
{
	int64 updates = 0;
	int64 hot_updates = 0;

	for (int i = 0; i < shared->size; i++)
	{
		const Report *report = &shared->reports[i];

		sample->operations += report->operations;
		sample->seconds = Max(sample->seconds, report->stopped - started);
		sample->wal_bytes += report->wal_bytes;
		updates += report->updates;
		hot_updates += report->hot_updates;
	}
	if (updates > 0)
	{
		sample->updates = updates;
		sample->hot_updates = hot_updates;
	}
}

static dsm_segment *
create_segment(TaskId task, int scale, Length length, int size,
			   const ArrayType *settings)
{
	Size offset = workers_settings_offset(size);
	dsm_segment *segment = dsm_create(offset + VARSIZE(settings), 0);
	WorkerShared *shared = dsm_segment_address(segment);

	memset(shared, 0, offset);
	shared->database = MyDatabaseId;
	shared->user = GetUserId();
	shared->caller = MyLatch;
	shared->task = task;
	shared->scale = scale;
	shared->operations = length.operations;
	shared->size = size;
	pg_atomic_init_u32(&shared->stage, STAGE_PREPARE);
	ConditionVariableInit(&shared->stage_changed);
	for (int i = 0; i < size; i++)
		pg_atomic_init_u32(&shared->reports[i].ready_for, STAGE_PREPARE);
	memcpy(workers_settings(shared), settings, VARSIZE(settings));
	return segment;
}

/* Commits first.  The workers get the settings that were in force till then. */
void
workers_run(TaskId task, int scale, Length length, Sample *sample)
{
	ArrayType *settings = session_settings();
	int size = sample->cell->workers;
	dsm_segment *segment;
	WorkerShared *shared;
	double started;

	/* With a snapshot here, no row that the workers replace could be pruned. */
	bench_commit();
	InvalidateCatalogSnapshot();
	if (TransactionIdIsValid(MyProc->xmin))
		elog(ERROR, "the caller still holds a snapshot");

	segment = create_segment(task, scale, length, size, settings);
	shared = dsm_segment_address(segment);
	started = lead(shared, start_workers(segment, size), length);
	add_reports(shared, started, sample);
	dsm_detach(segment);
	pfree(settings);
}
