/*
 * report.h
 *	  The report of "pgdyno track", and the parts that its site shares.
 *
 * links.h says what "root" is.
 */
#ifndef TRACK_REPORT_H
#define TRACK_REPORT_H

#include "report/writer.h"

extern void report_track(const json_t *document, Writer *writer);

/* An object with an array of the items for each value of "key", in order */
extern json_t *track_group(const json_t *items, const char *key);

/* "+1.25%", for a ratio of 1.0125 */
extern char *track_percent(double ratio);

/* "slower, 0.95 (0.93 to 0.97)", or what is known instead */
extern char *track_timing_words(const json_t *timing);

extern bool track_has_regression(const json_t *changes);

/* At most "limit" of one commit's changes, the most telling first */
extern json_t *track_most_telling(const json_t *changes, size_t limit);

/* A table of those */
extern void report_commit_table(const json_t *changes, size_t limit,
								const char *root, Writer *writer);

/* The headline, and how much of the branch it rests on */
extern void report_track_outcome(const json_t *document, Writer *writer);

/* The newest commits first, and at most "limit" of them */
extern void report_track_changes(const json_t *changes, size_t limit,
								 const char *root, Writer *writer);

/* For each of these of the document's "creep", and at most "limit" of them */
extern void report_track_creep(const json_t *creep, size_t limit,
							   const char *root, Writer *writer);

/* Sentences on what could not be measured of one series */
extern GPtrArray *track_series_problems(const json_t *document,
										const json_t *series);

/* What was not measured, and where the stretches begin */
extern void report_track_gaps(const json_t *document, Writer *writer);

/* How to read the tables of changes */
extern void report_track_legend(const json_t *document, Writer *writer);

#endif /* TRACK_REPORT_H */
