/*
 * schedule.h
 *	  The loop over rounds: which cell runs next, and whether there is time.
 */
#ifndef MEASURE_SCHEDULE_H
#define MEASURE_SCHEDULE_H

#include "common/base.h"

typedef struct CellProgress
{
	int rounds;
	double seconds; /* that those took */
	bool closed;	/* it gets no more rounds */
	int group;		/* if not 0, the cells of a group run one after another */
	int repeats;	/* if not 0, it runs this often in a round */
} CellProgress;

/* One round of one cell */
typedef struct ScheduledRound
{
	int cell;
	int number;			 /* from 1 */
	double seconds_left; /* an estimate for all cells; NAN before the first */

	/* The callback may set these. */
	bool is_last;
	double uncounted_seconds;
} ScheduledRound;

typedef struct Schedule
{
	int count;
	CellProgress *cells; /* zeroes, or how far an earlier run came */

	int min_rounds; /* these are run whatever the budget says */
	int max_rounds;
	double budget; /* seconds for all cells together, or 0 */

	bool (*run_round)(void *arg, ScheduledRound *round, GError **error);

	/* Is told how long the first round of all cells took.  May be NULL. */
	void (*report_pace)(void *arg, double seconds);
	void *arg;
} Schedule;

extern bool schedule_run(const Schedule *schedule, GError **error);

#endif /* MEASURE_SCHEDULE_H */
