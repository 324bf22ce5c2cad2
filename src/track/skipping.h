/*
 * skipping.h
 *	  Finding the workloads that run none of the functions that a commit
 *changes.
 */
#ifndef TRACK_SKIPPING_H
#define TRACK_SKIPPING_H

#include "track/track.h"

/* Notes which functions a workload runs, from its newest CountRecord. */
extern bool skipping_remember(const Tracker *tracker, const char *workload,
							  const json_t *count, GError **error);

/* Removes from "workloads" the names whose code is the same in both builds. */
extern bool skipping_filter(const Tracker *tracker, Build *reference,
							Build *build, GPtrArray *workloads, GError **error);

#endif /* TRACK_SKIPPING_H */
