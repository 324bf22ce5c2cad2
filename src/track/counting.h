/*
 * counting.h
 *	  The actions of a track that count instructions.  Each returns its entry.
 */
#ifndef TRACK_COUNTING_H
#define TRACK_COUNTING_H

#include "track/track.h"

/* The entry is ENTRY_BROKEN if the commit does not build or start. */
extern json_t *counting_count(const Tracker *tracker, const Action *action,
							  GError **error);

/* Finds the functions that explain a step. */
extern json_t *counting_explain(const Tracker *tracker, const Action *action,
								GError **error);

#endif /* TRACK_COUNTING_H */
