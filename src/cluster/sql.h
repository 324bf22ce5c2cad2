/*
 * sql.h
 *	  Queries that Ctrl-C can interrupt.
 */
#ifndef CLUSTER_SQL_H
#define CLUSTER_SQL_H

#include <libpq-fe.h>

#include "common/base.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGconn, PQfinish)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

/* Drops the PG* variables, which libpq and our children would obey. */
extern void sql_forget_environment(void);

/* Makes an error of one of libpq's messages.  Returns false. */
extern bool sql_fail(const char *message, GError **error);

/* Takes libpq's NULL-terminated keywords and values. */
extern PGconn *sql_connect(const char *const *keywords,
						   const char *const *values, GError **error);

/*
 * Has queries fail after so many seconds; by default, or with 0, never.  Unlike
 * statement_timeout, this holds when the backend is stuck on an LWLock.
 */
extern void sql_set_timeout(PGconn *conn, double seconds);

/*
 * Runs a query, with $1... from the NULL-terminated "params" if there are
 * any.  Returns an array with an object for each row, in which numbers,
 * booleans and json have their JSON types.
 */
extern json_t *sql_rows(PGconn *conn, const char *query,
						const char *const *params, GError **error);

/* The same for a prepared statement that has no parameters */
extern json_t *sql_prepared_rows(PGconn *conn, const char *name,
								 GError **error);

extern bool sql_run(PGconn *conn, const char *query, GError **error);

/* For a query that gives one number.  NULL gives NAN. */
extern bool sql_number(PGconn *conn, const char *query, double *number,
					   GError **error);

#endif /* CLUSTER_SQL_H */
