/*
 * worker_main.c
 *	  A background worker: repeats one task's step, and reports how often.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/instrument.h"
#include "executor/spi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "postmaster/bgworker.h"
#include "storage/dsm.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"
#include "workers.h"

static WorkerShared *shared;
static Report *report;
static emit_log_hook_type prev_emit_log_hook;

/* A hook and not PG_CATCH, so that FATAL errors reach the caller too. */
static void
report_error(ErrorData *error)
{
	if (report && !report->error[0] && error->elevel >= ERROR && error->message)
	{
		report->error_code = error->sqlerrcode;
		memcpy(report->error, error->message,
			   pg_mbcliplen(error->message, (int) strlen(error->message),
							sizeof(report->error) - 1));
	}
	if (prev_emit_log_hook)
		prev_emit_log_hook(error);
}

static void
forget_report(dsm_segment *segment, Datum arg)
{
	report = NULL;
}

static void
attach_segment(dsm_handle handle, int index)
{
	/* With no resource owner yet, it stays mapped until we exit. */
	dsm_segment *segment = dsm_attach(handle);

	if (!segment)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("the test that started this worker is over")));
	shared = dsm_segment_address(segment);
	report = &shared->reports[index];
	on_dsm_detach(segment, forget_report, (Datum) 0);
	prev_emit_log_hook = emit_log_hook;
	emit_log_hook = report_error;
}

/* Tells the caller that we are ready, and waits for the others. */
static void
await_stage(Stage stage)
{
	pg_write_barrier();
	pg_atomic_write_u32(&report->ready_for, stage);
	SetLatch(shared->caller);

	while (pg_atomic_read_u32(&shared->stage) < stage)
		ConditionVariableSleep(&shared->stage_changed, PG_WAIT_EXTENSION);
	ConditionVariableCancelSleep();
}

static void
begin_transaction(void)
{
	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();
	SPI_connect();
	PushActiveSnapshot(GetTransactionSnapshot());
}

static void
commit_transaction(void)
{
	PopActiveSnapshot();
	SPI_finish();
	CommitTransactionCommand();
}

static void
step(const Task *task, pg_prng_state *random)
{
	CHECK_FOR_INTERRUPTS();
	if (task->step_is_transaction)
		begin_transaction();
	task->step(random);
	if (task->step_is_transaction)
		commit_transaction();
}

static bool
has_more_to_do(int64 done)
{
	if (shared->operations > 0)
		return done < shared->operations;
	return pg_atomic_read_u32(&shared->stage) == STAGE_WORK;
}

static void
work(const Task *task, int index)
{
	pg_prng_state random;
	uint64 wal_before;
	int64 done = 0;

	/* Every sample gets the same keys, and every worker its own. */
	pg_prng_seed(&random, index);

	/* The first step fills this process's caches. */
	step(task, &random);
	await_stage(STAGE_WORK);

	wal_before = pgWalUsage.wal_bytes;
	do
		step(task, &random);
	while (has_more_to_do(++done));

	report->stopped = bench_clock();
	report->operations = done;
	report->wal_bytes = (int64) (pgWalUsage.wal_bytes - wal_before);
}

/* We never flush our statistics, so the view has all our transactions. */
static void
count_updates(void)
{
	bool isnull;

	sql_run("SELECT coalesce(sum(n_tup_upd), 0)::bigint,"
			"       coalesce(sum(n_tup_hot_upd), 0)::bigint"
			"  FROM pg_stat_xact_user_tables WHERE schemaname = 'dyno_bench'");
	report->updates = DatumGetInt64(sql_value(1, &isnull));
	report->hot_updates = DatumGetInt64(sql_value(2, &isnull));
}

void
dyno_bench_worker_main(Datum segment_handle)
{
	const Task *task;
	int index;

	pqsignal(SIGTERM, die);
	BackgroundWorkerUnblockSignals();

	memcpy(&index, MyBgworkerEntry->bgw_extra, sizeof(index));
	attach_segment(DatumGetUInt32(segment_handle), index);
	task = &tasks[shared->task];
	BackgroundWorkerInitializeConnectionByOid(shared->database, shared->user,
											  0);
	pgstat_report_activity(STATE_RUNNING, MyBgworkerEntry->bgw_name);

	begin_transaction();
	ProcessGUCArray(workers_settings(shared), PGC_SUSET, PGC_S_SESSION,
					GUC_ACTION_SET);
	commit_transaction();

	begin_transaction();
	if (task->begin)
		task->begin(shared->scale);
	if (task->step_is_transaction)
	{
		commit_transaction();
		work(task, index);
		begin_transaction();
	}
	else
		work(task, index);
	if (task->end)
		task->end();
	commit_transaction();

	if (shared->task == TASK_TRANSFER)
	{
		begin_transaction();
		count_updates();
		commit_transaction();
	}

	/* Exiting takes locks and CPU, which those still at work would feel. */
	await_stage(STAGE_STOP);
}
