/*
 * psql_session.h
 *	  The state that a set-up leaves its session in, which scripts do not get.
 */
#ifndef WORKLOAD_PSQL_SESSION_H
#define WORKLOAD_PSQL_SESSION_H

#include "cluster/cluster.h"

/* Adds arguments that have psql end by describing its session in a file. */
extern bool session_add_query(GPtrArray *args, const char *path,
							  GError **error);

/*
 * Reads that file.  If a dump has created a database, the scripts will run in
 * it.  If "warns", warns of settings and data that the scripts will not see.
 */
extern bool session_check_state(const Cluster *cluster, const char *path,
								const char *name, bool is_dump, bool warns,
								GError **error);

#endif /* WORKLOAD_PSQL_SESSION_H */
