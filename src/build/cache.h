/*
 * cache.h
 *	  The cache of source builds.
 */
#ifndef CACHE_H
#define CACHE_H

#include "build/recipe.h"

/* The prefix of the recipe's build, made first if need be. */
extern char *cache_get(const Recipe *recipe, const char *spec, GError **error);

#endif /* CACHE_H */
