/*
 * counters.h
 *	  pg_dyno's counters, added up over the rounds of a stored cell.
 */
#ifndef COUNTERS_H
#define COUNTERS_H

#include "common/base.h"

/* The locks and modes with the most waiting: waits, wait_time, max_wait_time */
extern json_t *counters_top_locks(const json_t *cell, int side);

#endif /* COUNTERS_H */
