/*
 * records.h
 *	  The shapes of what a search tries and finds.
 */
#ifndef SEARCH_RECORDS_H
#define SEARCH_RECORDS_H

#include "common/record.h"

/* It is "search_format" in the result's definition. */
#define SEARCH_FORMAT 1

/* In a set-up, this stands for the number of rows. */
#define ROWS_VARIABLE ":rows"

/* ANALYZE reads all of so many rows, so both sides get the same statistics. */
#define SMALL_ROWS 2000
#define LARGE_ROWS 30000

/* How B can be worse than A */
#define KIND_SLOWER "slower"
#define KIND_DIFFERS "different rows"
#define KIND_FAILS "fails"
#define KIND_CRASHES "crashes"

/* Some data, and statements to try on it.  A lead or a finding has just one. */
typedef struct CaseRecord
{
	const char *origin; /* the script that it is from, or how it was made */
	json_t *setup;		/* statements */
	json_t *settings;	/* an object */
	double rows;

	/* Of a batch */
	json_t *queries;

	bool runs_all;		   /* even those whose plans agree */
	bool has_defined_rows; /* no view or function hides a LIMIT, say */
	bool needs_rows;	   /* its set-up does not fill its tables yet */

	/* Of a lead */
	const char *query;
	const char *kind;
	double slowdown;   /* B's time over A's, as screened */
	double seconds;	   /* A's time */
	double cost_ratio; /* B's estimated cost over A's */
	json_t *symptoms;  /* see symptoms.h */
	json_t *nodes;	   /* the kinds in B's plan, as keys */
	const char *error;

	/* Of a finding, which also has the fields that doc/search.md lists */
	double similar;
} CaseRecord;

#define case_get(record, field) RECORD_GET(CaseRecord, record, field)
#define case_put(record, field, value)                                         \
	RECORD_PUT(CaseRecord, record, field, value)
#define case_is(record, name) streq(case_get(record, kind), name)

#endif /* SEARCH_RECORDS_H */
