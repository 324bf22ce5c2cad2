/*
 * blockers.h
 *	  Who is behind the waits for heavyweight locks.
 */
#ifndef COLLECT_BLOCKERS_H
#define COLLECT_BLOCKERS_H

#include "cluster/sql.h"

/* Once for a connection, before blockers_sample() */
extern bool blockers_prepare(PGconn *conn, GError **error);

/* Looks at a few of the sessions that wait now, and adds them to "groups". */
extern bool blockers_sample(PGconn *conn, json_t *groups, GError **error);

/*
 * The largest groups, as doc/bottlenecks.md gives them.  "shares" is from
 * wait_tally_shares().
 */
extern json_t *blockers_top(json_t *groups, const json_t *shares);

#endif /* COLLECT_BLOCKERS_H */
