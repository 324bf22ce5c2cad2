/*
 * copy_ring.c
 *	  dyno_bench.copy_ring(): how the size of COPY's buffer ring changes the
 *	  time of a load.
 *
 * COPY reads its text from memory, a block of rows over and over.  The table
 * has no index, so repeats cost what new rows would, and no file is needed.
 */
#include "postgres.h"

#include "access/table.h"
#include "commands/copy.h"
#include "commands/extension.h"
#include "common/pg_prng.h"
#include "dyno_bench.h"
#include "executor/instrument.h"
#include "miscadmin.h"
#include "parser/parse_relation.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#define RING_SETTING "dyno.ring_bulkwrite"
#define TABLE_NAME "scratch_readings"
#define BLOCK_KB (BLCKSZ / 1024)
#define STOCK_RING_KB (16 * 1024)
#define INPUT_ROWS 1000

static const int published_sizes_kb[] = {
	0, 256, 1024, 4 * 1024, 8 * 1024, 16 * 1024, 64 * 1024};

/* Static, because COPY passes its callback no argument of ours */
static struct
{
	StringInfoData text; /* INPUT_ROWS rows of one width */
	int64 repeats;		 /* of the whole text, still to come */
	int tail;			 /* the bytes of it that come after those */
} input;

static void
begin_input(int64 rows)
{
	pg_prng_state random;

	pg_prng_seed(&random, 0);
	initStringInfo(&input.text);
	for (int i = 0; i < INPUT_ROWS; i++)
	{
		appendStringInfo(&input.text, "%07d\t%03d\t%019lld\t", i, i,
						 (long long) (pg_prng_uint64(&random) >> 1));
		for (int word = 0; word < 7; word++)
			appendStringInfo(&input.text, "%08x", pg_prng_uint32(&random));
		appendStringInfoChar(&input.text, '\n');
	}
	input.repeats = rows / INPUT_ROWS;
	input.tail = (int) (rows % INPUT_ROWS) * (input.text.len / INPUT_ROWS);
}

static int
read_input(void *buffer, int min_bytes, int max_bytes)
{
	int done = 0;

	while (done < max_bytes)
	{
		int end = input.repeats > 0 ? input.text.len : input.tail;
		int bytes = Min(max_bytes - done, end - input.text.cursor);

		if (bytes == 0)
			break;
		memcpy((char *) buffer + done, input.text.data + input.text.cursor,
			   bytes);
		done += bytes;
		input.text.cursor += bytes;
		if (input.text.cursor == input.text.len)
		{
			input.text.cursor = 0;
			input.repeats--;
		}
	}
	return done;
}

static int64
copy_input(void)
{
	MemoryContext old = MemoryContextSwitchTo(TopTransactionContext);
	Relation table = table_open(scratch_oid(TABLE_NAME), RowExclusiveLock);
	ParseState *parser = make_parsestate(NULL);
	CopyFromState copy;
	uint64 rows;

	PushActiveSnapshot(GetTransactionSnapshot());
	(void) addRangeTableEntryForRelation(parser, table, RowExclusiveLock, NULL,
										 false, false);
	copy =
		BeginCopyFrom(parser, table, NULL, NULL, false, read_input, NIL, NIL);
	rows = CopyFrom(copy);
	EndCopyFrom(copy);
	PopActiveSnapshot();
	table_close(table, NoLock);
	MemoryContextSwitchTo(old);
	return (int64) rows;
}

/* The whole server's count, if pg_dyno is loaded and this database has it */
static int64
forced_wal_flushes(void)
{
	bool isnull;

	if (!setting_exists(RING_SETTING) ||
		!OidIsValid(get_extension_oid("pg_dyno", true)))
		return NOT_COUNTED;
	sql_run("SELECT nspname FROM pg_extension e"
			"  JOIN pg_namespace n ON n.oid = extnamespace"
			" WHERE extname = 'pg_dyno'");
	return sql_count(psprintf(
		"SELECT wal_flushes FROM %s.pg_dyno_rings WHERE ring = 'bulkwrite'",
		quote_identifier(NameStr(*DatumGetName(sql_value(1, &isnull))))));
}

static void
measure(void *arg, Sample *sample)
{
	int64 flushes_before;
	uint64 wal_before;
	double started;

	/* Committed before the load, so that no wal_level lets COPY skip WAL. */
	scratch_drop_all();
	scratch_create(TABLE_NAME,
				   "id bigint, sensor int, reading bigint, note text");
	bench_commit();
	sql_run("CHECKPOINT");

	if (setting_exists(RING_SETTING))
		setting_set_local(RING_SETTING, psprintf("%d", sample->cell->choice));
	begin_input(*(const int64 *) arg);
	flushes_before = forced_wal_flushes();
	wal_before = pgWalUsage.wal_bytes;

	started = bench_clock();
	sample->operations = copy_input();
	bench_commit();
	sample->seconds = bench_clock() - started;

	sample->wal_bytes = (int64) (pgWalUsage.wal_bytes - wal_before);
	if (flushes_before != NOT_COUNTED)
	{
		int64 flushes = forced_wal_flushes() - flushes_before;

		/* It goes down if someone resets the counters. */
		sample->forced_wal_flushes = flushes >= 0 ? flushes : NOT_COUNTED;
	}
	pfree(input.text.data);
}

static int
largest_ring_kb(void)
{
	return NBuffers / 8 * BLOCK_KB;
}

static int
stock_ring_kb(void)
{
	return Min(STOCK_RING_KB, largest_ring_kb());
}

static const char *
ring_name(int kb)
{
	if (kb == 0)
		return "none";
	return kb % 1024 == 0 ? psprintf("%dMB", kb / 1024) : psprintf("%dkB", kb);
}

static void
add_possible_rings(Test *test)
{
	if (!setting_exists(RING_SETTING))
	{
		ereport(NOTICE, (errmsg("measuring only PostgreSQL's own ring: other "
								"sizes need pg_dyno"),
						 errhint(NEEDS_PG_DYNO_HINT)));
		bench_add_cell(test, ring_name(stock_ring_kb()), stock_ring_kb(), 1);
		return;
	}
	for (size_t i = 0; i < lengthof(published_sizes_kb); i++)
	{
		int kb = published_sizes_kb[i];

		if (kb <= largest_ring_kb())
			bench_add_cell(test, ring_name(kb), kb, 1);
		else
			ereport(NOTICE, (errmsg("leaving out the ring of %s, which is over "
									"an eighth of \"shared_buffers\"",
									ring_name(kb))));
	}
}

static void
add_given_ring(Test *test, const char *size)
{
	int kb = 0;

	if (pg_strcasecmp(size, ring_name(0)) != 0 &&
		(!parse_int(size, &kb, GUC_UNIT_KB, NULL) || kb < 0 ||
		 kb % BLOCK_KB != 0))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("invalid value in \"ring_sizes\": \"%s\"", size),
						errhint("Give \"none\", or a multiple of %d kB such as "
								"\"256kB\" or \"4MB\".",
								BLOCK_KB)));

	/* PostgreSQL would cut it down, and the row would have the wrong name. */
	if (kb > largest_ring_kb())
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("a ring of %s is over an eighth of "
							   "\"shared_buffers\"",
							   ring_name(kb))));
	if (kb != stock_ring_kb() && !setting_exists(RING_SETTING))
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("ring size \"%s\" needs pg_dyno", size),
						errhint(NEEDS_PG_DYNO_HINT)));
	bench_add_cell(test, ring_name(kb), kb, 1);
}

PG_FUNCTION_INFO_V1(dyno_bench_copy_ring);

Datum
dyno_bench_copy_ring(PG_FUNCTION_ARGS)
{
	int64 rows;
	Test test = {.name = "copy_ring", .measure = measure, .arg = &rows};
	ListCell *lc;

	bench_check_caller(fcinfo);
	rows = argument_big_count(fcinfo, 1, "rows");
	test.rounds = argument_count(fcinfo, 2, "rounds");

	if (PG_ARGISNULL(0))
		add_possible_rings(&test);
	else
		foreach(lc, argument_strings(fcinfo, 0, "ring_sizes"))
			add_given_ring(&test, lfirst(lc));

	test.arguments = psprintf("{\"rows\": " INT64_FORMAT "}", rows);
	bench_run(&test);
	PG_RETURN_VOID();
}
