/*
 * loop.h
 *	  The one measuring loop.
 */
#ifndef LOOP_H
#define LOOP_H

#include "samples/plan.h"

/* Carries out a plan, and returns its result as read back from the store. */
extern json_t *loop_run(const Plan *plan, GError **error);

#endif /* LOOP_H */
