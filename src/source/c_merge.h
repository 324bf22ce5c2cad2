/*
 * c_merge.h
 *	  A three-way merge of a few small edits into a C file that has changed.
 */
#ifndef SOURCE_C_MERGE_H
#define SOURCE_C_MERGE_H

#include "common/base.h"

/*
 * Makes in "theirs" the edits that lead from "base" to "ours".  If they have no
 * sure place there, the error is DYNO_ERROR_UNBUILDABLE, and says why.
 */
extern char *c_merge(const char *base, const char *ours, const char *theirs,
					 GError **error);

/* Settles the conflicts in git's output, or returns NULL. */
extern char *c_merge_resolve(const char *conflicted, bool in_function);

#endif /* SOURCE_C_MERGE_H */
