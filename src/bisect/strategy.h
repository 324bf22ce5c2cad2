/*
 * strategy.h
 *	  The strategy of a bisect, apart from what builds and measures.
 *
 * The strategy's choices depend only on what its caller tells it. So it can be
 * simulated, and one that was cut short is resumed by answering from its
 * journal.
 */
#ifndef BISECT_STRATEGY_H
#define BISECT_STRATEGY_H

#include "bisect/posterior.h"
#include "common/base.h"
#include "stats/paired.h"

/* For one comparison of two builds */
#define MOST_TEST_ROUNDS 60

typedef enum Answer
{
	ANSWER_MEASURED,
	ANSWER_A_FAILS, /* it does not build, or does not run the work */
	ANSWER_B_FAILS,
	ANSWER_STOP, /* the budget has ended, or the caller has an error */
} Answer;

typedef struct BisectOps BisectOps;

/*
 * Builds are known by ids: commits, or SPECs.  A line is a GPtrArray of them.
 */
struct BisectOps
{
	/*
	 * A round of b against a that has not been given before.
	 * The purpose is "ends", "search" or "confirm".
	 */
	Answer (*measure)(BisectOps *ops, const char *a, const char *b,
					  const char *purpose, PairedRound *round);

	/* What a build that has not been measured costs, in rounds */
	double build_cost;

	/* These may be NULL, and may return NULL. */
	char *(*parent)(BisectOps *ops, const char *id);
	GPtrArray *(*merged)(BisectOps *ops,
						 const char *id); /* the line that it brought in */
	void (*report)(BisectOps *ops, const GPtrArray *commits,
				   const PosteriorSummary *summary);
};

/*
 * Both return "verdict", "ends", "changes" and perhaps "suspect", as
 * doc/bisect.md gives them.
 */

/* Looks for what makes the ends of a line differ. */
extern json_t *bisect_between_ends(BisectOps *ops, const GPtrArray *commits,
								   const PairedRule *rule);

/* Compares all neighbours, and so also finds a change that was undone. */
extern json_t *bisect_every_step(BisectOps *ops, const GPtrArray *commits,
								 const PairedRule *rule);

#endif /* BISECT_STRATEGY_H */
