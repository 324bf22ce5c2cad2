/*
 * psql.h
 *	  Running a set-up with a build's psql.
 */
#ifndef WORKLOAD_PSQL_H
#define WORKLOAD_PSQL_H

#include "cluster/cluster.h"
#include "workload/setup.h"

/*
 * Runs each given file of a set-up in a session of its own.  "variables" is an
 * object of strings.  It stops at the first error that matters, and random()
 * gives the same numbers every time.
 */
extern bool psql_run(const Cluster *cluster, const Setup *setup,
					 json_t *variables, GError **error);

#endif /* WORKLOAD_PSQL_H */
