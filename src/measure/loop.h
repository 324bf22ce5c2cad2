/*
 * loop.h
 *	  Running an experiment, and storing its samples.
 */
#ifndef MEASURE_LOOP_H
#define MEASURE_LOOP_H

#include "measure/runner.h"

/* Returns the result, as it is read back from the store. */
extern json_t *loop_run(const Experiment *experiment, Runner *runner,
						GError **error);

/*
 * The same in steps, for a command that chooses each cell from the ones before.
 * "id" names a result to add to, or is NULL.  The experiment's cells are not
 * run.
 */
typedef struct Loop Loop;

extern Loop *loop_open(const Experiment *experiment, Runner *runner,
					   const char *id, GError **error);
extern void loop_free(Loop *loop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loop, loop_free)

/* As it stands, with every sample so far */
extern const json_t *loop_result(const Loop *loop);

/*
 * Stores a cell with the fields of "more".  With no cell, it stores just those.
 */
extern bool loop_add_cell(Loop *loop, const Cell *cell, json_t *more,
						  GError **error);

/* Takes one round of a cell, or records its failure. */
extern bool loop_run_round(Loop *loop, int number, GError **error);

/* Runs the rounds of --explain for a cell, unless the cell has failed. */
extern bool loop_explain(Loop *loop, int number, GError **error);

/*
 * Stores the experiment's definition as it now is.  If *error is set, that is
 * how the result ended; else returns it as read back from the store.
 */
extern json_t *loop_close(Loop *loop, GError **error);

#endif /* MEASURE_LOOP_H */
