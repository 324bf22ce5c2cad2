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
	double free_disk;
} Needs;

extern bool needs_estimate(const Replay *replay, const Plan *plan, Needs *needs,
						   GError **error);

/* Refuses what will not fit on this machine. */
extern bool needs_check(const Replay *replay, const Needs *needs,
						GError **error);

#endif /* NEEDS_H */
