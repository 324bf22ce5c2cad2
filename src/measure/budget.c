/*
 * budget.c
 *	  Telling the user beforehand what a budget allows.
 */
#include "measure/budget.h"

#include <math.h>

#include "common/console.h"
#include "common/text.h"
#include "measure/method.h"

/* "accuracy" says how the time of a round is known: "about" or "at least". */
static bool
warn_if_short(const Plan *plan, double round_seconds, const char *accuracy)
{
	double allowed = floor(plan->budget / round_seconds);
	int needed = MAX(plan->min_rounds, plan->interval_rounds);
	g_autofree char *budget = text_duration(plan->budget);
	g_autofree char *round = text_duration(round_seconds);
	g_autofree char *least = text_duration(plan->min_rounds * round_seconds);
	g_autofree char *enough = text_duration(needed * round_seconds);

	if (plan->budget == 0 || allowed >= needed)
		return false;
	if (allowed < plan->min_rounds && plan->min_rounds == 1)
		console_warn("the budget of %s cannot be kept: every cell is measured "
					 "once, which takes %s %s",
					 budget, accuracy, round);
	else if (allowed < plan->min_rounds)
		console_warn("the budget of %s may be exceeded: a cell gets up to %d "
					 "rounds to reach a verdict, which take %s %s in all",
					 budget, plan->min_rounds, accuracy, least);
	if (plan->min_rounds < plan->interval_rounds)
		console_warn("the budget of %s is too short for a verdict: that needs "
					 "%d rounds or more, which take %s %s" HINT
					 "raise --budget, or leave it out",
					 budget, needed, accuracy, enough);
	return true;
}

bool
budget_warn_at_start(const Plan *plan)
{
	double seconds = 0;

	for (guint i = 0; i < plan->cells->len; i++)
		seconds += method_least_seconds(plan->cells->pdata[i], &plan->method);
	return warn_if_short(plan, seconds, "at least");
}

bool
budget_warn_at_pace(const Plan *plan, double round_seconds)
{
	return warn_if_short(plan, round_seconds, "about");
}
