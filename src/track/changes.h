/*
 * changes.h
 *	  The changes that a track has found, by counting and by timing.
 */
#ifndef TRACK_CHANGES_H
#define TRACK_CHANGES_H

#include "common/record.h"
#include "track/journal.h"

/* A change also has a VerdictRecord's fields, by its own metric. */
typedef struct ChangeRecord
{
	const char *kind;
	const char *before;
	const char *first;
	double position;   /* of "first" */
	double candidates; /* that it may be due to */
	const char *subject;
	const char *author;
	const char *date;

	const char *workload;
	const char *metric;
	double margin;
	json_t *counts;
	json_t *timing; /* a VerdictRecord, or null */
	bool confirmed;
	const char *reverted_by;
	const char *found;
	double stretch;
	const char *reproduce;
	json_t *reproduce_argv;
	json_t *time_command;
} ChangeRecord;

#define change_get(change, field) RECORD_GET(ChangeRecord, change, field)
#define change_put(change, field, value)                                       \
	RECORD_PUT(ChangeRecord, change, field, value)

/* Was it found by counting instructions? */
extern bool change_is_counted(const json_t *change);

/* Has timing shown it to be slower, whichever way its count went? */
extern bool change_is_regression(const json_t *change);

/* The fields of a ChangeRecord that say where it is */
extern json_t *changes_describe_range(const Journal *journal, int before,
									  int last);

/* Adds "verdict", "changes" and "unresolved" to a track's document. */
extern void changes_summarise(const Journal *journal, const json_t *definition,
							  json_t *document);

#endif /* TRACK_CHANGES_H */
