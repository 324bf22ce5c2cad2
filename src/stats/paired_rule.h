/*
 * paired_rule.h
 *	  The paired test of B against A: its verdict, and when it stops measuring.
 */
#ifndef STATS_PAIRED_RULE_H
#define STATS_PAIRED_RULE_H

#include "stats/margin.h"
#include "workload/metric_table.h"

/* The default margins, in percent */
#define TIME_MARGIN 2.0
#define COUNT_MARGIN 0.1

/* How often a count is repeated */
#define FEWEST_COUNTS 2
#define MOST_COUNTS 6

/* What the test takes from one round.  The arrays have A and then B. */
typedef struct PairedRound
{
	double change; /* ln(speed of B / speed of A), by the metric */
	double transactions[2];
	double cpu_seconds[2];
	double background_seconds[2]; /* 0 unless the change cannot show them */
	double
		shortfall; /* the share of an ordinary round's length that it lacks */
} PairedRound;

/* How rounds become a verdict */
typedef struct PairedRule
{
	double alpha;
	double margin;			/* a fraction */
	size_t rounds_for_same; /* with fewer, no change is "inconclusive" */
	size_t short_rounds;	/* at most, where the length of rounds can vary */
	double transactions_to_stop_at_same;
	bool is_counted; /* the rounds are repeats of a count of instructions */
} PairedRule;

typedef struct PairedTest
{
	size_t rounds;
	size_t rounds_for_same; /* the rule's, or more if the rounds were short */
	double transactions;	/* of the side that ran fewer */
	double sd;
	Estimate change;
	double hidden_cost;		/* B's extra share of CPU time in the background */
	Verdict verdict;		/* if no more rounds come */
	bool is_settled;		/* no more rounds are wanted */
	bool wants_long_rounds; /* from now on, where their length can vary */
} PairedTest;

/* Records today's rule, and a margin in percent, in a result's definition. */
extern void paired_put_in_definition(json_t *definition, double margin);

/* The rule that a result was measured under, for one of so many "tests" */
extern PairedRule paired_rule_of_definition(const json_t *definition,
											double tests);

/* The rounds of a stored cell that have the metric: a GArray of PairedRound */
extern GArray *paired_rounds_of(const json_t *cell, const Metric *metric);

static inline const PairedRound *
paired_rounds(const GArray *rounds)
{
	return (const PairedRound *) (const void *) rounds->data;
}

/* The fewest rounds that have an interval */
extern size_t paired_first_interval(const PairedRule *rule);

extern PairedTest paired_test(const PairedRule *rule, const PairedRound *rounds,
							  size_t count);

/* The change, for rounds whose number did not depend on what they showed */
extern Estimate paired_fixed_interval(const PairedRound *rounds, size_t count,
									  double alpha);

/*
 * How many rounds in all would give a verdict, if they went on as they have.
 * NAN if a million would not.
 */
extern double paired_rounds_needed(const PairedRule *rule,
								   const PairedTest *test);

#endif /* STATS_PAIRED_RULE_H */
