/*
 * screen.h
 *	  Counting many workloads once each, to find those that are worth timing.
 */
#ifndef MEASURE_SCREEN_H
#define MEASURE_SCREEN_H

#include "measure/counted_sides.h"

/* The outcome for one cell */
typedef struct Screened
{
	const Cell *cell;
	CountedSides sides; /* each has its count, unless there is an error */
	char *error;
	int failed_side;
} Screened;

/* The counts are large, and last only until this returns. */
typedef void (*ScreenVisitor)(const Screened *screened, void *arg);

/* Fails unless this machine can screen. */
extern bool screen_check(GError **error);

/*
 * Counts each cell with one client, on this machine, and then visits each in
 * order.  A workload that fails is no error.  Cells that cannot be counted are
 * left out.
 */
extern bool screen_run(const GPtrArray *cells, ScreenVisitor visit, void *arg,
					   GError **error);

/*
 * The same, for counts that are set beside those of other calls.  Each "repeat"
 * is a new count, and not the cached one.  "transactions" has the number to
 * count for each cell's label; where it has none, the cost decides.
 */
extern bool screen_repeat(const GPtrArray *cells, int repeat,
						  const json_t *transactions, ScreenVisitor visit,
						  void *arg, GError **error);

#endif /* MEASURE_SCREEN_H */
