/*
 * count_diff.h
 *	  Where two profiles of counts differ: moved costs and source lines.
 */
#ifndef MEASURE_COUNT_DIFF_H
#define MEASURE_COUNT_DIFF_H

#include "workload/experiment.h"

/*
 * Takes callgrind's profiles of a cell's two sides, and returns two fields.
 *
 * "moves" lists the instructions that were only renamed or inlined.  Each move
 * has the function that they were in on A ("from"), the one on B ("to"), and
 * "instructions".
 *
 * "lines" has, for each of the functions that differ most, its lines that
 * differ most: "file", "line", "text", "a" and "b".  The line's number is B's,
 * unless "only_a" is true.
 */
extern json_t *count_diff(const Cell *cell, const json_t *a, const json_t *b);

#endif /* MEASURE_COUNT_DIFF_H */
