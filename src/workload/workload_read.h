/*
 * workload_read.h
 *	  Making workloads from a folder's workload.ini, or from a command line.
 */
#ifndef WORKLOAD_WORKLOAD_READ_H
#define WORKLOAD_WORKLOAD_READ_H

#include "workload/workload.h"

/* "name" is a folder, or the name of one in bench/. */
extern Workload *workload_load(const char *name, GError **error);

/* "path" is that of a workload.ini. */
extern Workload *workload_load_file(const char *path, bool is_built_in,
									GError **error);

/* The work on a command line.  Each is a NULL-terminated list, or NULL. */
typedef struct WorkSources
{
	char **setups;
	char **befores;
	char **scripts; /* of FILE[@WEIGHT]; together they are one workload */

	/* Each of these is a workload, or for a directory each .sql file in it. */
	char **query_dirs;
	char **queries;
	char **jobs;
	char **programs;
	bool joins_queries; /* into one workload, which runs them in turn */
} WorkSources;

extern bool work_sources_have_work(const WorkSources *sources);

/* Appends to an array of Workload.  They all have the same set-up. */
extern bool workloads_from_sources(const WorkSources *sources,
								   GPtrArray *workloads, GError **error);

#endif /* WORKLOAD_WORKLOAD_READ_H */
