/*
 * budget.h
 *	  Telling the user beforehand what a budget allows.
 */
#ifndef MEASURE_BUDGET_H
#define MEASURE_BUDGET_H

#include "workload/experiment.h"

/*
 * Each warns if the budget will be overrun, or is too short for a verdict, and
 * returns whether it did.  The first goes by the least time that a round can
 * take, and the second by the time that a round of all cells has taken.
 */
extern bool budget_warn_at_start(const Experiment *experiment);
extern bool budget_warn_at_pace(const Experiment *experiment,
								double round_seconds);

#endif /* MEASURE_BUDGET_H */
