/*
 * tasks.h
 *	  The operations that workers repeat, and the tables that they use.
 */
#ifndef DYNO_BENCH_TASKS_H
#define DYNO_BENCH_TASKS_H

#include "common/pg_prng.h"

/* The paths of dyno_bench.scaling() come first. */
typedef enum TaskId
{
	TASK_SELECT_ONLY,
	TASK_SNAPSHOT,
	TASK_WAL_INSERT,
	TASK_BUFFER_LOOKUP,
	TASK_RELATION_SIZE,
	TASK_TRANSFER,
} TaskId;

#define NUM_PATHS (TASK_RELATION_SIZE + 1)

typedef struct Task
{
	/* Runs in a transaction, with SPI connected; may be NULL */
	void (*begin)(int scale);

	/* One operation */
	void (*step)(pg_prng_state *random);

	/* Undoes begin(); may be NULL */
	void (*end)(void);

	/* If not, one transaction spans begin(), all the steps and end(). */
	bool step_is_transaction;
} Task;

/* tasks.c */
extern const Task tasks[];

/* bank.c */
#define BANK_ACCOUNTS "scratch_accounts"

extern void bank_check_scale(int scale);
extern void bank_create_accounts(int scale);
extern void bank_create(int scale);
extern int64 bank_table_bytes(void);
extern int64 bank_index_bytes(void);
extern void bank_begin_select(int scale);
extern void bank_select(pg_prng_state *random);
extern void bank_begin_transfer(int scale);
extern void bank_transfer(pg_prng_state *random);

#endif /* DYNO_BENCH_TASKS_H */
