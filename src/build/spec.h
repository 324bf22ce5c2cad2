/*
 * spec.h
 *	  From a SPEC, such as "dyno:15" or "git:HEAD", to a build.
 */
#ifndef BUILD_SPEC_H
#define BUILD_SPEC_H

#include "build/build.h"
#include "build/config.h"

/* Refuses what cannot be a SPEC, without building anything. */
extern bool build_check_spec(const char *spec, GError **error);

/* Builds what "spec" names, or finds it in the cache. */
extern Build *build_get(const char *spec, const BuildOptions *options,
						GError **error);

#endif /* BUILD_SPEC_H */
