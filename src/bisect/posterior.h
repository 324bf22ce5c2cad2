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

typedef struct Posterior Posterior;

/* "changes" are the rounds that showed the last position to differ. */
extern Posterior *posterior_new(int positions, const double *changes,
								size_t count);
extern void posterior_free(Posterior *posterior);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Posterior, posterior_free)

extern void posterior_add(Posterior *posterior, int position, double change);

/* A position that cannot be measured keeps its share of the suspicion. */
extern void posterior_skip(Posterior *posterior, int position);

typedef struct PosteriorSummary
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
} PosteriorSummary;

/* "build_cost" is what a new position costs, in rounds. */
extern PosteriorSummary posterior_summarise(const Posterior *posterior,
											double build_cost);

#endif /* BISECT_POSTERIOR_H */
