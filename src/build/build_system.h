/*
 * build_system.h
 *	  PostgreSQL's two build systems, and choosing one for a tree.
 */
#ifndef BUILD_BUILD_SYSTEM_H
#define BUILD_BUILD_SYSTEM_H

#include "source/git_tree.h"

typedef enum BuildSystem
{
	BUILD_AUTOCONF,
	BUILD_MESON,
} BuildSystem;

extern const char *const build_system_names[];

/* "name" is NULL for the default. */
extern bool build_system_parse(const char *name, BuildSystem *system,
							   GError **error);

static inline BuildSystem
build_system_other(BuildSystem system)
{
	return system == BUILD_MESON ? BUILD_AUTOCONF : BUILD_MESON;
}

/* The file at the top of every tree that has this build system */
extern const char *build_system_top_file(BuildSystem system);

/* Is the path one of the files that only this build system reads? */
extern bool build_system_owns(BuildSystem system, const char *path);

/*
 * The one that is "wanted", or the default if that is NULL.  A tree that has
 * only the other gets the other, with a note if the user asked otherwise.
 */
extern bool build_system_choose(const GitTree *git_tree, const char *wanted,
								BuildSystem *system, GError **error);

#endif /* BUILD_BUILD_SYSTEM_H */
