/*
 * steering.h
 *	  Finding the statements that run the functions that a patch changes.
 */
#ifndef SEARCH_STEERING_H
#define SEARCH_STEERING_H

#include "search/search.h"

/*
 * If B is A with a few functions changed, builds it once more with a marker in
 * each, and adds their names to "reached".  Else *marked is NULL.
 */
extern bool steering_build(const Search *search, json_t *reached,
						   Build **marked, GError **error);

/* Gives the most calls that a statement makes of a changed function, or 0. */
extern bool steering_count_calls(Searcher *searcher, const char *query,
								 double timeout, double *calls, GError **error);

#endif /* SEARCH_STEERING_H */
