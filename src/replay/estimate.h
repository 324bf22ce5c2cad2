/*
 * estimate.h
 *	  The time, disk and memory that a replay will take.
 */
#ifndef REPLAY_ESTIMATE_H
#define REPLAY_ESTIMATE_H

#include "replay/replay.h"

typedef struct Needs
{
	double seconds;
	double disk; /* bytes, as are the rest */
	double memory;

} Needs;

extern Needs needs_estimate(const Replay *replay, const Plan *plan);

/* Refuses what will not fit on the machine. */
extern bool needs_check(const Replay *replay, const Needs *needs,
						GError **error);

#endif /* REPLAY_ESTIMATE_H */
