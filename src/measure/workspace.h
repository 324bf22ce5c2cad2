/*
 * workspace.h
 *	  Making a cell's clusters ready for a round.
 */
#ifndef MEASURE_WORKSPACE_H
#define MEASURE_WORKSPACE_H

#include "measure/dataset.h"
#include "workload/experiment.h"

/* Servers that are left running for the next cell */
typedef struct SharedServers SharedServers;

typedef struct Workspace
{
	Fd lock; /* the machine's lock on measuring */
	Scratch *scratch;
	Datasets *datasets;
	SharedServers *shared;	/* NULL if none are ever kept */
	GHashTable *link_pairs; /* by the prefixes of two builds */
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
	guint32 seed;		  /* of the scripts' random numbers */
	guint32 layout;		  /* the same, unless the servers are shared */
	int order[MAX_SIDES]; /* the sides, in the order in which they go */
	int slots[MAX_SIDES]; /* each side's directory */

	/* The caller may choose these.  By default it is the workload's data. */
	const Dataset *data[MAX_SIDES];
	const Dataset *replica_data[MAX_SIDES];

	Cluster *clusters[MAX_SIDES];
	Cluster *replicas[MAX_SIDES]; /* a standby or a subscriber, or NULL */
	int failed_side;	/* after a failure, the side at fault, or -1 */
	GError *unprofiled; /* why there is no profile, if one was wanted */
} CellRun;

extern CellRun cell_run_randomize(const Cell *cell, const Method *method);
extern void cell_run_clear(CellRun *round);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CellRun, cell_run_clear)

/*
 * Gives the round its clusters.  They are restored and not yet started, unless
 * they are shared servers on which this cell has not worked yet.
 */
extern bool workspace_set_up(const Workspace *workspace, CellRun *round,
							 GError **error);

/* Are its sides to be relinked in each round, if they can be? */
extern bool cell_wants_relink(const Cell *cell, const Method *method);

/* May the round's servers be left running for other cells? */
extern bool cell_run_shares_servers(const CellRun *round);

/* Takes over the running servers of such a round. */
extern void workspace_keep_servers(const Workspace *workspace, CellRun *round,
								   bool has_worked);
extern void workspace_stop_servers(const Workspace *workspace);

/* The side's settings, over those that measuring needs */
extern json_t *cell_run_settings(const Cell *cell, const Side *side);

#define SPREADING_SETTING "checkpoint_completion_target"

/* Does the method set that to 0 for the side? */
extern bool cell_run_hastens_checkpoints(const Method *method,
										 const Side *side);

#endif /* MEASURE_WORKSPACE_H */
