/*
 * selection.h
 *	  Finding the workloads that run what a series changes.
 */
#ifndef VALIDATE_SELECTION_H
#define VALIDATE_SELECTION_H

#include "validate/test_search.h"
#include "workload/experiment.h"

typedef struct Selection
{
	Coverage *coverage;	  /* it is told what each counted workload ran */
	Build *const *builds; /* the base and the series */
	json_t *settings;
	double margin;
	TestSearch *search; /* for what the suite misses */
} Selection;

/* Counts some of the suite's workloads, and returns those that are worth
 * timing. */
extern GPtrArray *selection_choose(const Selection *selection,
								   const GPtrArray *suite, GError **error);

/* Counts the user's own workloads, which will all be timed. */
extern bool selection_check(const Selection *selection,
							const GPtrArray *workloads, GError **error);

#endif /* VALIDATE_SELECTION_H */
