/*
 * perf_counter.h
 *	  Counting a server's instructions with the CPU's own counters.
 */
#ifndef COLLECT_PERF_COUNTER_H
#define COLLECT_PERF_COUNTER_H

#include "common/files.h"

typedef struct PerfCounter PerfCounter;

/*
 * With "software", these count the nanoseconds of task-clock instead.  That is
 * for testing on machines whose CPUs have no counters.
 */
extern bool perf_counter_is_available(bool software);

/* Counts in the postmaster, the checkpointer, and all that start later. */
extern PerfCounter *perf_counter_open(pid_t postmaster, bool software,
									  GError **error);
extern void perf_counter_free(PerfCounter *counter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfCounter, perf_counter_free)

/* Gives the count since the last call. */
extern bool perf_counter_take(PerfCounter *counter, double *count,
							  GError **error);

#endif /* COLLECT_PERF_COUNTER_H */
