/*
 * workspace.h
 *	  Making a cell's clusters ready for a round.
 */
#ifndef MEASURE_WORKSPACE_H
#define MEASURE_WORKSPACE_H

#include "measure/dataset.h"
#include "workload/experiment.h"

typedef struct Workspace
{
	Fd lock; /* the machine's lock on measuring */
	Scratch *scratch;
	Datasets *datasets;
} Workspace;

/* Waits until no other pgdyno on this machine is measuring. */
extern Workspace *workspace_new(GError **error);
extern void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* One round of a cell: its random choices, and its clusters */
typedef struct CellRun
{
	const Cell *cell;
	const Method *method;
	guint32 seed;		  /* of the scripts' random numbers, and the layout */
	int order[MAX_SIDES]; /* the sides, in the order in which they go */
	int slots[MAX_SIDES]; /* each side's directory */
	Cluster *clusters[MAX_SIDES];
	int failed_side;	/* after a failure, the side at fault, or -1 */
	GError *unprofiled; /* why there is no profile, if one was wanted */
} CellRun;

extern CellRun cell_run_randomize(const Cell *cell, const Method *method);
extern void cell_run_clear(CellRun *round);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CellRun, cell_run_clear)

/* Gives the round its clusters, restored and not yet started. */
extern bool workspace_set_up(const Workspace *workspace, CellRun *round,
							 GError **error);

#endif /* MEASURE_WORKSPACE_H */
