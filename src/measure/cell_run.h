/*
 * cell_run.h
 *	  One round of one cell.
 */
#ifndef MEASURE_CELL_RUN_H
#define MEASURE_CELL_RUN_H

#include "measure/workspace.h"

/*
 * Starts new servers on restored data, measures them, and returns an array
 * with a sample for each side.  On failure, see the round's failed side.
 */
extern json_t *cell_run_measure(const Workspace *workspace, CellRun *round,
								GError **error);

/* The same, but returns the result of query_plans_take() for each side. */
extern json_t *cell_run_query_plans(const Workspace *workspace, CellRun *round,
									GError **error);

/* A sample for each side, with the round's random choices and no metrics */
extern json_t *cell_run_new_samples(const CellRun *round);

/*
 * Starts a side's server and any standby, and runs the workload's "before".
 * Does nothing to a shared server that is running.
 */
extern bool cell_run_start_server(const CellRun *round, int side,
								  GError **error);

/* Its variables are the caller's to free. */
extern Load cell_run_load(const CellRun *round);

/* A server's "compiler", its settings "in_effect", and any "missing_hooks" */
extern json_t *cell_run_describe_server(PGconn *conn, GError **error);

#endif /* MEASURE_CELL_RUN_H */
