/*
 * steering.h
 *	  Finding the statements that run the code that a patch changes.
 */
#ifndef SEARCH_STEERING_H
#define SEARCH_STEERING_H

#include "search/search.h"

/*
 * Works out the searcher's Steering, and what there is to reach.  If B is A
 * with a few functions changed, builds it once more with markers in those.
 * Else *marked is NULL.
 */
extern bool steering_build(Searcher *searcher, Build **marked, GError **error);

/*
 * Runs a statement on that build, and gives whether it ran a changed function.
 * It is noted as promising if it runs some block of one at a high rate.
 */
extern bool steering_try(Searcher *searcher, const char *query, Source source,
						 double timeout, bool *reaches, GError **error);

#endif /* SEARCH_STEERING_H */
