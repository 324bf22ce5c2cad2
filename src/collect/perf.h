/*
 * perf.h
 *	  perf, recording the processes of one server and no others.
 */
#ifndef COLLECT_PERF_H
#define COLLECT_PERF_H

#include <sys/types.h>

#include "common/base.h"

typedef struct Profiler Profiler;

/*
 * Returns once the postmaster, its children and any that it starts later are
 * being recorded.  An error says how to install or permit perf.
 */
extern Profiler *profiler_start(pid_t postmaster, int hertz, GError **error);

extern void profiler_stop(Profiler *profiler);

/*
 * What calltree_from_perf() makes of the recording.  Call it while the server
 * is up: its files may be visible only through its processes.
 */
extern json_t *profiler_read(const Profiler *profiler, GError **error);

extern void profiler_free(Profiler *profiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profiler, profiler_free)

#endif /* COLLECT_PERF_H */
