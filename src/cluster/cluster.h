/*
 * cluster.h
 *	  A data directory, its settings and its server.
 */
#ifndef CLUSTER_CLUSTER_H
#define CLUSTER_CLUSTER_H

#include "cluster/cluster_defs.h"
#include "cluster/settings.h"

#define CLUSTER_USER "postgres"
#define CLUSTER_DATABASE "postgres"

/*
 * Describes a cluster, which need not exist yet.  One in scratch space is
 * stopped when it is freed, or when we die.
 */
extern Cluster *cluster_new(const char *dir, const char *scratch, Build *build,
							json_t *settings);
extern void cluster_free(Cluster *cluster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cluster, cluster_free)

/* Runs initdb, starts the server and creates pg_dyno. */
extern bool cluster_create(Cluster *cluster, GError **error);

/* Starts the server, and verifies its settings.  On failure it is stopped. */
extern bool cluster_start(Cluster *cluster, GError **error);

extern PGconn *cluster_connect(const Cluster *cluster, GError **error);

/*
 * Renames a database to take the place of the one that clients connect to,
 * unless that has tables or functions of its own.  *adopted says which.
 */
extern bool cluster_adopt_database(const Cluster *cluster, const char *database,
								   bool *adopted, GError **error);

/* Refuses an argument of initdb that would not leave the cluster usable. */
extern bool cluster_check_initdb_arg(const char *arg, GError **error);

/* A connection string for another server to reach this one */
extern char *cluster_conninfo(const Cluster *cluster);

/*
 * Adds to "env" the PG* variables that lead a client here.  In scratch space,
 * PATH then leads to the programs that build_client() names.
 */
extern char **cluster_client_env(const Cluster *cluster, char **env);

#endif /* CLUSTER_CLUSTER_H */
