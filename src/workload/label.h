/*
 * label.h
 *	  The labels of cells, and taking stored ones apart again.
 */
#ifndef WORKLOAD_LABEL_H
#define WORKLOAD_LABEL_H

#include "common/base.h"

/* As in "select-only, 8 clients" */
extern char *label_with_clients(const char *name, int clients);

/* The same, and then ", NAME=VALUE" for each setting that is "varied" */
extern char *label_of_sweep(const char *workload, int clients, json_t *varied);

extern char *label_without_clients(const char *label);

/* The first swept setting, and all that follows its "="; or NULL */
extern char *label_swept_setting(const char *label);
extern char *label_swept_value(const char *label);

#endif /* WORKLOAD_LABEL_H */
