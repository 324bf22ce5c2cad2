/*
 * counts.h
 *	  What the instruction counts of a stored cell show.
 */
#ifndef ANALYSIS_COUNTS_H
#define ANALYSIS_COUNTS_H

#include "common/record.h"

/* doc/counts.md describes these fields.  All counts are per transaction. */
typedef struct CountsRecord
{
	const char *counter;
	double transactions;
	double a;
	double b;
	json_t *repeats; /* an array of counts for each side */
	json_t *cached;	 /* a boolean for each side */
	json_t *functions;
	json_t *moves;
	json_t *unsteady;
} CountsRecord;

#define counts_get(counts, field) RECORD_GET(CountsRecord, counts, field)
#define counts_put(counts, field, value)                                       \
	RECORD_PUT(CountsRecord, counts, field, value)

/* NULL unless the cell was counted, and has samples */
extern json_t *counts_summarise(const json_t *cell);

/* For each side whose counts did not repeat, a sentence that says how */
extern char *counts_describe_unsteady(const json_t *counts);

#endif /* ANALYSIS_COUNTS_H */
