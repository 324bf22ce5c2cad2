/*
 * server_stats.h
 *	  The changes in a server's statistics and pg_dyno's counters over a round.
 */
#ifndef COLLECT_SERVER_STATS_H
#define COLLECT_SERVER_STATS_H

#include "cluster/cluster.h"

typedef struct ServerStats ServerStats;

/*
 * Connects, and does all that is slow the first time.  If it "flushes", the
 * pages that the work leaves dirty are written out at the end, and count as its
 * writes.  "poll_timeout" limits each call of server_stats_lock_waits().
 */
extern ServerStats *server_stats_open(const Cluster *cluster, bool flushes,
									  double poll_timeout, GError **error);
extern void server_stats_free(ServerStats *stats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ServerStats, server_stats_free)

/* Notes where the counters stand. */
extern bool server_stats_begin(ServerStats *stats, GError **error);

/* For other queries about the round */
extern PGconn *server_stats_connection(const ServerStats *stats);

/* By lock, the milliseconds of the waits that have ended since the last call */
extern json_t *server_stats_lock_waits(ServerStats *stats, GError **error);

/*
 * Adds pg_dyno's counters to "metrics", and its views to "details".  Call it
 * before the clients go, or their waits on the way out would count.
 */
extern bool server_stats_stop(ServerStats *stats, json_t *metrics,
							  json_t *details, GError **error);

/*
 * Waits for all other clients to go, since a backend reports its statistics
 * as it exits, and adds their changes to "metrics".
 */
extern bool server_stats_end(ServerStats *stats, json_t *metrics,
							 GError **error);

#endif /* COLLECT_SERVER_STATS_H */
