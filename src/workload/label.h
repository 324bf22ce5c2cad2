/*
 * label.h
 *	  The labels of cells.  They are for showing, and are never parsed.
 */
#ifndef WORKLOAD_LABEL_H
#define WORKLOAD_LABEL_H

#include "common/base.h"

/* As in "select-only, 8 clients" */
extern char *label_with_clients(const char *name, int clients);

/* "start", and then ", NAME=VALUE" for each of an object of strings */
extern char *label_with_settings(const char *start, json_t *settings);

/* As in "select-only, 8 clients, work_mem=4MB" */
extern char *label_of_sweep(const char *workload, int clients, json_t *varied);

#endif /* WORKLOAD_LABEL_H */
