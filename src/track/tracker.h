/*
 * tracker.h
 *	  Finding a track in the store, and adding to its journal.
 */
#ifndef TRACK_TRACKER_H
#define TRACK_TRACKER_H

#include "track/track.h"

/* Goes on with the stored track that has the same identity, or begins one. */
extern Tracker *tracker_open(const Track *track, GError **error);
extern void tracker_free(Tracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tracker, tracker_free)

/* Stores an entry, and reads the journal anew. */
extern bool tracker_add(Tracker *tracker, json_t *entry, GError **error);

/* The same for an array of entries, which are stored all or none */
extern bool tracker_add_all(Tracker *tracker, json_t *entries, GError **error);

/*
 * Stores how the work ended, which is badly if *error is set.  If it is not,
 * returns the result as read back from the store.
 */
extern json_t *tracker_finish(Tracker *tracker, GError **error);

extern const TrackedWork *tracker_work(const Tracker *tracker,
									   const char *name);

/* The build of the commit at a position */
extern Build *tracker_build(const Tracker *tracker, int position,
							GError **error);

/* Adds a cell for a workload, with its name as the label. */
extern bool tracker_add_cell(const Tracker *tracker, Experiment *experiment,
							 const char *name, int nsides, Build *const *builds,
							 GError **error);

/*
 * An object that says what a build lacks, for each of "names" that it cannot
 * run.  With "must_start", its server is tried even if none has a probe.
 */
extern json_t *tracker_probe(const Tracker *tracker, const GPtrArray *names,
							 Build *build, bool must_start, GError **error);

#endif /* TRACK_TRACKER_H */
