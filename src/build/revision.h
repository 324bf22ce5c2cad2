/*
 * revision.h
 *	  Builds of git revisions, and their cache.
 */
#ifndef REVISION_H
#define REVISION_H

#include "build/build.h"

extern Build *revision_build(const char *spec, const char *revision,
							 const BuildOptions *options, GError **error);

/* Fails if the options' patches do not apply to a revision.  Builds nothing. */
extern bool revision_check(const char *revision, const BuildOptions *options,
						   GError **error);

#endif /* REVISION_H */
