/*
 * cause.h
 *	  Telling whether two leads probably have the same cause.
 *
 * The features of a lead are an object.  Its keys are the kinds of plan node,
 * each after "-" if A's plan has more of it, "+" if B's has, and "=" otherwise.
 */
#ifndef SEARCH_CAUSE_H
#define SEARCH_CAUSE_H

#include "common/base.h"

/* Takes what EXPLAIN (FORMAT JSON) gave on each side; either may be NULL. */
extern json_t *cause_features(const json_t *a, const json_t *b);

/* Do those have the same nodes in the same order, on the same tables and
 * indexes? */
extern bool cause_has_same_shape(const json_t *a, const json_t *b);

/* Do the plans differ in their kinds of node? */
extern bool cause_has_changed_plan(const json_t *features);

extern bool cause_errors_are_alike(const char *one, const char *other);

/* Is a lead probably another case of a finding, which has been reduced? */
extern bool cause_explains(const json_t *finding, const json_t *lead);

/* The same for two that have both been reduced, or both not */
extern bool cause_is_same(const json_t *one, const json_t *other);

#endif /* SEARCH_CAUSE_H */
