/*
 * wal_run.h
 *	  One round of a cell that times recovery, replay, decoding or apply.
 */
#ifndef MEASURE_WAL_RUN_H
#define MEASURE_WAL_RUN_H

#include "measure/workspace.h"

/*
 * As cell_run_measure().  In its samples, a transaction is one pass over the
 * whole WAL of the load.
 */
extern json_t *wal_run_measure(const Workspace *workspace, CellRun *round,
							   GError **error);

#endif /* MEASURE_WAL_RUN_H */
