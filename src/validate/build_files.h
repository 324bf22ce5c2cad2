/*
 * build_files.h
 *	  Whether a series tells both build systems of the files that it adds.
 */
#ifndef VALIDATE_BUILD_FILES_H
#define VALIDATE_BUILD_FILES_H

#include "source/git_tree.h"

/* Adds a sentence to "notes" for each kind of omission since the tree "base".
 */
extern bool build_files_check(const GitTree *git_tree, const char *base,
							  json_t *notes, GError **error);

#endif /* VALIDATE_BUILD_FILES_H */
