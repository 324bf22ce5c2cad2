/*
 * count_round.h
 *	  One round of a cell whose instructions are counted.
 */
#ifndef MEASURE_COUNT_ROUND_H
#define MEASURE_COUNT_ROUND_H

#include "measure/workspace.h"

/*
 * Returns a sample for each side, with "server" in its details.  The first
 * round settles the number of transactions in "method".
 */
extern json_t *count_round_run(const Workspace *workspace, const Cell *cell,
							   Method *method, int *failed_side,
							   GError **error);

#endif /* MEASURE_COUNT_ROUND_H */
