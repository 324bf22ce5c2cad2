/*
 * timing.h
 *	  The actions of a track that time work.  Each returns its entry.
 */
#ifndef TRACK_TIMING_H
#define TRACK_TIMING_H

#include "track/track.h"

/* For ACTION_TIMING and ACTION_LEVEL */
extern json_t *timing_compare(const Tracker *tracker, const Action *action,
							  GError **error);

extern json_t *timing_bisect(const Tracker *tracker, const Action *action,
							 GError **error);

/* Removes old results of those, once the journal has their outcomes. */
extern bool timing_prune(const Tracker *tracker, GError **error);

#endif /* TRACK_TIMING_H */
