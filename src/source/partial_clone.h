/*
 * partial_clone.h
 *	  Fetching the files that a partial clone lacks.
 */
#ifndef SOURCE_PARTIAL_CLONE_H
#define SOURCE_PARTIAL_CLONE_H

#include "source/repository.h"

/* Makes sure that the repository has all the files of a commit. */
extern bool partial_clone_fetch(const Repository *repository,
								const char *commit, GError **error);

#endif /* SOURCE_PARTIAL_CLONE_H */
