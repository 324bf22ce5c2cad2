/*
 * ninja.h
 *	  What dependencies.c asks of make, for a tree that meson has built.
 */
#ifndef VALIDATE_NINJA_H
#define VALIDATE_NINJA_H

#include "build/build_dirs.h"
#include "validate/changes.h"

/* As dependencies_find() */
extern json_t *ninja_dependencies(const BuildDirs *build_dirs,
								  const GPtrArray *changes);

/*
 * Runs ninja with more flags for compiling "objects", and for every link.
 * "command" has its arguments, and may watch it.
 */
extern bool ninja_run_with_flags(const BuildDirs *build_dirs,
								 const json_t *objects, const char *flags,
								 const char *link_flags, Command command,
								 GError **error);

#endif /* VALIDATE_NINJA_H */
