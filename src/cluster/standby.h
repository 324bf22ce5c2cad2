/*
 * standby.h
 *	  A copy of a cluster, run as its standby.
 */
#ifndef CLUSTER_STANDBY_H
#define CLUSTER_STANDBY_H

#include "cluster/cluster.h"

/* Has the server start as a standby from now on. */
extern bool standby_signal(const char *data, GError **error);

/*
 * Starts a cluster that has the data with which "primary" was started, and
 * waits until it streams.
 */
extern bool standby_start(Cluster *standby, const Cluster *primary,
						  GError **error);

/*
 * How much of a primary's WAL its standby has yet to replay.  Fails if it has
 * no standby any longer.
 */
extern bool standby_lag(const Cluster *standby, PGconn *primary, double *bytes,
						GError **error);

#endif /* CLUSTER_STANDBY_H */
