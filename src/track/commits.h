/*
 * commits.h
 *	  Reading a track's branch from the user's repository.
 */
#ifndef TRACK_COMMITS_H
#define TRACK_COMMITS_H

#include "track/track.h"

/* Adds an entry to the journal if the branch or its release tags have moved. */
extern bool commits_update(Tracker *tracker, GError **error);

/* Returns once the branch has another tip than the journal's. */
extern bool commits_await(const Tracker *tracker, GError **error);

#endif /* TRACK_COMMITS_H */
