/*
 * sandboxed.h
 *	  A source tree that nobody vouches for, and its build.
 */
#ifndef BUILD_SANDBOXED_H
#define BUILD_SANDBOXED_H

#include "build/compile.h"
#include "source/git_tree.h"

/* Lays out a snapshot under the new directory "jail", for a sandbox to own. */
extern Site *quarantine_new(const Snapshot *snapshot, const char *jail,
							const char *log, bool installs, GError **error);

/* Removes the tree, and leaves what was installed. */
extern void quarantine_free(Site *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Site, quarantine_free)

#endif /* BUILD_SANDBOXED_H */
