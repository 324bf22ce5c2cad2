/*
 * posterior.h
 *	  Where in a line of builds does one step lie?  A pure calculation.
 *
 * Position 0 is the reference, and every measurement is a round's change
 * from it. Positions before the step show none, and the others show its
 * size. Neither that size nor the noise is taken as known.
 */
#ifndef BISECT_POSTERIOR_H
#define BISECT_POSTERIOR_H

#include <stdbool.h>
#include <stddef.h>

#include <glib.h>

typedef struct Search Search;

/* "changes" are the rounds that showed the last position to differ. */
extern Search *search_new(int positions, const double *changes, size_t count);
extern void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

extern void search_add(Search *search, int position, double change);

/* A position that cannot be measured keeps its share of the suspicion. */
extern void search_skip(Search *search, int position);

typedef struct Belief
{
	/* Most likely, the step is after "before" and no later than "first". */
	int before;
	int first;
	double probability;
	bool is_narrowest; /* nothing between them can be measured */

	int suspects; /* the positions that hold 95% of the suspicion */
	double size;
	int next;			/* the most telling position for its cost, or -1 */
	double rounds_left; /* a rough guess, with builds counted as rounds */
} Belief;

/* "build_cost" is what a new position costs, in rounds. */
extern Belief search_look(const Search *search, double build_cost);

#endif /* BISECT_POSTERIOR_H */
