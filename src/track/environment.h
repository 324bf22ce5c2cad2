/*
 * environment.h
 *	  All but the commit that can change a track's counts and times.
 */
#ifndef TRACK_ENVIRONMENT_H
#define TRACK_ENVIRONMENT_H

#include "track/track.h"

/*
 * Has "compiler", "build", "machine", "pgdyno", "workloads", and the state of
 * those "libraries" that the latest stretch has.
 *
 * By name, each workload has its "digest", "area", "title" and "options", and
 * whether it is "counted" and "timed".
 */
extern json_t *environment_describe(const Tracker *tracker, GError **error);

/* Makes "libraries" the system's files that a build's counts depend on. */
extern void environment_note_libraries(json_t *environment, const Build *build);

/* An array with a few words for each thing that differs */
extern json_t *environment_differences(const json_t *old, const json_t *now);

#endif /* TRACK_ENVIRONMENT_H */
