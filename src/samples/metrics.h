/*
 * metrics.h
 *	  The metrics and checks that a workload defines for itself.
 */
#ifndef METRICS_H
#define METRICS_H

#include "cluster/cluster.h"
#include "samples/plan.h"

/*
 * After a round: runs the workload's queries, works out its ratios, and fails
 * if a metric is not what it expects.
 */
extern bool metrics_complete(const Cell *cell, PGconn *conn, json_t *metrics,
							 GError **error);

#endif /* METRICS_H */
