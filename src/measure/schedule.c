/*
 * schedule.c
 *	  The loop over rounds: which cell runs next, and whether there is time.
 *
 * A round runs every open cell once.  The order is randomised in each round,
 * so that a drift in the machine's speed favours no cell.  A round starts only
 * if all of it is expected to fit in the budget, so that the open cells end
 * with the same number of rounds.
 */
#include "measure/schedule.h"

#include <math.h>

#include "common/interrupt.h"
#include "driver/prng.h"

static CellProgress
total_progress(const Schedule *schedule)
{
	CellProgress total = {.closed = true};

	for (int i = 0; i < schedule->count; i++)
	{
		total.rounds += schedule->cells[i].rounds;
		total.seconds += schedule->cells[i].seconds;
		total.closed &= schedule->cells[i].closed;
	}
	return total;
}

/* How often a cell must still run to complete a round of the schedule */
static double
runs_until(const CellProgress *cell, int round)
{
	return cell->closed
			   ? 0
			   : fmax((double) round * MAX(cell->repeats, 1) - cell->rounds, 0);
}

/* At the pace so far, the time for every open cell to reach a round */
static double
seconds_until(const Schedule *schedule, int round)
{
	CellProgress total = total_progress(schedule);
	double seconds = 0;

	for (int i = 0; i < schedule->count; i++)
	{
		const CellProgress *cell = &schedule->cells[i];
		const CellProgress *pace = cell->rounds > 0 ? cell : &total;

		seconds +=
			runs_until(cell, round) * pace->seconds / MAX(pace->rounds, 1);
	}
	return seconds;
}

static double
seconds_left(const Schedule *schedule)
{
	CellProgress total = total_progress(schedule);
	double seconds = seconds_until(schedule, schedule->max_rounds);

	if (total.rounds == 0)
		return NAN;
	if (schedule->budget == 0)
		return seconds;
	return fmin(seconds, fmax(schedule->budget - total.seconds,
							  seconds_until(schedule, schedule->min_rounds)));
}

static bool
wants_round(const Schedule *schedule, int round)
{
	CellProgress total = total_progress(schedule);

	return !total.closed && round <= schedule->max_rounds &&
		   (round <= schedule->min_rounds || schedule->budget == 0 ||
			total.seconds + seconds_until(schedule, round) <= schedule->budget);
}

static bool
run_cell(const Schedule *schedule, int number, GError **error)
{
	CellProgress *cell = &schedule->cells[number];
	ScheduledRound round = {.cell = number,
							.number = cell->rounds / MAX(cell->repeats, 1) + 1,
							.seconds_left = seconds_left(schedule)};
	double start = clock_seconds();

	if (!schedule->run_round(schedule->arg, &round, error))
		return false;
	cell->rounds++;
	cell->seconds += clock_seconds() - start - round.uncounted_seconds;
	cell->closed = round.is_last;
	return true;
}

/* Runs the cell at "place" in the order, and then the rest of its group. */
static bool
run_group(const Schedule *schedule, const int *order, int place, int round,
		  GError **error)
{
	int group = schedule->cells[order[place]].group;

	for (int i = place; i < (group ? schedule->count : place + 1); i++)
	{
		const CellProgress *cell = &schedule->cells[order[i]];

		while (cell->group == group && runs_until(cell, round) > 0)
			if (!run_cell(schedule, order[i], error))
				return false;
	}
	return true;
}

bool
schedule_run(const Schedule *schedule, GError **error)
{
	g_autofree int *order = g_new(int, schedule->count);
	Prng prng = prng_seeded(g_random_int());

	for (int round = 1; wants_round(schedule, round); round++)
	{
		prng_order(&prng, order, schedule->count);
		for (int i = 0; i < schedule->count; i++)
			if (!run_group(schedule, order, i, round, error))
				return false;
		if (round == 1 && schedule->report_pace)
			schedule->report_pace(schedule->arg, seconds_until(schedule, 2));
	}
	return true;
}
