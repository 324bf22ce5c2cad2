/*
 * eviction.h
 *	  Limiting the disk space of cached revisions and received builds.
 *
 * Whoever uses or fills an entry holds a lock on it, on its installation, or on
 * ENTRY.lock.  The entry's time says when it was last used.
 */
#ifndef BUILD_EVICTION_H
#define BUILD_EVICTION_H

#include "common/base.h"

/* How the names of such entries start: of git:REV, and from another machine */
#define REVISION_ENTRY "git-"
#define WORK_TREE_ENTRY "workshop-"
#define RECEIVED_ENTRY "received-"

extern bool eviction_limit(double *bytes, GError **error);

/* Is a path in builds/ one that we made? */
extern bool eviction_is_entry(const char *path);

/* Removes any entry, unless "only_asking".  False if it is in use. */
extern bool evict_entry(const char *entry, bool only_asking);

/* Removes such entries, least recently used first, until the rest fit. */
extern void evict(const char *builds, double limit);

/* Removes the work trees that were used longest ago, if there are many. */
extern void evict_work_trees(const char *builds);

#endif /* BUILD_EVICTION_H */
