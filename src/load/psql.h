/*
 * psql.h
 *	  Running a set-up with a build's psql.
 */
#ifndef PSQL_H
#define PSQL_H

#include "cluster/cluster.h"
#include "load/setup.h"

/*
 * Runs each given file of a Setup, whose first field "script" is, in a session
 * of its own.  "variables" is an object of strings.  It stops at the first
 * error that matters, and random() gives the same numbers every time.
 */
extern bool psql_run(const Cluster *cluster, const Script *script,
					 json_t *variables, GError **error);

#endif /* PSQL_H */
