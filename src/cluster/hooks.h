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

/* What the views of LWLock waits need */
#define HOOKS_FOR_WAITS "proc_start", "lwlock_wait"

/* Is none of the NULL-terminated "names" among "missing", which may be NULL? */
extern bool hooks_have(const json_t *missing, const char *const *names);

#endif /* CLUSTER_HOOKS_H */
