/*
 * rounds.h
 *	  A metric of a stored cell, round by round.
 */
#ifndef ANALYSIS_ROUNDS_H
#define ANALYSIS_ROUNDS_H

#include "common/base.h"
#include "stats/intervals.h"
#include "workload/metric_table.h"

/* Doubles, one a round, ending before the first round that lacks the metric */
extern GArray *rounds_of(const json_t *cell, int side, const char *metric);

/* ln(a / b), for each round that both have. */
extern GArray *rounds_log_ratio(const GArray *a, const GArray *b);

static inline const double *
rounds_values(const GArray *values)
{
	return (const double *) (const void *) values->data;
}

extern double rounds_mean(const json_t *cell, int side, const char *metric);

extern double rounds_total(const json_t *cell, int side, const char *metric);

/*
 * From paired values: their means "a" and "b", and the "difference" of B's from
 * A's with its "low" and "high".  The count must not depend on the values.
 */
extern json_t *rounds_difference(const double *a, const double *b, size_t count,
								 double alpha);

/* The same for a metric over another; NULL unless both sides have them. */
extern json_t *rounds_difference_per(const json_t *cell, const char *metric,
									 const char *divisor, double alpha);

/* Is such a difference surely over "share" of the larger mean? */
extern bool rounds_differ(const json_t *difference, double share);

/* Adds "speed_ratio", and "low" and "high" if it has bounds. */
extern void rounds_put_ratio(json_t *fields, Estimate ratio);

/* Adds "value_before", "value_after" and "difference", if there are rounds. */
extern void rounds_put_values(json_t *fields, const json_t *cell,
							  const Metric *metric);

/* A ratio to zero means nothing, so this makes it null. */
extern void rounds_drop_ratio_of_zero(json_t *fields);

/* Adds "rounds", "metrics" (the means) and "intervals" to a summary. */
extern void rounds_summarise(const json_t *cell, int side, json_t *summary);

#endif /* ANALYSIS_ROUNDS_H */
