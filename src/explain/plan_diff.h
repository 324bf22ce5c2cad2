/*
 * plan_diff.h
 *	  How two plans for a statement differ.
 */
#ifndef EXPLAIN_PLAN_DIFF_H
#define EXPLAIN_PLAN_DIFF_H

#include "common/base.h"

/*
 * NULL if they do the same work, whatever their costs.  Else an object with
 * the lines of their "diff", and the steps that are "only_a" and "only_b".
 */
extern json_t *plan_diff(const char *a, const char *b);

#endif /* EXPLAIN_PLAN_DIFF_H */
