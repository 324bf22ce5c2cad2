/*
 * work_tree.h
 *	  A work tree of our own, in which one revision is built after another.
 */
#ifndef BUILD_WORK_TREE_H
#define BUILD_WORK_TREE_H

#include "build/config.h"
#include "source/git_tree.h"

/*
 * Builds the git tree, whose listing is given, and installs it as "install" in
 * the directory "entry", unless another command has done so meanwhile.
 */
extern bool work_tree_build(const BuildConfig *config, const GitTree *git_tree,
							const char *listing, const char *entry,
							GError **error);

#endif /* BUILD_WORK_TREE_H */
