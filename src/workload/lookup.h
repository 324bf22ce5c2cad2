/*
 * lookup.h
 *	  Finding workloads and replays, among ours or by their folder.
 */
#ifndef WORKLOAD_LOOKUP_H
#define WORKLOAD_LOOKUP_H

#include "common/base.h"

/*
 * Finds "file" in the folder "name", or in the folder of that name in bench/.
 * "kind" is what to call it if there is none.
 */
extern char *lookup_bench_file(const char *name, const char *file,
							   const char *kind, GError **error);

/* The names of the folders in bench/ that hold "file". */
extern GPtrArray *lookup_bench_names(const char *file);

#endif /* WORKLOAD_LOOKUP_H */
