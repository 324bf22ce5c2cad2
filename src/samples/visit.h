/*
 * visit.h
 *	  One round of one cell.
 */
#ifndef VISIT_H
#define VISIT_H

#include "samples/rig.h"

/*
 * Starts new servers on restored data, measures them, and returns an array
 * with a sample for each side.  On failure, see the round's culprit.
 */
extern json_t *visit_run(const Rig *rig, Round *round, GError **error);

/* The same, but returns what plans_take() does, with an entry for each side. */
extern json_t *visit_plans(const Rig *rig, Round *round, GError **error);

#endif /* VISIT_H */
