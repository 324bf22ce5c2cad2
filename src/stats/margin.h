/*
 * margin.h
 *	  From an interval to a verdict.
 *
 * A change is ln(speed of B / speed of A), and a margin is a fraction.
 */
#ifndef STATS_MARGIN_H
#define STATS_MARGIN_H

#include <stdbool.h>

#include "stats/intervals.h"

typedef enum Verdict
{
	VERDICT_INCONCLUSIVE,
	VERDICT_SAME,
	VERDICT_FASTER,
	VERDICT_SLOWER,
	VERDICT_FAILED,
} Verdict;

extern const char *const verdict_names[];

/* The verdict that ends measuring; inconclusive means "go on". */
extern Verdict margin_verdict(Estimate change, double margin);

/* The verdict when no more rounds will come. */
extern Verdict margin_or_direction(Estimate change, double margin);

#endif /* STATS_MARGIN_H */
