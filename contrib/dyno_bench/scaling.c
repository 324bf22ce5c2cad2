/*
 * scaling.c
 *	  dyno_bench.scaling(): how a path's rate grows with the number of workers.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "workers.h"

static const char *const path_names[NUM_PATHS] = {
	[TASK_SELECT_ONLY] = "select_only",
	[TASK_SNAPSHOT] = "snapshot",
	[TASK_WAL_INSERT] = "wal_insert",
	[TASK_BUFFER_LOOKUP] = "buffer_lookup",
	[TASK_RELATION_SIZE] = "relation_size",
};

typedef struct Scaling
{
	int scale;
	Length length;
} Scaling;

static void
prepare(void *arg)
{
	const Scaling *options = arg;

	bank_create_accounts(options->scale);
	if (sql_count("SELECT pg_total_relation_size('dyno_bench." BANK_ACCOUNTS
				  "')") > (int64) NBuffers * BLCKSZ)
		ereport(WARNING,
				(errmsg("scale %d does not fit in \"shared_buffers\"",
						options->scale),
				 errdetail("The paths select_only and buffer_lookup will "
						   "include reads and evictions.")));
	bench_commit();
	sql_run("CHECKPOINT");
}

static void
measure(void *arg, Sample *sample)
{
	const Scaling *options = arg;
	TaskId path = sample->cell->choice;

	workers_run(path, options->scale, options->length, sample);

	/* Or the next sample would share the machine with writing all that out. */
	if (path == TASK_WAL_INSERT)
		sql_run("CHECKPOINT");
}

static List *
paths_argument(FunctionCallInfo fcinfo, int n)
{
	List *paths = NIL;
	ListCell *lc;

	if (PG_ARGISNULL(n))
	{
		for (int path = 0; path < NUM_PATHS; path++)
			paths = lappend_int(paths, path);
		return paths;
	}
	foreach(lc, argument_strings(fcinfo, n, "paths"))
		paths = lappend_int(
			paths, argument_choice(lfirst(lc), "paths", path_names, NUM_PATHS));
	return paths;
}

/* Powers of two, up to the first that is more than the CPUs */
static List *
default_workers(void)
{
	int cpus = bench_cpus();
	List *counts = list_make1_int(1);

	for (int count = 2; count <= 2 * cpus; count *= 2)
	{
		/* The logical replication launcher usually has one slot. */
		if (count >= max_worker_processes)
		{
			ereport(NOTICE, (errmsg("stopping at %d workers on %d CPUs",
									count / 2, cpus),
							 errhint("Raise \"max_worker_processes\" to go "
									 "further.")));
			break;
		}
		counts = lappend_int(counts, count);
	}
	return counts;
}

PG_FUNCTION_INFO_V1(dyno_bench_scaling);

Datum
dyno_bench_scaling(PG_FUNCTION_ARGS)
{
	Scaling options;
	Test test = {.name = "scaling",
				 .prepare = prepare,
				 .measure = measure,
				 .arg = &options};
	List *paths;
	List *workers;
	ListCell *path;
	ListCell *count;

	bench_check_caller(fcinfo);
	paths = paths_argument(fcinfo, 0);
	workers = PG_ARGISNULL(1) ? default_workers()
							  : argument_counts(fcinfo, 1, "workers");
	options.scale = argument_count(fcinfo, 2, "scale");
	bank_check_scale(options.scale);
	options.length = argument_length(fcinfo, 3, "operations");
	test.rounds = argument_count(fcinfo, 5, "rounds");

	foreach(count, workers)
		workers_check_count(lfirst_int(count));
	foreach(path, paths)
		foreach(count, workers)
			bench_add_cell(&test, path_names[lfirst_int(path)],
						   lfirst_int(path), lfirst_int(count));

	test.arguments = psprintf("{\"scale\": %d}", options.scale);
	bench_run(&test);
	PG_RETURN_VOID();
}
