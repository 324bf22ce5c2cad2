/*
 * environment.h
 *	  All but the commit that can change a track's counts and times.
 */
#ifndef TRACK_ENVIRONMENT_H
#define TRACK_ENVIRONMENT_H

#include "track/track.h"

/*
 * By name, each workload's "digest", "area", "title" and "options", and whether
 * it is "counted" and "timed".  Ask before any is bound to a build.
 */
extern json_t *environment_workloads(const Track *track);

/* Has "compiler", "build", "machine", "libraries", "pgdyno" and "workloads". */
extern json_t *environment_describe(const Tracker *tracker, GError **error);

/* An array with a few words for each thing that differs */
extern json_t *environment_differences(const json_t *old, const json_t *now);

#endif /* TRACK_ENVIRONMENT_H */
