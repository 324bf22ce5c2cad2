/*
 * counted_sides.h
 *	  The sides of a cell as they are counted, and their counts as samples.
 */
#ifndef MEASURE_COUNTED_SIDES_H
#define MEASURE_COUNTED_SIDES_H

#include "measure/workspace.h"

/* One side, and its count once there is one */
typedef struct CountedSide
{
	const Workspace *workspace;
	int number;
	Cell cell; /* with this side alone, and with settings of its own */
	Method method;
	json_t *count;
	bool was_cached;
} CountedSide;

typedef struct CountedSides
{
	int count;
	CountedSide each[MAX_SIDES];
} CountedSides;

/* They have no counts yet, and last no longer than the cell. */
extern CountedSides counted_sides_of(const Workspace *workspace,
									 const Cell *cell, const Method *method);
extern void counted_sides_clear(CountedSides *sides);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CountedSides, counted_sides_clear)

/*
 * The sides must run the same transactions.  If they chose differently, this
 * drops the longer count.  Returns the number that is left.
 */
extern int counted_sides_agree(CountedSides *sides);

/* Once every side has a count */
extern json_t *counted_sides_samples(const CountedSides *sides,
									 const Cell *cell);

#endif /* MEASURE_COUNTED_SIDES_H */
