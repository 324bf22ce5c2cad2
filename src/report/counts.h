/*
 * counts.h
 *	  Instruction counts in a report: functions, lines, and what a count omits.
 */
#ifndef REPORT_COUNTS_H
#define REPORT_COUNTS_H

#include "report/writer.h"

/*
 * The functions and lines that differ, and the costs that moved.  "counts" is
 * what counts_summarise() returns, and may be NULL.
 */
extern void report_count_functions(const json_t *counts, Writer *writer);

/* All that a counted cell has to show, but its verdict */
extern void report_counted_cell(const json_t *cell, Writer *writer);

/*
 * If any of "tests" has "counts", says what they cover, and gives the command
 * that times the same work.
 */
extern void report_count_caveat(const json_t *tests, const json_t *command,
								Writer *writer);

#endif /* REPORT_COUNTS_H */
