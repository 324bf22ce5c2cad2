/*
 * dump_filter.h
 *	  Leaving dyno_bench's stored results out of a dump.
 */
#ifndef WORKLOAD_DUMP_FILTER_H
#define WORKLOAD_DUMP_FILTER_H

#include "common/base.h"

/*
 * Returns "script" if it has no COPY into dyno_bench's tables.  Otherwise it
 * writes "filtered", which may be the same file, and returns that.  Line
 * numbers stay the same.
 */
extern const char *dump_without_bench_data(const char *script,
										   const char *filtered,
										   GError **error);

#endif /* WORKLOAD_DUMP_FILTER_H */
