/*
 * strategy.h
 *	  The strategy of a bisect, apart from what builds and measures.
 *
 * The hunt's choices depend only on what its lab tells it. So it can be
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
	ANSWER_STOP, /* the budget has ended, or the lab has an error */
} Answer;

typedef struct Lab Lab;

/*
 * Builds are known by ids: commits, or SPECs.  A line is a GPtrArray of them.
 */
struct Lab
{
	/*
	 * A round of b against a that has not been given before.
	 * The purpose is "ends", "search" or "confirm".
	 */
	Answer (*measure)(Lab *lab, const char *a, const char *b,
					  const char *purpose, PairedRound *round);

	/* What a build that has not been measured costs, in rounds */
	double build_cost;

	/* These may be NULL, and may return NULL. */
	char *(*parent)(Lab *lab, const char *id);
	GPtrArray *(*merged)(Lab *lab,
						 const char *id); /* the line that it brought in */
	void (*report)(Lab *lab, const GPtrArray *line, const Belief *belief);
};

/*
 * Both return "verdict", "ends", "changes" and perhaps "suspect", as
 * doc/bisect.md gives them.
 */

/* Looks for what makes the ends of a line differ. */
extern json_t *hunt_between_ends(Lab *lab, const GPtrArray *line,
								 const PairedRule *rule);

/* Compares all neighbours, and so also finds a change that was undone. */
extern json_t *hunt_every_step(Lab *lab, const GPtrArray *line,
							   const PairedRule *rule);

#endif /* BISECT_STRATEGY_H */
