/*
 * markers.h
 *	  Making the functions that a patch changes log which of their blocks ran.
 */
#ifndef SEARCH_MARKERS_H
#define SEARCH_MARKERS_H

#include "validate/coverage.h"

/*
 * Returns a changed file's text, with a marker at the start of each changed
 * function and of each block in it.  A function's marker has its name.
 *
 * "names" is as for statement_log_mark().  "places" gets, by marker, PATH:LINE
 * for each block that holds a changed line.
 */
extern char *markers_insert(const ChangedFile *file, const json_t *names,
							json_t *places);

#endif /* SEARCH_MARKERS_H */
