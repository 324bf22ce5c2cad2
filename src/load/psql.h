/*
 * psql.h
 *	  Running a script with a build's psql.
 */
#ifndef PSQL_H
#define PSQL_H

#include "cluster/cluster.h"
#include "load/program.h"

/*
 * "variables" is an object of strings.  It stops at the first error, and
 * random() gives the same numbers every time.
 */
extern bool psql_run(const Cluster *cluster, const Script *script,
					 json_t *variables, GError **error);

#endif /* PSQL_H */
