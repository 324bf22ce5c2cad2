/*
 * hooks.h
 *	  Asking a server which of pg_dyno's hooks it lacks.
 */
#ifndef CLUSTER_HOOKS_H
#define CLUSTER_HOOKS_H

#include "cluster/sql.h"

/* Sets *schema to pg_dyno's, quoted, if it is loaded and is 1.1 or later. */
extern bool hooks_find_schema(PGconn *conn, char **schema, GError **error);

/* What each is for, by its name.  Empty if pg_dyno is absent or cannot say. */
extern json_t *hooks_missing(PGconn *conn, GError **error);

/* Is there all that the views of LWLock waits need?  "missing" may be NULL. */
extern bool hooks_count_waits(const json_t *missing);

#endif /* CLUSTER_HOOKS_H */
