/*
 * pgstat.h
 *	  Bringing a server's cumulative statistics up to date.
 */
#ifndef CLUSTER_PGSTAT_H
#define CLUSTER_PGSTAT_H

#include "cluster/sql.h"

/* Asks whether backends can report on request, as they can from 15 on. */
extern bool pgstat_is_prompt(PGconn *conn, bool *prompt, GError **error);

/* Has the backends of these idle connections report what they have counted. */
extern bool pgstat_report(bool prompt, PGconn *const *conns, guint nconns,
						  GError **error);

/* Waits until a query will see all that has been reported so far. */
extern bool pgstat_await(bool prompt, GError **error);

/* The number of client backends other than this one */
extern bool pgstat_count_others(PGconn *conn, double *count, GError **error);

/* Waits until they have all exited, and so have reported. */
extern bool pgstat_await_others(PGconn *conn, GError **error);

/* Zeroes the database's counters, once those backends have reported. */
extern bool pgstat_reset(PGconn *conn, GError **error);

#endif /* CLUSTER_PGSTAT_H */
