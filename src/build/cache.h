/*
 * cache.h
 *	  The cache of builds of the pinned releases.
 */
#ifndef BUILD_CACHE_H
#define BUILD_CACHE_H

#include "build/build.h"
#include "build/config.h"

/* The build of a pinned release, made first if need be. */
extern Build *cache_get(const BuildConfig *config, const char *spec,
						const BuildOptions *options, GError **error);

#endif /* BUILD_CACHE_H */
