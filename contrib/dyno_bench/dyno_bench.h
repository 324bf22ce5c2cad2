/*
 * dyno_bench.h
 *	  What a test is made of, and the parts that all tests use.
 */
#ifndef DYNO_BENCH_H
#define DYNO_BENCH_H

#include "datatype/timestamp.h"
#include "fmgr.h"
#include "nodes/pg_list.h"

/* The extension, its library and its schema */
#define DYNO_BENCH "dyno_bench"

/* A count that does not apply, or cannot be had; stored as NULL */
#define NOT_COUNTED (-1)

/* One combination of the things that a test varies */
typedef struct Cell
{
	const char *variant;
	int choice; /* the variant, in the test's own terms */
	int workers;
} Cell;

/* One measurement of one cell */
typedef struct Sample
{
	const Cell *cell;
	int round;
	int64 operations;
	double seconds;
	int64 wal_bytes;
	int64 forced_wal_flushes;
	int64 updates;
	int64 hot_updates;
	int64 table_growth_bytes;
	int64 index_growth_bytes;
} Sample;

typedef struct Test
{
	const char *name;
	const char *arguments; /* JSON, for the record */
	List *cells;
	int rounds;
	void (*prepare)(void *arg); /* may be NULL */
	void (*measure)(void *arg, Sample *sample);
	void *arg;
} Test;

/* How long each worker works in a sample */
typedef struct Length
{
	double seconds;
	int64 operations; /* if not 0, this counts instead */
} Length;

/* dyno_bench.c */
extern void bench_check_caller(FunctionCallInfo fcinfo);
extern void bench_add_cell(Test *test, const char *variant, int choice,
						   int workers);
extern void bench_run(const Test *test);
extern void bench_commit(void);
extern double bench_clock(void);
extern int bench_cpus(void);

/* arguments.c */
extern void argument_require(FunctionCallInfo fcinfo, int n, const char *name);
extern int argument_count(FunctionCallInfo fcinfo, int n, const char *name);
extern int64 argument_big_count(FunctionCallInfo fcinfo, int n,
								const char *name);
extern Length argument_length(FunctionCallInfo fcinfo, int n,
							  const char *count_name);
extern List *argument_counts(FunctionCallInfo fcinfo, int n, const char *name);
extern List *argument_strings(FunctionCallInfo fcinfo, int n, const char *name);
extern int argument_choice(const char *given, const char *name,
						   const char *const *choices, int nchoices);

/* results.c */
extern void results_store(const Test *test, TimestampTz started,
						  const List *samples);

/* scratch.c */
extern void scratch_create(const char *name, const char *columns);
extern Oid scratch_oid(const char *name);
extern void scratch_drop_all(void);

/* sql.c */
extern void sql_run(const char *query);
extern void sql_run_with(const char *query, int nargs, Oid *types,
						 Datum *values, const char *nulls);
extern Datum sql_value(int column, bool *isnull);
extern int64 sql_count(const char *query);
extern void setting_set_local(const char *name, const char *value);
extern bool setting_exists(const char *name);

#define NEEDS_PG_DYNO_HINT                                                     \
	"Use a server with the pgdyno patches, and with pg_dyno in "               \
	"\"shared_preload_libraries\"."

#endif /* DYNO_BENCH_H */
