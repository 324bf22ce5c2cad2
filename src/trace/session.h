/*
 * session.h
 *	  The connection of pgdyno trace, and what its server can record.
 */
#ifndef TRACE_SESSION_H
#define TRACE_SESSION_H

#include <sys/types.h>

#include "cluster/sql.h"

typedef struct TraceSession
{
	PGconn *conn;	  /* borrowed */
	pid_t postmaster; /* 0 unless the server is on this machine */
	char *schema;	  /* pg_dyno's, quoted, or NULL */
	json_t *missing_hooks;
	GError *inexact; /* why LWLock waits cannot be recorded, or NULL */
} TraceSession;

/* "conn" must have just been opened. */
extern bool trace_session_init(TraceSession *session, PGconn *conn,
							   GError **error);
extern void trace_session_clear(TraceSession *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TraceSession, trace_session_clear)

/* As sql_rows(), with pg_dyno's schema in place of each "@schema@" */
extern json_t *trace_session_ask(const TraceSession *session, const char *query,
								 const char *const *params, GError **error);

#endif /* TRACE_SESSION_H */
