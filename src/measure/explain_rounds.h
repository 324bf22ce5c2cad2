/*
 * explain_rounds.h
 *	  The rounds that explain a cell, and do not count toward its verdict.
 */
#ifndef MEASURE_EXPLAIN_ROUNDS_H
#define MEASURE_EXPLAIN_ROUNDS_H

#include "measure/runner.h"

/*
 * Stores them as the "evidence" of a result's cell.  "method" is the cell's.
 * What cannot be had is noted in the cell, and is no error.
 */
extern bool explain_rounds_run(Runner *runner, const StoredCell *stored,
							   const json_t *result,
							   const Experiment *experiment, const Cell *cell,
							   Method method, GError **error);

#endif /* MEASURE_EXPLAIN_ROUNDS_H */
