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

/* Sets the method's counter to one that this machine has. */
extern bool counter_choose(Method *method, GError **error);

#endif /* MEASURE_COUNTER_H */
