/*
 * symptoms.h
 *	  How B's plan for a statement differs from A's.
 *
 * Symptoms are the keys of an object.  If the plans differ and none of those
 * named here applies, they are kinds of plan node, each after "-" if A's plan
 * has more of it, or "+" if B's has.  The object is empty if the plans agree.
 */
#ifndef SEARCH_SYMPTOMS_H
#define SEARCH_SYMPTOMS_H

#include "common/base.h"

#define SYMPTOM_INDEX "index not searched"
#define SYMPTOM_TABLES "more tables scanned"
#define SYMPTOM_ESTIMATE "other row estimate"
#define SYMPTOM_PLANNING "slower planning"
#define SYMPTOM_ORDER "other plan with the same nodes"

/* These take what EXPLAIN (FORMAT JSON) gave on each side, or NULL. */
extern json_t *symptoms_of_plans(const json_t *a, const json_t *b);

/* An object whose keys are the kinds of node that a plan has */
extern json_t *plan_node_kinds(const json_t *explained);

/* The same nodes in the same order, on the same tables and indexes? */
extern bool plans_have_same_shape(const json_t *a, const json_t *b);

#endif /* SEARCH_SYMPTOMS_H */
