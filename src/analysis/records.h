/*
 * records.h
 *	  The fields of a cell's summary and of a verdict.
 */
#ifndef ANALYSIS_RECORDS_H
#define ANALYSIS_RECORDS_H

#include "store/records.h"

/* doc/results.md describes these fields, and those of the next record. */
typedef struct CellSummary
{
	const char *label;
	const char *series;
	json_t *workload;
	const char *timed;
	double load_transactions;
	json_t *names;
	const char *subject;
	double rival;
	double clients;
	bool oversubscribed;
	bool unlike_node;
	const char *method;
	const char *driver;
	const char *reason;
	double slice;
	bool steady;
	double rounds;
	bool writes;
	bool foreground_only;
	double checkpoints;
	double vacuums;
	json_t *sides;	/* of SideRecord, if there are two */
	json_t *counts; /* see counts.h */
	json_t *explanation;
	json_t *published;

	/* If there is one side */
	json_t *build;
	json_t *metrics;
	json_t *intervals;
	json_t *locks;
	json_t *timelines;
	json_t *stalls;
} CellSummary;

/* These are among the fields of a cell's summary, or of a step of a bisect. */
typedef struct VerdictRecord
{
	const char *verdict;
	double speed_ratio;
	double low;
	double high;
	double value_before; /* the mean of the metric on A */
	double value_after;
	double rounds;
	double round_sd;
	double seconds;
	double observed_transactions;
	double observed_seconds;
	double rounds_for_interval;
	double rounds_for_same;
	double seconds_to_settle;
	double background_difference;
	const char *failed_side;
	const char *error;
} VerdictRecord;

#define summary_get(summary, field) RECORD_GET(CellSummary, summary, field)
#define summary_has(summary, field) RECORD_HAS(CellSummary, summary, field)
#define summary_put(summary, field, value)                                     \
	RECORD_PUT(CellSummary, summary, field, value)

#define verdict_get(verdict, field) RECORD_GET(VerdictRecord, verdict, field)
#define verdict_has(verdict, field) RECORD_HAS(VerdictRecord, verdict, field)
#define verdict_put(verdict, field, value)                                     \
	RECORD_PUT(VerdictRecord, verdict, field, value)

#endif /* ANALYSIS_RECORDS_H */
