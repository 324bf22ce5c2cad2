/*
 * job.h
 *	  Timing a piece of work that runs once, such as a load.
 */
#ifndef JOB_H
#define JOB_H

#include "cluster/cluster.h"
#include "samples/workload.h"

/* Adds seconds, user_seconds and system_seconds to "metrics". */
extern bool job_run(const Script *job, const Cluster *cluster, json_t *metrics,
					GError **error);

#endif /* JOB_H */
