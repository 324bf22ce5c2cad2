/*
 * wait_totals.h
 *	  Traced waits, added up by some of their columns.
 */
#ifndef COLLECT_WAIT_TOTALS_H
#define COLLECT_WAIT_TOTALS_H

#include "common/base.h"

/*
 * "totals" is a JSON object of groups.  A wait is added to the group that has
 * its values of "keys", unless the first of those is NULL.  A group's name is
 * the JSON of those values.
 */
extern void wait_totals_add(json_t *totals, const json_t *wait,
							const char *const *keys);

/* The same, for a group of waits as wait_totals_top() gives it */
extern void wait_totals_add_group(json_t *totals, const json_t *waits,
								  const char *const *keys);

/*
 * The groups with the most time: their keys, waits, wait_time, max_wait_time.
 */
extern json_t *wait_totals_top(json_t *totals, size_t limit);

#endif /* COLLECT_WAIT_TOTALS_H */
