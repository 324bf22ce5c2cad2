/*
 * screening.h
 *	  Trying a batch of statements cheaply, and noting the leads among them.
 */
#ifndef SEARCH_SCREENING_H
#define SEARCH_SCREENING_H

#include "search/search.h"

/* It leaves a batch unfinished at "deadline", a time of clock_seconds(). */
extern bool screening_run_batch(Searcher *searcher, double deadline,
								GError **error);

#endif /* SEARCH_SCREENING_H */
