/*
 * profile.h
 *	  Where the CPU time of a stored cell went, by the profiles in its evidence.
 *
 * All times are seconds for each transaction.
 */
#ifndef EXPLAIN_PROFILE_H
#define EXPLAIN_PROFILE_H

#include "common/base.h"

/* Does every round of the evidence have a profile? */
extern bool profile_exists(const json_t *cell);

/* A side's tree of calls, over all rounds */
extern json_t *profile_tree(const json_t *cell, int side);

/* The time that one sample of that tree stands for */
extern double profile_grain(const json_t *cell, int side);

/* In one sample of the evidence: the time of a function and its callees */
extern double profile_within(const json_t *sample, const char *function);

/* The functions that take most time themselves: name, seconds and share */
extern json_t *profile_hottest(const json_t *cell, size_t limit);

/*
 * The few functions that best account for how B's profile differs from A's,
 * with no time counted twice.  Each has what rounds_difference() gives, a
 * "name", and whether its "callees" count.  They share the risk "alpha".
 */
extern json_t *profile_changes(const json_t *cell, double alpha);

#endif /* EXPLAIN_PROFILE_H */
