/*
 * overrides.h
 *	  Changing a running server's settings for a while.
 */
#ifndef CLUSTER_OVERRIDES_H
#define CLUSTER_OVERRIDES_H

#include "cluster/sql.h"

/*
 * Applies settings with ALTER SYSTEM and a reload, and waits until they are in
 * effect.  Even on failure, "undo" then holds what overrides_undo() needs.
 */
extern bool overrides_apply(PGconn *conn, json_t *settings, json_t *undo,
							GError **error);

/* Puts postgresql.auto.conf's entries back as they were, and reloads. */
extern bool overrides_undo(PGconn *conn, json_t *undo, GError **error);

#endif /* CLUSTER_OVERRIDES_H */
