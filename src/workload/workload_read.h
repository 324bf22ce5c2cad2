/*
 * workload_read.h
 *	  Making a workload from a folder's workload.ini, or from --script files.
 */
#ifndef WORKLOAD_WORKLOAD_READ_H
#define WORKLOAD_WORKLOAD_READ_H

#include "workload/workload.h"

/* "name" is a folder, or the name of one in bench/. */
extern Workload *workload_load(const char *name, GError **error);

/*
 * Both are NULL-terminated lists: of FILE[@WEIGHT], and of files.  "setups" may
 * be NULL.
 */
extern Workload *workload_from_scripts(char **scripts, char **setups,
									   GError **error);

#endif /* WORKLOAD_WORKLOAD_READ_H */
