/*
 * decision.c
 *	  From an interval to a verdict.
 */
#include "stats/decision.h"

#include <math.h>

const char *const verdict_names[] = {"inconclusive", "same", "faster", "slower",
									 "failed"};

Verdict
decision_settled(Estimate change, double margin)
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
decision_final(Estimate change, double margin)
{
	Verdict verdict = decision_settled(change, margin);

	return verdict != VERDICT_INCONCLUSIVE ? verdict
										   : decision_settled(change, 0);
}
