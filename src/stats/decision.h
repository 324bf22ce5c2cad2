/*
 * decision.h
 *	  From an interval to a verdict.
 *
 * A change is ln(speed of B / speed of A), and a margin is a fraction.
 */
#ifndef STATS_DECISION_H
#define STATS_DECISION_H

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
extern Verdict decision_settled(Estimate change, double margin);

/* The verdict when no more rounds will come. */
extern Verdict decision_final(Estimate change, double margin);

#endif /* STATS_DECISION_H */
