/*
 * count_round.h
 *	  One round of a cell whose instructions are counted.
 */
#ifndef MEASURE_COUNT_ROUND_H
#define MEASURE_COUNT_ROUND_H

#include "measure/runner.h"
#include "measure/workspace.h"

/*
 * Returns a sample for each side.  The first round settles the number of
 * transactions in the request's method, and adds "server" to the details of
 * each sample.
 */
extern json_t *count_round_run(const Workspace *workspace, RunRequest *run,
							   GError **error);

#endif /* MEASURE_COUNT_ROUND_H */
