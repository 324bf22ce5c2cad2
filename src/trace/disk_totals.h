/*
 * disk_totals.h
 *	  A tally that may have more groups than memory can hold.
 */
#ifndef TRACE_DISK_TOTALS_H
#define TRACE_DISK_TOTALS_H

#include "common/base.h"

typedef struct DiskTally DiskTally;

extern DiskTally *disktally_new(void);

/* As tally_add() and tally_top() */
extern bool disktally_add(DiskTally *tally, const json_t *wait,
						  const char *const *keys, GError **error);
extern json_t *disktally_top(DiskTally *tally, size_t limit, GError **error);

extern void disktally_free(DiskTally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DiskTally, disktally_free)

#endif /* TRACE_DISK_TOTALS_H */
