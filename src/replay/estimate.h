/*
 * estimate.h
 *	  The time, disk and memory that a replay will take.
 */
#ifndef REPLAY_ESTIMATE_H
#define REPLAY_ESTIMATE_H

#include "replay/replay.h"

typedef struct ReplayEstimate
{
	double seconds;
	double disk;   /* in bytes */
	double memory; /* in bytes */
} ReplayEstimate;

extern ReplayEstimate replay_estimate(const Replay *replay,
									  const Experiment *experiment);

/* Refuses what will not fit on the machine. */
extern bool replay_check_capacity(const Replay *replay,
								  const ReplayEstimate *estimate,
								  GError **error);

#endif /* REPLAY_ESTIMATE_H */
