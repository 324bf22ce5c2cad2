/*
 * instrument.h
 *	  Adding our modules, and those of our hooks that fit, to any source.
 */
#ifndef SOURCE_INSTRUMENT_H
#define SOURCE_INSTRUMENT_H

#include "source/git_tree.h"
#include "source/tarball.h"

/*
 * "leave_out" names hooks that are not to be tried, and may be NULL.  Sets
 * git_tree->misfits.  It is an error only if the modules cannot be added.
 */
extern bool instrument_tree(GitTree *git_tree, char *const *leave_out,
							const FetchOptions *fetch, GError **error);

/*
 * Tells the user of each hook that did not fit a tree.  Unless "leave_out" is
 * NULL, adds them to that, so that its rivals can go without them too.
 */
extern void instrument_note_misfits(const GitTree *git_tree, char ***leave_out);

#endif /* SOURCE_INSTRUMENT_H */
