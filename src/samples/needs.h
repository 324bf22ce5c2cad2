/*
 * needs.h
 *	  The time, disk and memory that a replay will take.
 */
#ifndef NEEDS_H
#define NEEDS_H

#include "samples/replay.h"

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

#endif /* NEEDS_H */
