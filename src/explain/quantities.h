/*
 * quantities.h
 *	  The metrics that can explain a change: how each ranks, and its words.
 */
#ifndef EXPLAIN_QUANTITIES_H
#define EXPLAIN_QUANTITIES_H

#include "common/base.h"

typedef enum Rank
{
	RANK_PLAN,
	RANK_MECHANISM,
	RANK_LOCK,
	RANK_FUNCTION,
	RANK_VOLUME,
	RANK_CONTRARY, /* it goes against the change of speed */
	RANK_DOUBTFUL,
} Rank;

typedef struct Quantity
{
	const char *metric;

	double least; /* the smallest difference of note; 0 for a time */
	Rank rank;
	const char *cost; /* of a mechanism: the metric that has its time, if any */

	/*
	 * Part of it may come at a fixed rate, as full-page images do.  A side that
	 * is slower for any reason then has more of it for each transaction.
	 */
	bool spreads;

	/* A sentence is "B VERB so many OBJECT", and then names those "with" it. */
	const char *label;
	const char *verb;
	const char *object;
	const char *with[3];
} Quantity;

extern const Quantity quantities[];
extern const size_t quantity_count;

/* NULL if the metric is not among them */
extern const Quantity *quantity_of(const char *metric);

#endif /* EXPLAIN_QUANTITIES_H */
