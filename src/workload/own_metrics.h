/*
 * own_metrics.h
 *	  The metrics and ratios that a workload defines for itself.
 */
#ifndef WORKLOAD_OWN_METRICS_H
#define WORKLOAD_OWN_METRICS_H

#include "cluster/cluster.h"
#include "workload/experiment.h"
#include "workload/metric_table.h"

/* All that a sample of this workload may have, as an array of strings */
extern GPtrArray *metrics_names(const Workload *workload);

/* Refuses a name that is not among them.  The error starts with "where". */
extern bool metrics_check_name(GPtrArray *names, const char *name,
							   const char *where, GError **error);

/* One of those metrics.  It borrows "name". */
extern Metric metrics_describe(const Workload *workload, const char *name);

/*
 * Finds what is wrong with its names, ratios and expectations before any round.
 */
extern bool metrics_check(const Workload *workload, const char *path,
						  GError **error);

/*
 * After a round: runs the workload's queries, works out its ratios, and fails
 * if a metric is not what it expects.
 */
extern bool metrics_complete(const Cell *cell, PGconn *conn, json_t *metrics,
							 GError **error);

#endif /* WORKLOAD_OWN_METRICS_H */
