/*
 * workspace.h
 *	  Making a cell's clusters ready for a round.
 */
#ifndef MEASURE_WORKSPACE_H
#define MEASURE_WORKSPACE_H

#include "measure/dataset.h"
#include "workload/experiment.h"

typedef struct Rig
{
	Fd turn; /* the machine's lock on measuring */
	Scratch *scratch;
	Datasets *datasets;
} Rig;

/* Waits until no other pgdyno on this machine is measuring. */
extern Rig *rig_new(GError **error);
extern void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* What was drawn for a round, and its clusters */
typedef struct Round
{
	const Cell *cell;
	const Method *method;
	guint32 seed;		  /* of the scripts' random numbers, and the layout */
	int order[MAX_SIDES]; /* the sides, in the order in which they go */
	int slots[MAX_SIDES]; /* each side's directory */
	Cluster *clusters[MAX_SIDES];
	int culprit; /* after a failure, the side at fault; -1 if it was neither */
	GError *unprofiled; /* why there is no profile, if one was wanted */
} Round;

extern Round round_draw(const Cell *cell, const Method *method);
extern void round_clear(Round *round);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Round, round_clear)

/* Gives the round its clusters, restored and not yet started. */
extern bool rig_set_up(const Rig *rig, Round *round, GError **error);

#endif /* MEASURE_WORKSPACE_H */
