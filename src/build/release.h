/*
 * release.h
 *	  Released binaries, from conda-forge.
 */
#ifndef RELEASE_H
#define RELEASE_H

#include "common/base.h"

/* The prefix of a release such as "17.4", installed first if need be. */
extern char *release_get(const char *version, GError **error);

#endif /* RELEASE_H */
