/*
 * eviction.h
 *	  Bounding the disk that passing builds take.
 *
 * Whoever uses an entry holds a shared lock on it, which keeps it from
 * eviction, and sets its time.
 */
#ifndef EVICTION_H
#define EVICTION_H

#include "common/base.h"

/* How the names of such entries start: of git:REV, and from another machine */
#define REVISION_ENTRY "git-"
#define RECEIVED_ENTRY "received-"

extern bool eviction_limit(double *bytes, GError **error);

/* Removes the entries that were used longest ago, until the rest fit. */
extern void evict(const char *builds, double limit);

#endif /* EVICTION_H */
