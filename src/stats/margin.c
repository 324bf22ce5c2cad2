/*
 * margin.c
 *	  Where a confidence interval lies, relative to the margin.
 */
#include "stats/margin.h"

#include <math.h>

const char *const verdict_names[] = {"inconclusive", "same", "faster", "slower",
									 "failed"};

Verdict
margin_verdict(Estimate change, double margin)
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
margin_or_direction(Estimate change, double margin)
{
	Verdict verdict = margin_verdict(change, margin);

	return verdict != VERDICT_INCONCLUSIVE ? verdict
										   : margin_verdict(change, 0);
}
