/*
 * counters.h
 *	  pg_dyno's counters, added up over the rounds of a stored cell.
 */
#ifndef COUNTERS_H
#define COUNTERS_H

#include "common/base.h"
#include "verdict/stats.h"

/* The locks and modes with the most waiting: waits, wait_time, max_wait_time */
extern json_t *counters_top_locks(const json_t *cell, int side);

/*
 * Each counter that both sides have, for a transaction: name, a, b, difference,
 * low, high, and whether it has clearly "changed".  They share the risk
 * "alpha".
 */
extern json_t *counters_changes(const json_t *cell, double alpha);

#endif /* COUNTERS_H */
