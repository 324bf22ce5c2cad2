/*
 * server.h
 *	  The postmaster of a cluster, as a process.
 */
#ifndef CLUSTER_SERVER_H
#define CLUSTER_SERVER_H

#include "cluster/cluster_defs.h"
#include "cluster/sql.h"
#include "common/command.h"

#define SERVER_START_SECONDS 600.0

/* The postmaster's pid, or 0 if it is not running. */
extern pid_t server_pid(const Cluster *cluster);

/*
 * The pids of a server that we started, as we see them: one in a sandbox has
 * numbers of its own.  0 if there is no such process.
 */
extern pid_t server_postmaster(const Cluster *cluster);
extern pid_t server_backend(const Cluster *cluster, const PGconn *conn);

/* Returns once the server accepts connections. */
extern bool server_start(Cluster *cluster, GError **error);

/* A clean shutdown.  For a server that we started, any crash is an error. */
extern bool server_stop(Cluster *cluster, GError **error);

/* An immediate shutdown, which neither fails nor can be interrupted. */
extern void server_abort(Cluster *cluster);

/* Adds the end of the server's log to an error.  Returns false. */
extern bool server_attach_log(const Cluster *cluster, GError **error);

/* The same, but only if the error or the log tells of a crash or a hang */
extern bool server_attach_log_if_lost(const Cluster *cluster, GError **error);

extern Account *server_account(const Cluster *cluster, GError **error);

#endif /* CLUSTER_SERVER_H */
