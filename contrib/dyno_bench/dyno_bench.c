/*
 * dyno_bench.c
 *	  The course of a test: its rounds, and the cleaning up after it.
 *
 * A procedure checks its arguments, describes a Test and hands it to
 * bench_run().  Workers can only use tables that are committed, so rolling
 * back does not undo a test; we drop its tables ourselves, however it ends.
 *
 * The module uses no symbol of the patches or of pg_dyno.  It reaches them
 * through settings and views, so that it also loads into a stock server.
 */
#include "postgres.h"

#include <sched.h>
#include <unistd.h>

#include "access/xact.h"
#include "dyno_bench.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "portability/instr_time.h"
#include "storage/ipc.h"
#include "storage/lock.h"
#include "tcop/utility.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

PG_MODULE_MAGIC;

/* "dyno", "bnch".  In no database, so SQL's advisory locks cannot collide. */
static const LOCKTAG one_test_lock = {.locktag_field1 = InvalidOid,
									  .locktag_field2 = 0x64796e6f,
									  .locktag_field3 = 0x626e6368,
									  .locktag_field4 = 2,
									  .locktag_type = LOCKTAG_ADVISORY,
									  .locktag_lockmethodid = USER_LOCKMETHOD};

static bool test_in_progress = false;

void
bench_check_caller(FunctionCallInfo fcinfo)
{
	if (!superuser())
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
						errmsg("only a superuser can run dyno_bench's tests")));

	if (!fcinfo->context || !IsA(fcinfo->context, CallContext) ||
		castNode(CallContext, fcinfo->context)->atomic || IsSubTransaction())
		ereport(ERROR,
				(errcode(ERRCODE_ACTIVE_SQL_TRANSACTION),
				 errmsg("dyno_bench's tests cannot run inside a transaction "
						"block or a function"),
				 errdetail("A test commits as it goes."),
				 errhint("Send the CALL by itself, with autocommit on.")));

	PreventCommandIfReadOnly("a test of dyno_bench");
}

/* Ignores a repeat: results have one sample for each cell and round. */
void
bench_add_cell(Test *test, const char *variant, int choice, int workers)
{
	ListCell *lc;
	Cell *cell;

	foreach(lc, test->cells)
	{
		cell = lfirst(lc);
		if (cell->choice == choice && cell->workers == workers)
			return;
	}
	cell = palloc(sizeof(Cell));
	*cell = (Cell){variant, choice, workers};
	test->cells = lappend(test->cells, cell);
}

/* Leaves us in a new transaction that has no snapshot yet. */
void
bench_commit(void)
{
	SPI_commit();

	/* A procedure with a SET clause would not be allowed to commit. */
	setting_set_local("search_path", "pg_catalog, pg_temp");
}

/* Seconds on a clock that all processes share */
double
bench_clock(void)
{
	instr_time now;

	INSTR_TIME_SET_CURRENT(now);
	return INSTR_TIME_GET_DOUBLE(now);
}

/* The CPUs that the server may run on */
int
bench_cpus(void)
{
#ifdef CPU_COUNT
	cpu_set_t allowed;

	/* Workers inherit the postmaster's set, whatever was done to ours. */
	if (sched_getaffinity(PostmasterPid, sizeof(allowed), &allowed) == 0)
		return CPU_COUNT(&allowed);
#endif
	return (int) sysconf(_SC_NPROCESSORS_ONLN);
}

/*
 * Every second round goes backwards.  Over a pair of rounds all cells then
 * have the same mean position, so that a steady drift favours none.
 */
static List *
take_samples(const Test *test)
{
	int ncells = list_length(test->cells);
	List *samples = NIL;

	for (int round = 1; round <= test->rounds; round++)
		for (int i = 0; i < ncells; i++)
		{
			Sample *sample = palloc(sizeof(Sample));

			*sample = (Sample){
				.cell = list_nth(test->cells, round % 2 ? i : ncells - 1 - i),
				.round = round,
				.forced_wal_flushes = NOT_COUNTED,
				.updates = NOT_COUNTED,
				.hot_updates = NOT_COUNTED,
				.table_growth_bytes = NOT_COUNTED,
				.index_growth_bytes = NOT_COUNTED};
			test->measure(test->arg, sample);
			bench_commit();
			samples = lappend(samples, sample);
		}
	return samples;
}

static void
run_to_end(const Test *test)
{
	TimestampTz started = GetCurrentTimestamp();
	List *samples;

	SPI_connect_ext(SPI_OPT_NONATOMIC);
	bench_commit();

	/* A crash may have left some. */
	scratch_drop_all();
	if (test->prepare)
		test->prepare(test->arg);
	bench_commit();

	samples = take_samples(test);

	/* Stored last and at once, so that a failed test has no figures. */
	scratch_drop_all();
	results_store(test, started, samples);
	SPI_commit();
	SPI_finish();
}

/* Leaves us outside any transaction.  The abort also stops the workers. */
static void
abandon_test(void)
{
	AbortOutOfAnyTransaction();
	StartTransactionCommand();
	scratch_drop_all();
	CommitTransactionCommand();
}

static void
abandon_test_at_exit(int code, Datum arg)
{
	if (test_in_progress)
		abandon_test();
}

static void
run_or_abandon(const Test *test)
{
	MemoryContext context = CurrentMemoryContext;

	PG_TRY();
	{
		run_to_end(test);
	}
	PG_CATCH();
	{
		ErrorData *error;

		/*
		 * We may end the transaction under our callers, since none can catch
		 * the error and go on: that takes a subtransaction, which
		 * bench_check_caller() refuses.  They do expect one to abort.
		 */
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		abandon_test();
		StartTransactionCommand();
		ReThrowError(error);
	}
	PG_END_TRY();
}

void
bench_run(const Test *test)
{
	static bool exit_callback_set = false;

	if (!exit_callback_set)
	{
		before_shmem_exit(abandon_test_at_exit, (Datum) 0);
		exit_callback_set = true;
	}

	if (LockAcquire(&one_test_lock, ExclusiveLock, true, true) ==
		LOCKACQUIRE_NOT_AVAIL)
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_IN_USE),
				 errmsg("another test of dyno_bench is running on this server"),
				 errdetail("Each would disturb the other's figures.")));

	test_in_progress = true;
	PG_TRY();
	{
		run_or_abandon(test);
	}
	PG_FINALLY();
	{
		test_in_progress = false;
		LockRelease(&one_test_lock, ExclusiveLock, true);
	}
	PG_END_TRY();
}
