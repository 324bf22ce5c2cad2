/*
 * rule.c
 *	  From an interval to a verdict, as pure functions.
 */
#include "verdict/rule.h"

#include <math.h>

#define MOST_ROUNDS 1000000

const char *const verdict_names[] = {"inconclusive", "same", "faster", "slower",
									 "failed"};

Verdict
rule_settled(Estimate change, double margin)
{
	double floor = log1p(-margin);
	double ceiling = log1p(margin);

	if (change.high < floor)
		return VERDICT_SLOWER;
	if (change.low > ceiling)
		return VERDICT_FASTER;
	return change.low > floor && change.high < ceiling ? VERDICT_SAME
													   : VERDICT_INCONCLUSIVE;
}

Verdict
rule_final(Estimate change, double margin)
{
	Verdict verdict = rule_settled(change, margin);

	return verdict != VERDICT_INCONCLUSIVE ? verdict : rule_settled(change, 0);
}

double
rule_rounds_needed(Estimate centre, double sd, double alpha, double margin)
{
	for (size_t count = 2; count <= MOST_ROUNDS; count += 1 + count / 20)
	{
		double half =
			stats_anytime_critical(alpha, count) * sd / sqrt((double) count);

		if (rule_final(
				(Estimate){centre.value, centre.low - half, centre.high + half},
				margin) != VERDICT_INCONCLUSIVE)
			return (double) count;
	}
	return NAN;
}
