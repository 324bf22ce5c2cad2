/*
 * results.c
 *	  Storing a finished test.  The view dyno_bench.results sums it up.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "dyno_bench.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

static int
store_run(const Test *test, TimestampTz started)
{
	Oid types[] = {TEXTOID, TEXTOID, TIMESTAMPTZOID, INT4OID};
	Datum values[] = {
		CStringGetTextDatum(test->name), CStringGetTextDatum(test->arguments),
		TimestampTzGetDatum(started), Int32GetDatum(bench_cpus())};
	bool isnull;

	sql_run_with("INSERT INTO dyno_bench.runs"
				 " (test, arguments, started, cpus, server_version)"
				 " VALUES ($1, $2::jsonb, $3, $4,"
				 "         current_setting('server_version'))"
				 " RETURNING run",
				 lengthof(types), types, values, NULL);
	return DatumGetInt32(sql_value(1, &isnull));
}

static void
store_sample(int run, int number, const Sample *sample)
{
	const struct
	{
		Oid type;
		Datum value;
	} columns[] = {
		{INT4OID, Int32GetDatum(run)},
		{INT4OID, Int32GetDatum(number)},
		{INT4OID, Int32GetDatum(sample->round)},
		{TEXTOID, CStringGetTextDatum(sample->cell->variant)},
		{INT4OID, Int32GetDatum(sample->cell->workers)},
		{INT8OID, Int64GetDatum(sample->operations)},
		{FLOAT8OID, Float8GetDatum(sample->seconds)},
		{INT8OID, Int64GetDatum(sample->wal_bytes)},
		{INT8OID, Int64GetDatum(sample->forced_wal_flushes)},
		{INT8OID, Int64GetDatum(sample->updates)},
		{INT8OID, Int64GetDatum(sample->hot_updates)},
		{INT8OID, Int64GetDatum(sample->table_growth_bytes)},
		{INT8OID, Int64GetDatum(sample->index_growth_bytes)},
	};
	Oid types[lengthof(columns)];
	Datum values[lengthof(columns)];
	char nulls[lengthof(columns)];

	for (size_t i = 0; i < lengthof(columns); i++)
	{
		types[i] = columns[i].type;
		values[i] = columns[i].value;
		nulls[i] = ' ';
		if (types[i] == INT8OID && DatumGetInt64(values[i]) == NOT_COUNTED)
			nulls[i] = 'n';
	}
	sql_run_with("INSERT INTO dyno_bench.samples VALUES"
				 " ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)",
				 lengthof(columns), types, values, nulls);
}

void
results_store(const Test *test, TimestampTz started, const List *samples)
{
	int run = store_run(test, started);

	for (int i = 0; i < list_length(samples); i++)
		store_sample(run, i + 1, list_nth(samples, i));
	ereport(NOTICE, (errmsg("see run %d in dyno_bench.results", run)));
}
