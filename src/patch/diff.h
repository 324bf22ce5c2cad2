/*
 * diff.h
 *	  Finding a diff in a text, and reading its headers.
 */
#ifndef PATCH_DIFF_H
#define PATCH_DIFF_H

#include "common/base.h"

/* The text from its first diff on, with Unix line ends; NULL if it has none. */
extern char *diff_extract(const char *text);

/* Is it in the context format of "diff -c", which git cannot read? */
extern bool diff_is_context(const char *diff);

/* Does it have hunks with no lines of context, as from "diff -U0"? */
extern bool diff_has_no_context(const char *diff);

/*
 * For each file that has hunks, a string vector of its names as the diff gives
 * them: the old and the new, less /dev/null.
 */
extern GPtrArray *diff_files(const char *diff);

/* Is there a file that both change? */
extern bool diff_shares_file(const char *a, const char *b);

/* Does it add most of the lines that "earlier" adds? */
extern bool diff_repeats(const char *diff, const char *earlier);

/* What is left of a name after "patch -pLEVEL"; NULL if nothing is. */
extern const char *diff_strip(const char *name, int level);

#endif /* PATCH_DIFF_H */
