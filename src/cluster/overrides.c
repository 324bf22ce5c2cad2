/*
 * overrides.c
 *	  Changing a running server's settings for a while.
 */
#include "cluster/overrides.h"

#include "common/interrupt.h"
#include "common/json.h"

#define RELOAD_SECONDS 30

/* A NULL value removes the entry.  The names are ours, and need no quoting. */
static bool
alter_system(PGconn *conn, const char *name, const char *value, GError **error)
{
	char *literal = value ? PQescapeLiteral(conn, value, strlen(value)) : NULL;
	g_autofree char *query = g_strdup_printf("ALTER SYSTEM SET %s TO %s", name,
											 literal ? literal : "DEFAULT");

	PQfreemem(literal);
	return sql_run(conn, query, error);
}

static bool
reload(PGconn *conn, GError **error)
{
	const char *when = "SELECT extract(epoch FROM pg_conf_load_time())";
	double deadline = clock_seconds() + RELOAD_SECONDS;
	double before;
	double after;

	if (!sql_number(conn, when, &before, error) ||
		!sql_run(conn, "SELECT pg_reload_conf()", error))
		return false;
	while (sql_number(conn, when, &after, error))
	{
		if (after != before)
			return true;
		if (clock_seconds() > deadline)
			return fail(error,
						"the server has not reloaded its settings after "
						"%d s",
						RELOAD_SECONDS) ||
				   error_hint(error, "look for errors in its log");
		if (!interrupt_wait(-1, 0.005, error))
			break;
	}
	return false;
}

static bool
check_in_effect(PGconn *conn, const char *name, GError **error)
{
	g_autoptr(json_t) rows = sql_rows(
		conn,
		"SELECT source FROM pg_settings WHERE name = $1"
		"   AND coalesce(sourcefile, '') NOT LIKE '%postgresql.auto.conf'",
		ARGV(name), error);

	return rows &&
		   (json_array_size(rows) == 0 ||
			fail(error,
				 "\"%s\" cannot be changed by a reload: its source is \"%s\"",
				 name, json_text_at(json_array_get(rows, 0), "source")));
}

bool
overrides_apply(PGconn *conn, json_t *settings, json_t *undo, GError **error)
{
	const char *name;
	json_t *value;

	json_object_foreach(settings, name, value)
	{
		g_autoptr(json_t) rows =
			sql_rows(conn,
					 "SELECT setting FROM pg_file_settings"
					 " WHERE lower(name) = $1 AND sourcefile LIKE "
					 "'%postgresql.auto.conf'"
					 " ORDER BY seqno DESC",
					 ARGV(name), error);

		if (!rows)
			return false;
		json_put_text(undo, name,
					  json_text_at(json_array_get(rows, 0), "setting"));
		if (!alter_system(conn, name, json_string_value(value), error))
			return false;
	}
	if (!reload(conn, error))
		return false;
	json_object_foreach(settings, name, value)
	{
		if (!check_in_effect(conn, name, error))
			return false;
	}
	return true;
}

bool
overrides_undo(PGconn *conn, json_t *undo, GError **error)
{
	const char *name;
	json_t *value;

	json_object_foreach(undo, name, value)
	{
		if (!alter_system(conn, name, json_string_value(value), error))
			return false;
	}
	return json_object_size(undo) == 0 || reload(conn, error);
}
