/*
 * records.h
 *	  The shape of a stored result, as store_load() returns it.
 */
#ifndef STORE_RECORDS_H
#define STORE_RECORDS_H

#include "common/record.h"

typedef struct ResultRecord
{
	const char *id;
	const char *kind;
	const char *created;
	const char *status;
	const char *error;
	const char *imported;
	json_t *machine;
	json_t *plan;  /* the experiment's definition; no query plan */
	json_t *cells; /* of CellRecord */
} ResultRecord;

typedef struct CellRecord
{
	const char *label;
	const char *series;
	const char *instrument;
	json_t *workload;
	double clients;
	json_t *sides;	   /* of SideRecord */
	const char *timed; /* see workload_timed_unit() */

	/* If the sides have names, or there is more than one B */
	json_t *names;		 /* of A and of B */
	const char *subject; /* the label, less B's name */
	double rival;		 /* B's place among the SPECs, from 1 */

	/* How it was measured */
	const char *method;
	const char *counter; /* only if instructions were counted */
	const char *driver;
	const char *reason;
	double slice;
	double ordinary_seconds; /* of a round; only if they are short and long
								instead */
	bool steady;
	bool hastened; /* its checkpoints were not spread out */
	bool pin;
	double trial_seconds;
	double load_transactions;
	bool borrows_clients; /* B's \shell commands ran the programs of the base */

	/* What came of that */
	json_t *samples; /* of SampleRecord, round by round, A before B */
	json_t *unpaired;
	json_t *failure;
	json_t *incidents;

	/* From --explain */
	json_t *evidence; /* of SampleRecord */
	json_t *plans;
	json_t *waits;	/* for each side, from wait_sampler_stop() */
	json_t *counts; /* a CellRecord with only a counter and samples */
	json_t *gaps;	/* why a part of the explanation is missing */
	bool explained;

	/* From a bisect */
	json_t *pair;
	double build_seconds;

	/* From a replay: the contrast that a cell with two sides is for */
	const char *finding;

	/* From Slurm */
	json_t *job;
	json_t *machine;
} CellRecord;

typedef struct SideRecord
{
	json_t *build;
	const char *compiler;
	json_t *settings; /* that the user or the workload chose */
	json_t *in_effect;
	json_t *missing_hooks; /* see hooks_missing(); absent if there are none */
	json_t *initdb_args;
	const char *kernel;
	const char *prepare;
	json_t *machine;

	/* Only in a cell's summary */
	json_t *metrics;
	json_t *intervals;
	json_t *locks;
} SideRecord;

typedef struct SampleRecord
{
	double round;
	double side; /* 0 for A, 1 for B */
	const char *taken;
	json_t *metrics; /* see workload/metric_table.h */
	json_t *details;
} SampleRecord;

#define result_get(result, field) RECORD_GET(ResultRecord, result, field)
#define result_has(result, field) RECORD_HAS(ResultRecord, result, field)
#define result_put(result, field, value)                                       \
	RECORD_PUT(ResultRecord, result, field, value)

#define cell_get(cell, field) RECORD_GET(CellRecord, cell, field)
#define cell_has(cell, field) RECORD_HAS(CellRecord, cell, field)
#define cell_put(cell, field, value) RECORD_PUT(CellRecord, cell, field, value)

#define side_get(side, field) RECORD_GET(SideRecord, side, field)
#define side_has(side, field) RECORD_HAS(SideRecord, side, field)
#define side_put(side, field, value) RECORD_PUT(SideRecord, side, field, value)

#define sample_get(sample, field) RECORD_GET(SampleRecord, sample, field)
#define sample_has(sample, field) RECORD_HAS(SampleRecord, sample, field)
#define sample_put(sample, field, value)                                       \
	RECORD_PUT(SampleRecord, sample, field, value)

#endif /* STORE_RECORDS_H */
