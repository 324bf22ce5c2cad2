/*
 * history.h
 *	  Lists of commits to bisect.
 *
 * A list is a GPtrArray of full ids, oldest first. It follows first parents,
 * and leaves out commits that change nothing of interest.
 */
#ifndef SOURCE_HISTORY_H
#define SOURCE_HISTORY_H

#include "source/repository.h"

/* git's pathspecs for what can change a build of PostgreSQL */
#define HISTORY_CODE_PATHS ":/", ":(top,exclude)doc", ":(top,exclude)src/test"

/*
 * From "good" to "bad".  "paths" is a NULL-terminated list, and may be empty.
 */
extern GPtrArray *history_commits(const Repository *repository,
								  const char *good, const char *bad,
								  char **paths, GError **error);

/* The commits that a merge brought in; NULL if the commit is no merge. */
extern GPtrArray *history_merged(const Repository *repository,
								 const char *commit, char **paths);

extern char *history_parent(const Repository *repository, const char *commit);

#endif /* SOURCE_HISTORY_H */
