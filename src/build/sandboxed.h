/*
 * sandboxed.h
 *	  Building an untrusted source tree.
 */
#ifndef BUILD_SANDBOXED_H
#define BUILD_SANDBOXED_H

#include "build/compile.h"
#include "source/git_tree.h"

/* Checks out a git tree under "writable_dir", which the sandbox will own. */
extern BuildDirs *sandboxed_build_new(const GitTree *git_tree,
									  BuildSystem system,
									  const char *writable_dir, const char *log,
									  bool installs, GError **error);

/* Removes the tree, and leaves what was installed. */
extern void sandboxed_build_free(BuildDirs *build_dirs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildDirs, sandboxed_build_free)

#endif /* BUILD_SANDBOXED_H */
