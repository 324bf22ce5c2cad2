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

/* Gives it the features and costs of its plans, on the data that is loaded. */
extern bool lead_note_plans(const Searcher *searcher, json_t *lead,
							GError **error);

/* The order in which leads are followed: the highest first */
extern double lead_rank(const json_t *lead);

/* Is it of a size that is worth reporting only as the worst case of a patch? */
extern bool lead_is_small(const json_t *lead);

/* Counts a lead toward the finding that explains it, if there is one. */
extern bool lead_is_explained(Searcher *searcher, const json_t *lead);

#endif /* SEARCH_SCREENING_H */
