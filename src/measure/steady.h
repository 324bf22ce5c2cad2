/*
 * steady.h
 *	  Whose turn it is, when slices must include checkpoints and vacuums.
 */
#ifndef MEASURE_STEADY_H
#define MEASURE_STEADY_H

#include "cluster/cluster_defs.h"

typedef struct SteadyTurns SteadyTurns;

/*
 * For a run on two servers that starts now.  Each works until it has completed
 * "checkpoints", or more if that took less than "seconds".
 */
extern SteadyTurns *steady_turns_new(Cluster *const *clusters, int checkpoints,
									 double seconds);
extern void steady_turns_free(SteadyTurns *turns);

/* The driver's next_side() */
extern int steady_turns_next(void *turns);

/* How many checkpoints the run is waiting for.  Any thread may ask. */
extern int steady_turns_checkpoints(const SteadyTurns *turns);

/* The CPU time that a server used in the other's slices; NAN if unknown */
extern double steady_turns_stray_seconds(const SteadyTurns *turns, int side);

#endif /* MEASURE_STEADY_H */
