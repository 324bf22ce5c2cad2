/*
 * rebuild.h
 *	  Whether a tree that was built can be brought to other sources, and how.
 */
#ifndef BUILD_REBUILD_H
#define BUILD_REBUILD_H

#include "build/compile.h"

typedef struct Rebuild
{
	CompileMode mode;
	int cost;		  /* roughly, the files to compile */
	GPtrArray *paths; /* that differ */

	/* Directories whose products must be removed first */
	GPtrArray *stale_dirs;
} Rebuild;

/* The two are listings from git_tree_listing().  "before" may be NULL. */
extern Rebuild *rebuild_plan(BuildSystem system, const char *before,
							 const char *after);
extern void rebuild_free(Rebuild *rebuild);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rebuild, rebuild_free)

#endif /* BUILD_REBUILD_H */
