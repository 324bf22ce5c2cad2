/*
 * parts.h
 *	  What reports are put together from.
 */
#ifndef REPORT_PARTS_H
#define REPORT_PARTS_H

#include "report/table.h"

/*
 * The reports of two kinds of result.  The other kinds have their own folders.
 */
extern void report_compare(const json_t *document, Writer *writer);
extern void report_run(const json_t *document, Writer *writer);

extern int report_sides(const json_t *cell);
extern const json_t *report_side(const json_t *cell, int side);

/* "A: title", if the cell has two sides */
extern char *report_side_title(const char *name, const json_t *cell, int side);

/* The name that the user gave a side, or else "A" or "B" */
extern const char *report_side_name(const json_t *cell, int side);

/* Appends what a side's SPEC alone does not say, such as its patches. */
extern void report_side_differences(const json_t *document, const json_t *cell,
									int side, GString *text);

/* A line on a side's build, and on what sets that side apart from the other */
extern void report_side_build(const json_t *document, const json_t *cell,
							  int side, Writer *writer);

/* A command that the reader can paste, from an array of its words or NULL */
extern void report_command(const json_t *words, Writer *writer);

extern void report_warnings(const json_t *document, Writer *writer);
extern void report_stalls(const json_t *document, Writer *writer);

/* These append sentences, each with a space before it. */
extern void report_method(const json_t *cell, GString *text);
extern void report_observed(const json_t *test, GString *text);
extern void report_doubt(const json_t *cell, double margin, GString *text);

extern void report_wait_totals(Table *table, const json_t *group);
extern void report_locks(const json_t *locks, Writer *writer);
extern void report_conditions(const json_t *document, const json_t *cell,
							  Writer *writer);
extern void report_excerpt(const char *text, Writer *writer);
extern void report_explanation(const json_t *explanation, const char *subject,
							   Writer *writer);
extern void report_explanations(const json_t *document, Writer *writer);

#endif /* REPORT_PARTS_H */
