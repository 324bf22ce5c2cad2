/*
 * build_dirs.h
 *	  Where a build is made, and running programs there.
 */
#ifndef BUILD_BUILD_DIRS_H
#define BUILD_BUILD_DIRS_H

#include "build/build_system.h"
#include "common/command.h"

/* Every build is configured for this, so that ccache can share objects. */
#define NOMINAL_PREFIX "/usr/local/pgsql"

typedef struct BuildDirs
{
	BuildSystem system;
	const char *tree;
	const char *staging; /* NULL to install nothing */
	const char *log;

	/* For a tree that was built before; otherwise NULL */
	const char *last;		 /* see reuse.h */
	const GPtrArray *edited; /* the paths of the files that have changed */

	/* If not NULL, the tree is not trusted, and can write nowhere else. */
	const char *writable_dir;
	const char *locale; /* NULL for C */
} BuildDirs;

/* Runs a program at the top of the tree.  Its output goes to the log. */
extern bool build_dirs_run(const BuildDirs *build_dirs, Command command,
						   GError **error);

/* The same, but returns its output instead */
extern char *build_dirs_ask(const BuildDirs *build_dirs,
							const char *const *argv, GError **error);

#endif /* BUILD_BUILD_DIRS_H */
