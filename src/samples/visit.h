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

#endif /* VISIT_H */
