/*
 * server_stats.h
 *	  What a server's own counters say of a stretch of work.
 */
#ifndef COLLECT_SERVER_STATS_H
#define COLLECT_SERVER_STATS_H

#include "cluster/cluster.h"

typedef struct Probe Probe;

/*
 * Connects, and notes where the counters stand.  If it "drains", the pages that
 * the work leaves dirty are written out at the end, and count as its writes.
 */
extern Probe *probe_begin(const Cluster *cluster, bool drains, GError **error);
extern void probe_free(Probe *probe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Probe, probe_free)

/* For other queries about the round */
extern PGconn *probe_connection(const Probe *probe);

/* By lock, the milliseconds of the waits that have ended since the last call */
extern json_t *probe_lock_waits(Probe *probe, double timeout, GError **error);

/*
 * Adds pg_dyno's counters to "metrics", and its views to "details".  Call it
 * before the clients go, or their waits on the way out would count.
 */
extern bool probe_stop(Probe *probe, json_t *metrics, json_t *details,
					   GError **error);

/*
 * Waits for all other clients to go, since a backend reports its statistics
 * as it exits, and adds their changes to "metrics".
 */
extern bool probe_end(Probe *probe, json_t *metrics, GError **error);

#endif /* COLLECT_SERVER_STATS_H */
