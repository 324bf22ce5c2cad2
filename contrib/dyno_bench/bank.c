/*
 * bank.c
 *	  Tables and transactions with the shape of pgbench's, which the published
 *	  tests used.  Rows have its widths, so pages fill at the same pace.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "dyno_bench.h"
#include "executor/spi.h"
#include "tasks.h"
#include "utils/builtins.h"

#define ACCOUNTS_PER_BRANCH 100000
#define TELLERS_PER_BRANCH 10
#define MAX_AMOUNT 5000

/* History is left out: it grows by a row a transaction whatever we do. */
#define UPDATED_TABLES                                                         \
	"unnest('{dyno_bench.scratch_accounts, dyno_bench.scratch_tellers,"        \
	" dyno_bench.scratch_branches}'::regclass[]) AS t"

/* Every statement is given all of these, as $1 and on. */
enum
{
	ARG_ACCOUNT,
	ARG_TELLER,
	ARG_BRANCH,
	ARG_AMOUNT,
	NUM_ARGS
};

#define SELECT_BALANCE                                                         \
	"SELECT balance FROM dyno_bench.scratch_accounts WHERE id = $1"

static const char *const transfer_statements[] = {
	"UPDATE dyno_bench.scratch_accounts SET balance = balance + $4 WHERE id = "
	"$1",
	SELECT_BALANCE,
	"UPDATE dyno_bench.scratch_tellers SET balance = balance + $4 WHERE id = "
	"$2",
	"UPDATE dyno_bench.scratch_branches SET balance = balance + $4 WHERE id = "
	"$3",
	"INSERT INTO dyno_bench.scratch_history VALUES ($1, $2, $3, $4, now())",
};

static int branches;
static SPIPlanPtr select_plan;
static SPIPlanPtr transfer_plans[lengthof(transfer_statements)];

void
bank_check_scale(int scale)
{
	if (scale > PG_INT32_MAX / ACCOUNTS_PER_BRANCH)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("\"scale\" must be at most %d",
							   PG_INT32_MAX / ACCOUNTS_PER_BRANCH)));
}

static void
create_balances(const char *name, int scale, int per_branch, bool padded)
{
	const char *table = quote_qualified_identifier(DYNO_BENCH, name);
	Oid types[] = {INT4OID, INT4OID, BOOLOID};
	Datum values[] = {Int32GetDatum(scale * per_branch),
					  Int32GetDatum(per_branch), BoolGetDatum(padded)};

	scratch_create(name, "id int, branch int, balance int, padding char(84)");
	sql_run_with(psprintf("INSERT INTO %s"
						  " SELECT id, (id - 1) / $2 + 1, 0,"
						  "        CASE WHEN $3 THEN '' END"
						  "   FROM (SELECT generate_series(1, $1)) AS s (id)",
						  table),
				 lengthof(types), types, values, NULL);
	sql_run(psprintf("ALTER TABLE %s ADD PRIMARY KEY (id)", table));
	bench_commit();

	/* Sets the hint bits, which the first sample would otherwise pay for. */
	sql_run(psprintf("SELECT count(padding) FROM %s", table));
}

void
bank_create_accounts(int scale)
{
	create_balances(BANK_ACCOUNTS, scale, ACCOUNTS_PER_BRANCH, true);
}

void
bank_create(int scale)
{
	bank_create_accounts(scale);
	create_balances("scratch_tellers", scale, TELLERS_PER_BRANCH, false);
	create_balances("scratch_branches", scale, 1, false);
	scratch_create("scratch_history",
				   "account int, teller int, branch int, amount int,"
				   " made timestamptz");
}

int64
bank_table_bytes(void)
{
	return sql_count("SELECT sum(pg_relation_size(t))::bigint"
					 " FROM " UPDATED_TABLES);
}

int64
bank_index_bytes(void)
{
	return sql_count("SELECT sum(pg_indexes_size(t))::bigint"
					 " FROM " UPDATED_TABLES);
}

static SPIPlanPtr
prepare(const char *statement)
{
	Oid types[NUM_ARGS] = {INT4OID, INT4OID, INT4OID, INT4OID};
	SPIPlanPtr plan = SPI_prepare(statement, NUM_ARGS, types);

	if (!plan || SPI_keepplan(plan) != 0)
		elog(ERROR, "could not prepare \"%s\"", statement);
	return plan;
}

/* A statement that misses its row is quick, and must not count as work. */
static void
execute(SPIPlanPtr plan, Datum *args, bool read_only)
{
	if (SPI_execute_plan(plan, args, NULL, read_only, 0) < 0 ||
		SPI_processed != 1)
		ereport(ERROR, (errcode(ERRCODE_DATA_EXCEPTION),
						errmsg("a row of the test's tables is missing")));
}

static Datum
pick(pg_prng_state *random, int count)
{
	return Int32GetDatum((int32) pg_prng_uint64_range(random, 1, count));
}

void
bank_begin_select(int scale)
{
	branches = scale;
	select_plan = prepare(SELECT_BALANCE);
}

void
bank_select(pg_prng_state *random)
{
	Datum args[NUM_ARGS] = {pick(random, branches * ACCOUNTS_PER_BRANCH)};

	execute(select_plan, args, true);
}

void
bank_begin_transfer(int scale)
{
	branches = scale;
	for (size_t i = 0; i < lengthof(transfer_plans); i++)
		transfer_plans[i] = prepare(transfer_statements[i]);
}

void
bank_transfer(pg_prng_state *random)
{
	Datum args[NUM_ARGS];

	args[ARG_ACCOUNT] = pick(random, branches * ACCOUNTS_PER_BRANCH);
	args[ARG_TELLER] = pick(random, branches * TELLERS_PER_BRANCH);
	args[ARG_BRANCH] = pick(random, branches);
	args[ARG_AMOUNT] = Int32GetDatum(
		(int32) pg_prng_uint64_range(random, 0, 2 * MAX_AMOUNT) - MAX_AMOUNT);

	for (size_t i = 0; i < lengthof(transfer_plans); i++)
		execute(transfer_plans[i], args, false);
}
