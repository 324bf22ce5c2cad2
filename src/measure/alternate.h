/*
 * alternate.h
 *	  Running a round, with the sides together or one after the other.
 */
#ifndef MEASURE_ALTERNATE_H
#define MEASURE_ALTERNATE_H

#include "measure/runner.h"

/*
 * Settles the method of request->cell, and adds the choice to its record.  For
 * sides that alternate, the first round does that instead.
 */
extern bool alternate_choose_method(Runner *runner, RunRequest *run,
									const StoredCell *stored, GError **error);

/*
 * Returns a sample for each side.  If the sides alternate, the cell's
 * record changes too, and is the caller's to store after the samples.
 */
extern json_t *alternate_run_round(Runner *runner, RunRequest *run,
								   const StoredCell *stored, GError **error);

/*
 * When B fails before a round is complete, A might have failed next.  Runs A
 * alone, and if it fails too, replaces the request's failed side and the error.
 */
extern void alternate_check_failed_side(Runner *runner, RunRequest *failed,
										const StoredCell *stored,
										GError **error);

#endif /* MEASURE_ALTERNATE_H */
