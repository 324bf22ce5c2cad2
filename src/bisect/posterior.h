/*
 * posterior.h
 *	  The probability, for each of a list of builds, that it caused a change.
 *
 * The model is a single step.  Position 0 is the reference, and a measurement
 * is one round's change from it.  Positions before the step show no change, and
 * the others show the step's size.  Neither the size nor the noise is known.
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

/* A position that cannot be measured keeps its probability. */
extern void posterior_skip(Posterior *posterior, int position);

typedef struct PosteriorSummary
{
	/* Most likely, the step is after "before" and no later than "first". */
	int before;
	int first;
	double probability;
	bool is_narrowest; /* nothing between them can be measured */

	int suspects; /* the positions that hold 95% of the probability */
	double size;
	int next;			/* the most informative position per cost, or -1 */
	double rounds_left; /* a rough guess, with builds counted as rounds */
} PosteriorSummary;

/* "build_cost" is what a new position costs, in rounds. */
extern PosteriorSummary posterior_summarise(const Posterior *posterior,
											double build_cost);

#endif /* BISECT_POSTERIOR_H */
