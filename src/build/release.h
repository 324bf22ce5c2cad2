/*
 * release.h
 *	  Released binaries, from conda-forge.
 */
#ifndef BUILD_RELEASE_H
#define BUILD_RELEASE_H

#include "common/base.h"

/* The prefix of a release such as "17.4", installed first if need be. */
extern char *release_get(const char *version, GError **error);

#endif /* BUILD_RELEASE_H */
