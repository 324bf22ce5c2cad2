/*
 * disk_totals.h
 *	  Totals of waits, with more groups than memory may hold.
 */
#ifndef TRACE_DISK_TOTALS_H
#define TRACE_DISK_TOTALS_H

#include "common/base.h"

typedef struct DiskTotals DiskTotals;

extern DiskTotals *disk_totals_new(void);

/* As wait_totals_add() and wait_totals_top() */
extern bool disk_totals_add(DiskTotals *totals, const json_t *wait,
							const char *const *keys, GError **error);
extern json_t *disk_totals_top(DiskTotals *totals, size_t limit,
							   GError **error);

extern void disk_totals_free(DiskTotals *totals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DiskTotals, disk_totals_free)

#endif /* TRACE_DISK_TOTALS_H */
