/*
 * counter.h
 *	  Choosing what counts instructions, and whether a cell can be counted.
 */
#ifndef MEASURE_COUNTER_H
#define MEASURE_COUNTER_H

#include "workload/experiment.h"

/* Refuses work whose counts would not repeat. */
extern bool counter_check_work(const Workload *workload, int clients,
							   const Method *method, GError **error);

/* The same as a question, for one client */
extern bool counter_can_count(const Workload *workload);

/* Could it get slower, and still have the same count with one client? */
extern bool counter_misses_cost(const Workload *workload);

/* Sets the method's counter to one that this machine has. */
extern bool counter_choose(Method *method, GError **error);

#endif /* MEASURE_COUNTER_H */
