/*
 * cache.h
 *	  The cache of source builds.
 */
#ifndef BUILD_CACHE_H
#define BUILD_CACHE_H

#include "build/config.h"

/* The prefix of the configuration's build, made first if need be. */
extern char *cache_get(const BuildConfig *config, const char *spec,
					   GError **error);

#endif /* BUILD_CACHE_H */
