/*
 * named.h
 *	  The clusters that users make, keep and call by name.
 */
#ifndef CLUSTER_NAMED_H
#define CLUSTER_NAMED_H

#include "cluster/cluster.h"

/* Fails unless a new cluster could have this name. */
extern bool named_check_new(const char *name, GError **error);

/* Creates and starts a cluster, or leaves nothing.  Port 0 means no TCP. */
extern Cluster *named_create(const char *name, Build *build, json_t *settings,
							 int port, GError **error);

extern Cluster *named_open(const char *name, GError **error);
extern Cluster *named_open_running(const char *name, GError **error);

/* These wait for any other command that is changing the same cluster. */
extern bool named_start(const char *name, GError **error);
extern bool named_stop(const char *name, GError **error);
extern bool named_destroy(const char *name, GError **error);

/* An object for each cluster: name, state, build, version, port, directory. */
extern json_t *named_list(void);

/* cluster_client_env(), and the data directory and password file too. */
extern char **named_env(const Cluster *cluster, char **env);

/* Does the cluster in "dir" run a build that lies at or under "place"? */
extern bool named_needs(const char *dir, const char *place);

/* Is this the directory of a cluster whose creation was killed? */
extern bool named_is_abandoned(const char *dir);

#endif /* CLUSTER_NAMED_H */
