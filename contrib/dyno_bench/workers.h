/*
 * workers.h
 *	  The background workers of one sample, and the memory that they share
 *	  with the caller.
 */
#ifndef DYNO_BENCH_WORKERS_H
#define DYNO_BENCH_WORKERS_H

#include "dyno_bench.h"
#include "port/atomics.h"
#include "storage/condition_variable.h"
#include "storage/latch.h"
#include "tasks.h"
#include "utils/array.h"

/*
 * The caller leads through these, and each worker says which it is ready for.
 */
typedef enum Stage
{
	STAGE_PREPARE,
	STAGE_WORK,
	STAGE_STOP,
} Stage;

/* Written by one worker, and never while it is being timed */
typedef struct Report
{
	pg_atomic_uint32 ready_for;

	/* Valid once it is ready for STAGE_STOP */
	int64 operations;
	double stopped;
	int64 wal_bytes;
	int64 updates;
	int64 hot_updates;

	/* Valid once it has exited; empty unless it failed and could say why */
	int error_code;
	char error[512];
} Report;

typedef struct WorkerShared
{
	Oid database;
	Oid user;
	Latch *caller;
	TaskId task;
	int scale;
	int64 operations; /* for each worker; 0 to go on until STAGE_STOP */
	int size;

	pg_atomic_uint32 stage;
	ConditionVariable stage_changed;

	/* One for each worker.  The settings follow them. */
	Report reports[FLEXIBLE_ARRAY_MEMBER];
} WorkerShared;

static inline Size
workers_settings_offset(int size)
{
	return MAXALIGN(offsetof(WorkerShared, reports) + size * sizeof(Report));
}

/* The caller's settings, as an array of "name=value" */
static inline ArrayType *
workers_settings(WorkerShared *shared)
{
	return (ArrayType *) ((char *) shared +
						  workers_settings_offset(shared->size));
}

/* workers.c */
extern void workers_check_count(int size);
extern void workers_run(TaskId task, int scale, Length length, Sample *sample);

/* worker_main.c */
extern PGDLLEXPORT void dyno_bench_worker_main(Datum segment_handle);

#endif /* DYNO_BENCH_WORKERS_H */
