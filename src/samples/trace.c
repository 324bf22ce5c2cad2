/*
 * trace.c
 *	  Recording the lock waits of a running server.
 *
 * The server numbers each process slot's events.  We ask again and again for
 * those after the last that we got, so whatever was recorded between the first
 * and last positions and never reached us was lost, and is counted exactly.
 */
#include "samples/trace.h"

#include "cluster/overrides.h"
#include "common/command.h"
#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "samples/store.h"
#include "samples/tally.h"
#include "samples/tracefile.h"

#define POLL_SECONDS 0.05
#define TOP_GROUPS 10

/* An advisory lock that one recording at a time holds: "dynotrac" */
#define TRACE_LOCK "7239939300948861283"

typedef struct Recording
{
	PGconn *conn;
	char *schema; /* pg_dyno's, quoted */
	TraceFile *file;
	json_t *positions; /* for each slot, of the next event that we want */
	double received;
	double expected;
	json_t *locks;
	json_t *pairs;
	json_t *pages;
	json_t *queries; /* texts by query id */
} Recording;

static void
recording_clear(Recording *recording)
{
	g_clear_pointer(&recording->file, tracefile_free);
	g_free(recording->schema);
	json_decref(recording->positions);
	json_decref(recording->locks);
	json_decref(recording->pairs);
	json_decref(recording->pages);
	json_decref(recording->queries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recording, recording_clear)

static json_t *
ask_extension(const Recording *recording, const char *query,
			  const char *const *params, GError **error)
{
	g_autoptr(GString) text = g_string_new(query);

	g_string_replace(text, "@schema@", recording->schema, 1);
	return sql_rows(recording->conn, text->str, params, error);
}

/* Advisory locks belong to a database, but the settings to the whole server. */
static bool
take_turn(PGconn *conn, GError **error)
{
	double holders;

	if (!sql_run(conn, "SELECT pg_advisory_lock_shared(" TRACE_LOCK ")",
				 error) ||
		!sql_number(
			conn,
			"SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"
			"   AND classid::bigint << 32 | objid::bigint = " TRACE_LOCK,
			&holders, error))
		return false;
	return holders == 1 ||
		   fail(error, "another pgdyno is tracing this server" HINT
					   "wait for it to finish");
}

/* We are a superuser, and must not call what other roles have put in a path. */
static bool
prepare_session(Recording *recording, GError **error)
{
	PGconn *conn = recording->conn;
	g_autoptr(json_t) rows =
		sql_run(conn, "SET search_path = ''; SET client_encoding = 'UTF8'",
				error)
			? sql_rows(conn,
					   "SELECT extnamespace::regnamespace::text AS schema"
					   "  FROM pg_extension WHERE extname = 'pg_dyno'",
					   NULL, error)
			: NULL;

	if (!rows)
		return false;
	if (json_array_size(rows) == 0)
		return refuse(
			error,
			"the database \"%s\" does not have pg_dyno" HINT
			"on a server built as dyno, add pg_dyno to "
			"shared_preload_libraries and run CREATE EXTENSION pg_dyno",
			PQdb(conn));
	if (!streq(PQparameterStatus(conn, "is_superuser"), "on"))
		return refuse(
			error,
			"the role \"%s\" may not change the server's settings" HINT
			"connect as a superuser",
			PQuser(conn));
	recording->schema =
		g_strdup(json_text_at(json_array_get(rows, 0), "schema"));
	return take_turn(conn, error);
}

/* A misspelt name would quietly record nothing. */
static bool
check_lock_names(const Recording *recording, const char *list, GError **error)
{
	g_autoptr(json_t) rows = ask_extension(
		recording, "SELECT name FROM @schema@.pg_dyno_lock_names() AS name",
		NULL, error);
	g_auto(GStrv) wanted = g_strsplit_set(list, ", \t", -1);
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	json_t *row;
	size_t i;

	if (!rows)
		return false;
	json_array_foreach(rows, i, row)
		g_ptr_array_add(names, (char *) json_text_at(row, "name"));

	for (char **name = wanted; *name; name++)
	{
		g_autofree char *hint = NULL;
		bool known = !**name;

		for (i = 0; !known && i < names->len; i++)
		{
			g_autofree char *in_source =
				g_strconcat(names->pdata[i], "Lock", NULL);

			known = g_ascii_strcasecmp(*name, names->pdata[i]) == 0 ||
					g_ascii_strcasecmp(*name, in_source) == 0;
		}
		if (known)
			continue;
		hint = text_suggest(*name, args_end(names));
		return refuse(error, "the server has no LWLock \"%s\"%s", *name,
					  *hint ? hint
							: HINT "SELECT pg_dyno_lock_names() lists them");
	}
	return true;
}

static json_t *
current_positions(const Recording *recording, GError **error)
{
	g_autoptr(json_t) rows =
		ask_extension(recording,
					  "SELECT to_json(positions) AS list"
					  "  FROM @schema@.pg_dyno_trace_status",
					  NULL, error);

	return json_incref(json_object_get(json_array_get(rows, 0), "list"));
}

static void
take_wait(Recording *recording, const json_t *wait)
{
	recording->received++;
	tracefile_add(recording->file, wait);
	tally_add(recording->locks, wait, ARGV("lock", "mode"));
	tally_add(recording->pairs, wait,
			  ARGV("waker_backend_type", "waker_query_id", "lock",
				   "backend_type", "query_id"));
	tally_add(
		recording->pages, wait,
		ARGV("relfilenode", "reltablespace", "reldatabase", "fork", "block"));
}

/* Query ids come as text: most readers of JSON would round them. */
static bool
fetch_waits(Recording *recording, GError **error)
{
	g_autoptr(json_t) ends = current_positions(recording, error);
	g_autofree char *from = json_dumps(recording->positions, JSON_COMPACT);
	g_autofree char *to = json_dumps(ends, JSON_COMPACT);
	g_autoptr(json_t) waits = NULL;
	json_t *item;
	size_t i;

	if (!ends ||
		!(waits = ask_extension(
			  recording,
			  "SELECT start_ns, woken_ns, duration, pid, backend_type, lock,"
			  "       instance, mode, sleeps, query_id::text, waker_pid,"
			  "       waker_backend_type, waker_query_id::text, reltablespace,"
			  "       reldatabase, relfilenode, fork, block"
			  "  FROM @schema@.pg_dyno_trace("
			  "translate($1, '[]', '{}')::bigint[])"
			  " WHERE seq < (SELECT translate($2, '[]', '{}')::bigint[])[slot]",
			  ARGV(from, to), error)))
		return false;

	json_array_foreach(waits, i, item)
		take_wait(recording, item);
	json_array_foreach(ends, i, item)
		recording->expected +=
			json_number_value(item) -
			json_number_value(json_array_get(recording->positions, i));
	json_decref(recording->positions);
	recording->positions = g_steal_pointer(&ends);
	return true;
}

/* The trace holds only ids.  A query that matters will be caught running. */
static bool
fetch_queries(Recording *recording, GError **error)
{
	g_autoptr(json_t) rows =
		sql_rows(recording->conn,
				 "SELECT DISTINCT ON (query_id) query_id::text, left(query, "
				 "200) AS query"
				 "  FROM pg_stat_activity WHERE query_id <> 0",
				 NULL, error);
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row)
		json_object_set(recording->queries, json_text_at(row, "query_id"),
						json_object_get(row, "query"));
	return rows != NULL;
}

static bool
poll_server(Recording *recording, double seconds, GError **error)
{
	double deadline = clock_seconds() + seconds;
	double left;

	while ((left = deadline - clock_seconds()) > 0)
	{
		console_progress("recording: %.0f waits, %.0f s to go",
						 recording->received, left);
		if (!interrupt_wait(-1, MIN(left, POLL_SECONDS), error) ||
			!fetch_waits(recording, error) || !fetch_queries(recording, error))
			return false;
	}
	return true;
}

static bool
name_pages(PGconn *conn, json_t *pages, GError **error)
{
	json_t *page;
	size_t i;

	json_array_foreach(pages, i, page)
	{
		g_autofree char *text = json_dumps(page, JSON_COMPACT);
		g_autoptr(json_t) rows = sql_rows(
			conn,
			"SELECT regexp_replace("
			"         pg_filenode_relation(reltablespace, relfilenode)::text,"
			"         '^public[.]', '') AS relation"
			"  FROM pg_database d, json_to_record($1)"
			"       AS page (reltablespace oid, reldatabase oid, relfilenode "
			"oid)"
			" WHERE datname = current_database() AND reldatabase IN (0, d.oid)",
			ARGV(text), error);

		if (!rows)
			return false;
		json_put_text(page, "relation",
					  json_text_at(json_array_get(rows, 0), "relation"));
	}
	return true;
}

static json_t *
summarise(const Recording *recording, const json_t *status, double seconds,
		  const char *path)
{
	json_t *summary = json_copy((json_t *) status);
	json_t *pairs = tally_top(recording->pairs, TOP_GROUPS);
	json_t *pair;
	size_t i;

	json_array_foreach(pairs, i, pair)
	{
		json_put_text(
			pair, "query",
			json_text_at(recording->queries, json_text_at(pair, "query_id")));
		json_put_text(pair, "waker_query",
					  json_text_at(recording->queries,
								   json_text_at(pair, "waker_query_id")));
	}
	json_put_text(summary, "file", path);
	json_put_number(summary, "seconds", seconds);
	json_put_number(summary, "waits", recording->received);
	json_put_number(summary, "lost", recording->expected - recording->received);
	json_object_set_new(summary, "locks",
						tally_top(recording->locks, TOP_GROUPS));
	json_object_set_new(summary, "pairs", pairs);
	json_object_set_new(summary, "pages",
						tally_top(recording->pages, TOP_GROUPS));
	return summary;
}

static json_t *
record(Recording *recording, const TraceOptions *options, const char *path,
	   GError **error)
{
	g_autoptr(json_t) status = ask_extension(
		recording,
		"SELECT current_setting('server_version') AS version, query_ids"
		"  FROM @schema@.pg_dyno_trace_status",
		NULL, error);
	g_autoptr(json_t) summary = NULL;
	g_autoptr(GError) problem = NULL;
	double start = clock_seconds();

	if (!status ||
		!(recording->positions = current_positions(recording, error)))
		return NULL;
	console_note("recording for %g s; Ctrl-C ends it early", options->seconds);
	if (!poll_server(recording, options->seconds, &problem) &&
		!error_is_interrupt(problem))
	{
		g_propagate_error(error, g_steal_pointer(&problem));
		return NULL;
	}
	interrupt_acknowledge();
	if (!fetch_waits(recording, error))
		return NULL;

	summary = summarise(recording, json_array_get(status, 0),
						clock_seconds() - start, path);
	if (!name_pages(recording->conn, json_object_get(summary, "pages"),
					error) ||
		!tracefile_finish(recording->file, summary, error))
		return NULL;
	return g_steal_pointer(&summary);
}

static json_t *
tracing_settings(const TraceOptions *options)
{
	json_t *settings =
		json_pack("{s:o, s:s, s:s}", "dyno.trace_min_duration",
				  json_sprintf("%g", options->min_duration * 1000),
				  "dyno.trace_locks", options->locks, "dyno.trace", "on");

	if (options->query_ids)
		json_put_text(settings, "compute_query_id", "on");
	return settings;
}

static char *
choose_path(const TraceOptions *options, GError **error)
{
	g_autofree char *dir = NULL;
	g_autofree char *id = store_new_id();

	if (options->path)
		return g_canonicalize_filename(options->path, NULL);
	dir = home_dir("traces", error);
	return dir ? g_strdup_printf("%s/%s.json.gz", dir, id) : NULL;
}

static void
restore_settings(PGconn *conn, json_t *undo)
{
	g_autoptr(GError) problem = NULL;
	g_autofree char *entries = json_dumps(undo, 0);

	interrupt_acknowledge();
	if (!overrides_undo(conn, undo, &problem))
		console_warn("could not put the server's settings back: %s" HINT
					 "with ALTER SYSTEM, set these, or reset those that are "
					 "null: %s",
					 problem->message, entries);
}

json_t *
trace_record(PGconn *conn, const TraceOptions *options, GError **error)
{
	g_auto(Recording) recording = {.conn = conn,
								   .locks = json_object(),
								   .pairs = json_object(),
								   .pages = json_object(),
								   .queries = json_object()};
	g_autoptr(Store) store = store_open(error);
	g_autofree char *path = store ? choose_path(options, error) : NULL;
	g_autoptr(json_t) settings = tracing_settings(options);
	g_autoptr(json_t) undo = json_object();
	g_autoptr(json_t) summary = NULL;

	if (!path || !prepare_session(&recording, error) ||
		!check_lock_names(&recording, options->locks, error) ||
		!(recording.file = tracefile_open(path, error)))
		return NULL;
	if (overrides_apply(conn, settings, undo, error))
		summary = record(&recording, options, path, error);
	restore_settings(conn, undo);
	if (!summary)
		return NULL;

	/* The server's machine need not be this one, so none is recorded. */
	return store_unmeasured(store, "trace", json_object(), summary, error);
}
