/*
 * comparison.h
 *	  The verdict on a stored cell that has two sides.
 */
#ifndef ANALYSIS_COMPARISON_H
#define ANALYSIS_COMPARISON_H

#include "stats/intervals.h"
#include "workload/experiment.h"

/* Returns the fields that doc/results.md lists for a cell of a comparison. */
extern json_t *comparison_of(const json_t *result, size_t number);

/*
 * The share of CPU time by which B's background work exceeds A's, if slices
 * hide its cost and it is large enough to mention; or else 0.
 */
extern double comparison_background(const json_t *result, const json_t *cell);

/* Sentences on that, given the names of the side with more and of the other */
extern char *comparison_describe_background(double share, bool steady,
											const char *more, const char *less);

/* The speed ratio of a cell by another metric than the result's own */
extern Estimate comparison_by(const json_t *result, const json_t *cell,
							  const char *name);

/* Has an experiment stop each cell at its verdict.  "budget" may be 0. */
extern void comparison_configure(Experiment *experiment, double margin,
								 double budget);

/*
 * The same for workloads of the suite: many short rounds give many cells their
 * intervals soonest.  With no budget, they take at most "default_limit"
 * seconds, unless an interval needs more.
 */
extern void comparison_configure_brief(Experiment *experiment, double margin,
									   double budget, double default_limit);

/* Lets the cells that suit it begin with short rounds. */
extern void comparison_vary_rounds(Experiment *experiment);

#endif /* ANALYSIS_COMPARISON_H */
