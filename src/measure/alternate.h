/*
 * alternate.h
 *	  A round of any cell, on any station.
 */
#ifndef MEASURE_ALTERNATE_H
#define MEASURE_ALTERNATE_H

#include "measure/runner.h"

/*
 * Settles the method of errand->cell, and adds the choice to its record.  For
 * sides with states of their own, their first turns do that instead.
 */
extern bool turns_choose(Station *station, Errand *errand,
						 const StoredCell *stored, GError **error);

/*
 * Returns a sample for each side.  If the sides have states of their own, the
 * record changes too, and is the caller's to store after the samples.
 */
extern json_t *turns_visit(Station *station, Errand *errand,
						   const StoredCell *stored, GError **error);

/*
 * When B fails before a round is complete, A might have failed next.  Runs A
 * alone, and if it fails too, replaces the errand's culprit and the error.
 */
extern void turns_check_blame(Station *station, Errand *failed,
							  const StoredCell *stored, GError **error);

#endif /* MEASURE_ALTERNATE_H */
