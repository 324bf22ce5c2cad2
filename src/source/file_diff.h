/*
 * file_diff.h
 *	  The lines in which a file differs between two git trees.
 */
#ifndef SOURCE_FILE_DIFF_H
#define SOURCE_FILE_DIFF_H

#include "source/git_tree.h"

/* If the count is 0, "first" is the line that follows the place. */
typedef struct LineSpan
{
	int first;
	int count;
} LineSpan;

typedef struct Hunk
{
	LineSpan before;
	LineSpan after;
} Hunk;

/* Returns the Hunks in order, without context. */
extern GArray *file_diff(const GitTree *git_tree, const char *before,
						 const char *after, const char *path, GError **error);

/* The number that a line has afterwards, or 0 if it was removed or replaced */
extern int file_diff_map(const GArray *hunks, int line);

#endif /* SOURCE_FILE_DIFF_H */
