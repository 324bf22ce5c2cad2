/*
 * geometric_mean.h
 *	  The geometric mean of the speed ratios of several queries.
 */
#ifndef ANALYSIS_GEOMETRIC_MEAN_H
#define ANALYSIS_GEOMETRIC_MEAN_H

#include "common/base.h"

/*
 * Takes the summaries of a comparison's cells, and its margin in percent.  For
 * each B that has a ratio for each of several queries, returns a VerdictRecord
 * with "queries", their number, and "last_cell", the index of the last.
 */
extern json_t *geometric_means(const json_t *cells, double margin);

#endif /* ANALYSIS_GEOMETRIC_MEAN_H */
