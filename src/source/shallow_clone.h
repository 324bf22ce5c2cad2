/*
 * shallow_clone.h
 *	  Fetching the commits that a shallow clone lacks.
 */
#ifndef SOURCE_SHALLOW_CLONE_H
#define SOURCE_SHALLOW_CLONE_H

#include "source/repository.h"

/*
 * As repository_commit().  But if a shallow clone does not know the revision,
 * first says so and tries to fetch it.
 */
extern char *shallow_clone_commit(const Repository *repository,
								  const char *revision, GError **error);

/* Likewise deepens a shallow clone, until it has all between two commits. */
extern bool shallow_clone_connect(const Repository *repository,
								  const char *good, const char *bad,
								  GError **error);

#endif /* SOURCE_SHALLOW_CLONE_H */
