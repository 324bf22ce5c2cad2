/*
 * summary.h
 *	  The JSON fields of a stored result of "pgdyno survey".
 */
#ifndef SURVEY_SUMMARY_H
#define SURVEY_SUMMARY_H

#include "analysis/records.h"

#define NOT_TIMED "not timed"

/*
 * What a survey stores of each workload, beside a cell's label, workload and
 * clients, and a verdict's error.  The cells of its document have them too.
 */
typedef struct SurveyedRecord
{
	const char *area;
	const char *title;
	bool always_timed;
	bool is_timed;
	double instructions_a; /* per transaction */
	double instructions_b;
	double instructions_ratio; /* B's over A's; NAN if it was not counted */
	json_t *functions;

	/* Only in the document */
	json_t *command;
} SurveyedRecord;

#define surveyed_get(entry, field) RECORD_GET(SurveyedRecord, entry, field)
#define surveyed_put(entry, field, value)                                      \
	RECORD_PUT(SurveyedRecord, entry, field, value)

/* The logarithm of its ratio */
extern double surveyed_change(const json_t *entry);

/* The least change of a count that matters, for a margin.  Both are
 * percentages. */
extern double survey_least_move(double margin);
extern bool surveyed_has_moved(const json_t *entry, double margin);

/*
 * The function that did most for the change of its count, and that function's
 * share of the change.  NULL if there is none.
 */
extern const char *surveyed_top_function(const json_t *entry, double *share);

/* That function if it explains the change, or else NULL */
extern const char *surveyed_cause(const json_t *entry);

/* Adds to a document that already has the timed cells. */
extern void survey_summarise(const json_t *result, json_t *document);

#endif /* SURVEY_SUMMARY_H */
