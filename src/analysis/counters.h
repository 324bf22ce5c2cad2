/*
 * counters.h
 *	  pg_dyno's counters, added up over the rounds of a stored cell.
 */
#ifndef ANALYSIS_COUNTERS_H
#define ANALYSIS_COUNTERS_H

#include "common/base.h"
#include "stats/intervals.h"

/* A faster side spreads fixed costs, such as full-page images, more thinly. */
#define NOTABLE_CHANGE 0.05

/* The locks and modes with the most waiting: waits, wait_time, max_wait_time */
extern json_t *counters_top_locks(const json_t *cell, int side);

/* By lock, the seconds that were waited in a sample; NULL if none counted. */
extern json_t *counters_lock_seconds(const json_t *sample);

/* Bucket 0 has the waits under 1 us, and bucket N those under 2^N us. */
#define WAIT_BUCKETS 25

/* Adds a lock's waits to "counts". */
extern void counters_histogram(const json_t *cell, int side, const char *lock,
							   double counts[WAIT_BUCKETS]);

/*
 * Each counter that both sides have, for a transaction: name, a, b, difference,
 * low, high, and whether it has clearly "changed".  They share the risk
 * "alpha".
 */
extern json_t *counters_changes(const json_t *cell, double alpha);

/* Do both sides have the same hooks?  If not, their totals do not compare. */
extern bool counters_are_alike(const json_t *cell);

#endif /* ANALYSIS_COUNTERS_H */
