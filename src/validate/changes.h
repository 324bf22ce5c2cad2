/*
 * changes.h
 *	  The files that a series leaves changed, and the places in its C code.
 */
#ifndef VALIDATE_CHANGES_H
#define VALIDATE_CHANGES_H

#include "source/file_diff.h"
#include "validate/conditionals.h"

/* Neighbouring lines of the patched file that lie in one branch */
typedef struct LineRange
{
	int first;
	int last; /* for a removal, both are the line that follows it */
	const Conditional *branch; /* NULL outside any */
} LineRange;

typedef struct Change
{
	char *path;

	/* These are NULL unless it is C, or is made into C. */
	char *text;
	GArray *hunks;
	GPtrArray *branches;
	GArray *ranges;
} Change;

/* Returns a Change for each file added or modified since the tree "since". */
extern GPtrArray *changes_read(const GitTree *git_tree, const char *since,
							   GError **error);

/* Does the path of any match the pattern? */
extern bool changes_touch(const GPtrArray *changes, const char *pattern);

#endif /* VALIDATE_CHANGES_H */
