/*
 * strategy.h
 *	  The bisect algorithm: which builds to compare, and what to conclude.
 *
 * The strategy builds and measures nothing itself.  Its choices depend only on
 * what the callbacks return.  So it can be simulated, and an interrupted bisect
 * is resumed by answering from the stored rounds.
 */
#ifndef BISECT_STRATEGY_H
#define BISECT_STRATEGY_H

#include "bisect/posterior.h"
#include "common/base.h"
#include "stats/paired_rule.h"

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
 * Builds are known by ids: commits, or SPECs.  Lists of them are GPtrArrays,
 * oldest first.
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
						 const char *id); /* a merge's commits */
	void (*report)(BisectOps *ops, const GPtrArray *commits,
				   const PosteriorSummary *summary);
};

/*
 * Both return "verdict", "ends", "changes" and perhaps "suspect", as
 * doc/bisect.md gives them.
 */

/* Looks for what makes the two ends of the list differ. */
extern json_t *bisect_between_ends(BisectOps *ops, const GPtrArray *commits,
								   const PairedRule *rule);

/* Compares all neighbours, and so also finds a change that was undone. */
extern json_t *bisect_every_step(BisectOps *ops, const GPtrArray *commits,
								 const PairedRule *rule);

#endif /* BISECT_STRATEGY_H */
