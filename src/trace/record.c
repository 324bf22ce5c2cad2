/*
 * record.c
 *	  Recording the lock waits of a running server.
 *
 * The server numbers each process slot's events.  We ask again and again for
 * those after the last that we got, so whatever was recorded between the first
 * and last positions and never reached us was lost, and is counted exactly.
 *
 * A busy server records faster than we can fetch.  So we fetch in small
 * batches, and between two of them can note the last positions and turn tracing
 * off.  What is still in the server's memory then is fetched afterwards.
 */
#include "trace/record.h"

#include "cluster/overrides.h"
#include "collect/wait_totals.h"
#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "store/store.h"
#include "trace/disk_totals.h"
#include "trace/trace_file.h"

#define POLL_SECONDS 0.05
#define TOP_GROUPS 10

/* A wait takes about 2 kB while we hold it. */
#define BATCH_WAITS 5000
#define MOST_QUERIES 10000

/* An advisory lock that one recording at a time holds: "dynotrac" */
#define TRACE_LOCK "7239939300948861283"

typedef struct Recording
{
	PGconn *conn;
	const TraceOptions *options;
	char *schema; /* pg_dyno's, quoted */
	TraceFile *file;
	json_t *positions; /* for each slot, of the next event that we want */
	size_t next_slot;  /* the next batch starts here, so none is starved */
	json_t *first;	   /* pg_dyno_trace_status when the recording began */
	json_t *last;	   /* and when it ended */
	double received;
	json_t *locks;
	DiskTotals *pairs;
	DiskTotals *pages;
	json_t *queries; /* texts by query id */
} Recording;

static void
recording_clear(Recording *recording)
{
	g_clear_pointer(&recording->file, tracefile_free);
	g_free(recording->schema);
	json_decref(recording->positions);
	json_decref(recording->locks);
	json_decref(recording->first);
	json_decref(recording->last);
	disk_totals_free(recording->pairs);
	disk_totals_free(recording->pages);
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
lock_out_other_traces(PGconn *conn, GError **error)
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
		   fail(error, "another pgdyno is tracing this server") ||
		   error_hint(error, "wait for it to finish");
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
		return refuse(error, "the database \"%s\" does not have pg_dyno",
					  PQdb(conn)) ||
			   error_hint(
				   error,
				   "on a server built as dyno, add pg_dyno to "
				   "shared_preload_libraries and run CREATE EXTENSION pg_dyno");
	if (!streq(PQparameterStatus(conn, "is_superuser"), "on"))
		return refuse(error,
					  "the role \"%s\" may not change the server's settings",
					  PQuser(conn)) ||
			   error_hint(error, "connect as a superuser");
	recording->schema =
		g_strdup(json_text_at(json_array_get(rows, 0), "schema"));
	return lock_out_other_traces(conn, error);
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
		return refuse(error, "the server has no LWLock \"%s\"", *name) ||
			   text_suggest(error, *name, strlist_vector(names),
							"SELECT pg_dyno_lock_names() lists them");
	}
	return true;
}

/* The server's own clock, since its answer may be long in reaching us */
static json_t *
read_status(const Recording *recording, GError **error)
{
	g_autoptr(json_t) rows = ask_extension(
		recording,
		"SELECT current_setting('server_version') AS version, query_ids,"
		"       events_per_process, to_json(positions) AS positions,"
		"       extract(epoch FROM clock_timestamp()) AS time"
		"  FROM @schema@.pg_dyno_trace_status",
		NULL, error);

	return json_incref(json_array_get(rows, 0));
}

static bool
take_wait(Recording *recording, const json_t *wait, GError **error)
{
	recording->received++;
	tracefile_add(recording->file, wait);
	wait_totals_add(recording->locks, wait, ARGV("lock", "mode"));
	return disk_totals_add(recording->pairs, wait,
						   ARGV("waker_backend_type", "waker_query_id", "lock",
								"backend_type", "query_id"),
						   error) &&
		   disk_totals_add(recording->pages, wait,
						   ARGV("relfilenode", "reltablespace", "reldatabase",
								"fork", "block"),
						   error);
}

/* Query ids come as text: most readers of JSON would round them. */
static bool
fetch_waits(Recording *recording, const json_t *from, const json_t *to,
			GError **error)
{
	g_autofree char *from_text = json_dumps(from, JSON_COMPACT);
	g_autofree char *to_text = json_dumps(to, JSON_COMPACT);
	g_autoptr(json_t) waits = ask_extension(
		recording,
		"SELECT start_ns, woken_ns, duration, pid, backend_type, lock,"
		"       instance, mode, sleeps, query_id::text, waker_pid,"
		"       waker_backend_type, waker_query_id::text, reltablespace,"
		"       reldatabase, relfilenode, fork, block"
		"  FROM @schema@.pg_dyno_trace("
		"translate($1, '[]', '{}')::bigint[])"
		" WHERE seq < (SELECT translate($2, '[]', '{}')::bigint[])[slot]",
		ARGV(from_text, to_text), error);
	json_t *wait;
	size_t i;

	json_array_foreach(waits, i, wait)
	{
		if (!take_wait(recording, wait, error))
			return false;
	}
	return waits != NULL;
}

static json_int_t
position_at(const json_t *positions, size_t slot)
{
	return json_integer_value(json_array_get(positions, slot));
}

/*
 * Fetches a batch of the waits that "status" tells of.  Sets *more if the batch
 * was full.  After an interrupt, the same waits can be asked for again.
 */
static bool
fetch_batch(Recording *recording, const json_t *status, bool *more,
			GError **error)
{
	const json_t *ends = json_object_get(status, "positions");
	json_int_t capacity =
		(json_int_t) json_number_at(status, "events_per_process");
	g_autoptr(json_t) from = json_copy(recording->positions);
	g_autoptr(json_t) to = json_copy(recording->positions);
	size_t slots = json_array_size(ends);
	size_t first_slot = recording->next_slot;
	json_int_t unfilled = BATCH_WAITS;

	for (size_t i = 0; i < slots; i++)
	{
		size_t slot = (first_slot + i) % slots;
		json_int_t end = position_at(ends, slot);
		json_int_t start = MAX(position_at(to, slot), end - capacity);
		json_int_t count = MIN(end - start, unfilled);

		/* The server passes over a slot that has not reached the position. */
		json_array_set_new(from, slot,
						   json_integer(count > 0 ? start : G_MAXINT64));
		if (count <= 0)
			continue;
		json_array_set_new(to, slot, json_integer(start + count));
		recording->next_slot = slot + 1;
		unfilled -= count;
	}
	*more = unfilled == 0;
	if (unfilled < BATCH_WAITS && !fetch_waits(recording, from, to, error))
		return false;
	json_decref(recording->positions);
	recording->positions = g_steal_pointer(&to);
	return true;
}

/* The trace has only query ids, so we sample pg_stat_activity for texts. */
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
		if (json_object_size(recording->queries) < MOST_QUERIES)
			json_object_set(recording->queries, json_text_at(row, "query_id"),
							json_object_get(row, "query"));
	return rows != NULL;
}

static bool
poll_server(Recording *recording, double deadline, GError **error)
{
	bool more = false;

	for (;;)
	{
		double left = MAX(deadline - clock_seconds(), 0);
		g_autoptr(json_t) status = NULL;

		console_progress("recording: %.0f waits, %.0f s to go",
						 recording->received, left);
		if (!interrupt_wait(-1, more ? 0 : MIN(left, POLL_SECONDS), error) ||
			!fetch_queries(recording, error))
			return false;
		if (clock_seconds() >= deadline)
			return true;
		if (!(status = read_status(recording, error)) ||
			!fetch_batch(recording, status, &more, error))
			return false;
	}
}

static bool
record(Recording *recording, double seconds, GError **error)
{
	g_autoptr(GError) problem = NULL;

	if (!(recording->first = read_status(recording, error)))
		return false;
	recording->positions =
		json_incref(json_object_get(recording->first, "positions"));
	console_note("recording for %g s; Ctrl-C ends it early", seconds);
	if (!poll_server(recording, clock_seconds() + seconds, &problem) &&
		!error_is_interrupt(problem))
	{
		g_propagate_error(error, g_steal_pointer(&problem));
		return false;
	}
	interrupt_acknowledge();
	recording->last = read_status(recording, error);
	return recording->last != NULL;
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

static double
count_recorded(const json_t *status)
{
	const json_t *positions = json_object_get(status, "positions");
	json_int_t count = 0;

	for (size_t slot = 0; slot < json_array_size(positions); slot++)
		count += position_at(positions, slot);
	return (double) count;
}

static json_t *
summarise(const Recording *recording, const char *path, GError **error)
{
	g_autoptr(json_t) pairs =
		disk_totals_top(recording->pairs, TOP_GROUPS, error);
	g_autoptr(json_t) pages =
		pairs ? disk_totals_top(recording->pages, TOP_GROUPS, error) : NULL;
	json_t *summary;
	json_t *pair;
	size_t i;

	if (!pages || !name_pages(recording->conn, pages, error))
		return NULL;
	json_array_foreach(pairs, i, pair)
	{
		json_put_text(
			pair, "query",
			json_text_at(recording->queries, json_text_at(pair, "query_id")));
		json_put_text(pair, "waker_query",
					  json_text_at(recording->queries,
								   json_text_at(pair, "waker_query_id")));
	}
	summary = json_object();
	json_copy_fields(summary, recording->first, ARGV("version", "query_ids"));
	json_put_text(summary, "file", path);
	json_put_text(summary, "only_locks",
				  *recording->options->locks ? recording->options->locks
											 : NULL);
	json_put_number(summary, "min_duration",
					1000 * recording->options->min_duration);
	json_put_number(summary, "seconds",
					json_number_at(recording->last, "time") -
						json_number_at(recording->first, "time"));
	json_put_number(summary, "waits", recording->received);
	json_put_number(summary, "lost",
					count_recorded(recording->last) -
						count_recorded(recording->first) - recording->received);
	json_object_set_new(summary, "locks",
						wait_totals_top(recording->locks, TOP_GROUPS));
	json_object_set(summary, "pairs", pairs);
	json_object_set(summary, "pages", pages);
	return summary;
}

/* Fetches what is left, and ends the file.  Returns the summary. */
static json_t *
finish(Recording *recording, const char *path, GError **error)
{
	g_autoptr(json_t) summary = NULL;

	for (bool more = true; more;)
	{
		console_progress(
			"the recording has ended; fetching the rest: %.0f waits",
			recording->received);
		if (!fetch_batch(recording, recording->last, &more, error))
			return NULL;
	}
	if (!(summary = summarise(recording, path, error)) ||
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
	{
		g_prefix_error(&problem, "could not put the server's settings back: ");
		error_hint(&problem,
				   "restore these values with ALTER SYSTEM, where null means "
				   "RESET: %s",
				   entries);
		console_warn_error(problem);
	}
}

json_t *
trace_record(PGconn *conn, const TraceOptions *options, GError **error)
{
	g_auto(Recording) recording = {.conn = conn,
								   .options = options,
								   .locks = json_object(),
								   .pairs = disk_totals_new(),
								   .pages = disk_totals_new(),
								   .queries = json_object()};
	g_autoptr(Store) store = store_open(error);
	g_autofree char *path = store ? choose_path(options, error) : NULL;
	g_autoptr(json_t) settings = tracing_settings(options);
	g_autoptr(json_t) undo = json_object();
	g_autoptr(json_t) summary = NULL;
	bool recorded;

	if (!path || !prepare_session(&recording, error) ||
		!check_lock_names(&recording, options->locks, error) ||
		!(recording.file = tracefile_open(path, error)))
		return NULL;
	recorded = overrides_apply(conn, settings, undo, error) &&
			   record(&recording, options->seconds, error);
	restore_settings(conn, undo);
	if (!recorded || !(summary = finish(&recording, path, error)))
		return NULL;

	/* The server's machine need not be this one, so none is recorded. */
	return store_unmeasured(store, "trace", json_object(), summary, error);
}
