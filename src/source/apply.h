/*
 * apply.h
 *	  Applying mailed patches to a git tree, and saying how that went.
 */
#ifndef SOURCE_APPLY_H
#define SOURCE_APPLY_H

#include "patch/input_file.h"
#include "source/git_tree.h"

/*
 * Applies an array of InputFile, up to the first that fails.  Returns the
 * record of each, as "patches" in doc/validate.md.  An error is never a patch's
 * fault.
 */
extern json_t *apply_series(GitTree *git_tree, const GPtrArray *patches,
							GError **error);

#endif /* SOURCE_APPLY_H */
