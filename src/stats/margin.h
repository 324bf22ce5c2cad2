/*
 * margin.h
 *	  Where a confidence interval lies, relative to the margin.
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

/* Inconclusive unless the interval is wholly inside or outside the margin */
extern Verdict margin_verdict(Estimate change, double margin);

/* The same, but an interval that excludes zero is enough for a direction. */
extern Verdict margin_or_direction(Estimate change, double margin);

#endif /* STATS_MARGIN_H */
