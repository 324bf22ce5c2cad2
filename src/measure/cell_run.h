/*
 * cell_run.h
 *	  One round of one cell.
 */
#ifndef MEASURE_CELL_RUN_H
#define MEASURE_CELL_RUN_H

#include "measure/workspace.h"

/*
 * Starts new servers on restored data, measures them, and returns an array
 * with a sample for each side.  On failure, see the round's culprit.
 */
extern json_t *visit_run(const Rig *rig, Round *round, GError **error);

/* The same, but returns what plans_take() does, with an entry for each side. */
extern json_t *visit_plans(const Rig *rig, Round *round, GError **error);

#endif /* MEASURE_CELL_RUN_H */
