/*
 * label.h
 *	  The labels of cells.  They are for showing, and are never parsed.
 */
#ifndef WORKLOAD_LABEL_H
#define WORKLOAD_LABEL_H

#include "workload/workload.h"

/* As in "select-only, 8 clients" */
extern char *label_with_clients(const char *name, int clients);

/* "start", and then ", NAME=VALUE" for each of an object of strings */
extern char *label_with_settings(const char *start, json_t *settings);

/*
 * As in "select-only, 8 clients, work_mem=4MB".  For a query, a job or a
 * program from the command line, one client goes without saying.
 */
extern char *label_of_sweep(const Workload *workload, int clients,
							json_t *varied);

#endif /* WORKLOAD_LABEL_H */
