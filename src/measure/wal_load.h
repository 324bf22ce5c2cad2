/*
 * wal_load.h
 *	  The WAL of a fixed load, which each build writes once.
 */
#ifndef MEASURE_WAL_LOAD_H
#define MEASURE_WAL_LOAD_H

#include "measure/workspace.h"

/* The name of the restore point, the slot and the publication */
#define WAL_LOAD_NAME "pgdyno"

/* For logical replication, the load starts and ends by adding a row to this. */
#define WAL_LOAD_MARKS "public.pgdyno_marks"

/*
 * Sets each side's data in the round, and for MEASURED_APPLY its replica's.
 * Depending on what is measured, the data is that of a crashed server, of a
 * standby that has the WAL to replay, or of a publisher whose slot has it.
 * "wal_bytes" gets the size of each side's WAL.
 */
extern bool wal_load_get(const Workspace *workspace, CellRun *round,
						 double *wal_bytes, GError **error);

#endif /* MEASURE_WAL_LOAD_H */
