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
warn_if_short(const Experiment *experiment, double round_seconds,
			  const char *accuracy)
{
	double allowed = floor(experiment->budget / round_seconds);
	int needed = MAX(experiment->min_rounds, experiment->interval_rounds);
	g_autofree char *budget = text_duration(experiment->budget);
	g_autofree char *round = text_duration(round_seconds);
	g_autofree char *least =
		text_duration(experiment->min_rounds * round_seconds);
	g_autofree char *enough = text_duration(needed * round_seconds);

	if (experiment->budget == 0 || allowed >= needed)
		return false;
	if (allowed < experiment->min_rounds && experiment->min_rounds == 1)
		console_warn(
			"the budget of %s will be exceeded: every cell is measured "
			"once, which takes %s %s",
			budget, accuracy, round);
	else if (allowed < experiment->min_rounds)
		console_warn("the budget of %s may be exceeded: a cell gets up to %d "
					 "rounds to reach a verdict, which take %s %s in all",
					 budget, experiment->min_rounds, accuracy, least);
	if (experiment->min_rounds < experiment->interval_rounds)
	{
		console_warn("the budget of %s is too short for a verdict: that needs "
					 "%d rounds or more, which take %s %s",
					 budget, needed, accuracy, enough);
		console_hint("raise --budget, or leave it out");
	}
	return true;
}

bool
budget_warn_at_start(const Experiment *experiment)
{
	double seconds = 0;

	for (guint i = 0; i < experiment->cells->len; i++)
	{
		const Cell *cell = experiment->cells->pdata[i];
		Method method = cell_method(experiment, cell);

		seconds +=
			MAX(cell->pair_rounds, 1) * method_least_seconds(cell, &method);
	}
	return warn_if_short(experiment, seconds, "at least");
}

bool
budget_warn_at_pace(const Experiment *experiment, double round_seconds)
{
	return warn_if_short(experiment, round_seconds, "about");
}
