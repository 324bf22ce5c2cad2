/*
 * session.c
 *	  The connection of pgdyno trace, and what its server can record.
 */
#include "trace/session.h"

#include "cluster/hooks.h"
#include "common/json.h"
#include "common/process.h"

#define NEW_BACKEND_SECONDS 2

/*
 * An address says little, with tunnels, poolers and containers.  But our
 * backend has only just started, so a new one with its pid must be it.
 */
static pid_t
find_postmaster(const PGconn *conn)
{
	g_autofree char *title = process_file(PQbackendPID(conn), "cmdline");
	ProcessStat stat;

	return title && g_str_has_prefix(title, "postgres: ") &&
				   process_stat(PQbackendPID(conn), &stat) &&
				   stat.age < NEW_BACKEND_SECONDS
			   ? stat.parent
			   : 0;
}

static void
check_exact(TraceSession *session, const json_t *facts)
{
	GError **reason = &session->inexact;

	if (!session->schema || !json_flag_at(facts, "is_loaded"))
	{
		refuse(reason, "the database \"%s\" does not have pg_dyno%s",
			   PQdb(session->conn), session->schema ? " loaded" : "");
		error_hint(
			reason,
			"on a server built as dyno or with --instrument, add pg_dyno "
			"to shared_preload_libraries and run CREATE EXTENSION pg_dyno");
	}
	else if (!hooks_have(session->missing_hooks, ARGV(HOOKS_FOR_WAITS)))
	{
		refuse(reason, "the server lacks pg_dyno's hooks for them");
		error_hint(reason, "the view pg_dyno_hooks lists what it has");
	}
	else if (!streq(PQparameterStatus(session->conn, "is_superuser"), "on"))
	{
		refuse(reason, "the role \"%s\" may not change the server's settings",
			   PQuser(session->conn));
		error_hint(reason, "connect as a superuser");
	}
}

/* We may be a superuser, and must not call what others have put in a path. */
bool
trace_session_init(TraceSession *session, PGconn *conn, GError **error)
{
	g_autoptr(json_t) rows = NULL;
	const json_t *facts;

	session->conn = conn;
	session->postmaster = find_postmaster(conn);
	if (!sql_run(conn, "SET search_path = ''; SET client_encoding = 'UTF8'",
				 error) ||
		!(rows = sql_rows(
			  conn,
			  "SELECT (SELECT extnamespace::regnamespace::text FROM "
			  "pg_extension"
			  "         WHERE extname = 'pg_dyno') AS schema,"
			  "       EXISTS (SELECT FROM pg_settings WHERE name LIKE 'dyno.%')"
			  "         AS is_loaded,"
			  "       pg_has_role('pg_read_all_stats', 'usage') AS may_look",
			  NULL, error)))
		return false;
	facts = json_array_get(rows, 0);
	if (!json_flag_at(facts, "may_look"))
		return refuse(error,
					  "the role \"%s\" may not see what other roles' "
					  "sessions wait for",
					  PQuser(conn)) ||
			   error_hint(error, "connect as a superuser, or as a member of "
								 "pg_read_all_stats");
	session->schema = g_strdup(json_text_at(facts, "schema"));
	if (!(session->missing_hooks = hooks_missing(conn, error)))
		return false;
	check_exact(session, facts);
	return true;
}

void
trace_session_clear(TraceSession *session)
{
	g_free(session->schema);
	json_decref(session->missing_hooks);
	g_clear_error(&session->inexact);
}

json_t *
trace_session_ask(const TraceSession *session, const char *query,
				  const char *const *params, GError **error)
{
	g_autoptr(GString) text = g_string_new(query);

	g_string_replace(text, "@schema@", session->schema, 0);
	return sql_rows(session->conn, text->str, params, error);
}
