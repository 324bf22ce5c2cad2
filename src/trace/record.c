/*
 * record.c
 *	  Recording what a running server's sessions wait for.
 *
 * Wait events are sampled on any server.  If it has pg_dyno, its exact record
 * of LWLock waits is fetched meanwhile, for which we change its settings.
 */
#include "trace/record.h"

#include "cluster/overrides.h"
#include "collect/wait_sampler.h"
#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "store/store.h"
#include "trace/counter_changes.h"
#include "trace/lock_waits.h"

/* An advisory lock that one recording at a time holds: "dynotrac" */
#define TRACE_LOCK "7239939300948861283"

typedef struct Recording
{
	const TraceOptions *options;
	TraceSession session;
	PGconn *second; /* until the sampler takes it over */
	TraceFile *file;
	json_t *summary;

	/* NULL if the session is inexact */
	LockWaits *lock_waits;
	json_t *counters_before;
	json_t *counters_after;
} Recording;

static void
recording_clear(Recording *recording)
{
	g_clear_pointer(&recording->lock_waits, lock_waits_free);
	g_clear_pointer(&recording->file, tracefile_free);
	trace_session_clear(&recording->session);
	PQfinish(recording->second);
	json_decref(recording->summary);
	json_decref(recording->counters_before);
	json_decref(recording->counters_after);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recording, recording_clear)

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

/* A misspelt name would quietly record nothing. */
static bool
check_lock_names(const TraceSession *session, const char *list, GError **error)
{
	g_autoptr(json_t) rows = trace_session_ask(
		session, "SELECT name FROM @schema@.pg_dyno_lock_names() AS name", NULL,
		error);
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

static bool
check_holds(const TraceSession *session, GError **error)
{
	g_autoptr(json_t) rows = trace_session_ask(
		session,
		"SELECT EXISTS (SELECT FROM pg_settings WHERE name = 'dyno.time_holds')"
		"         AS has_setting,"
		"       extversion = '1.0' AS is_old"
		"  FROM pg_extension WHERE extname = 'pg_dyno'",
		NULL, error);

	if (!rows)
		return false;
	if (!json_flag_at(json_array_get(rows, 0), "has_setting"))
		return refuse(error, "this server cannot time the holds of LWLocks") ||
			   error_hint(error,
						  "build it again, with the hooks lwlock_request "
						  "and lwlock_release");
	return !json_flag_at(json_array_get(rows, 0), "is_old") ||
		   refuse(error, "this database has version 1.0 of pg_dyno, which has "
						 "no view of holds") ||
		   error_hint(error, "run ALTER EXTENSION pg_dyno UPDATE");
}

static bool
check_options(const TraceSession *session, const TraceOptions *options,
			  GError **error)
{
	if (!session->inexact)
		return lock_out_other_traces(session->conn, error) &&
			   check_lock_names(session, options->locks, error) &&
			   (!options->holds || check_holds(session, error));
	return (!*options->locks && options->min_duration == 0 &&
			!options->holds) ||
		   refuse(error,
				  "--locks, --min-duration and --holds need a record of LWLock "
				  "waits, but %s",
				  session->inexact->message) ||
		   error_inherit(error, session->inexact);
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
	if (options->holds)
	{
		json_put_text(settings, "dyno.hold_locks", options->locks);
		json_put_text(settings, "dyno.time_holds", "on");
	}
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

/* With nothing but a summary to save, there is a file only on request. */
static bool
open_file(Recording *recording, GError **error)
{
	g_autofree char *path = NULL;

	if (recording->session.inexact && !recording->options->path)
		return true;
	if (!(path = choose_path(recording->options, error)))
		return false;
	json_put_text(recording->summary, "file", path);
	return (recording->file = tracefile_open(path, error)) != NULL;
}

static bool
begin_exact(Recording *recording, int sampler, GError **error)
{
	return (recording->counters_before = counter_changes_read(
				&recording->session, recording->options->holds, error)) &&
		   (recording->lock_waits = lock_waits_begin(
				&recording->session, sampler, recording->file, error));
}

static bool
end_exact(Recording *recording, GError **error)
{
	return lock_waits_end(recording->lock_waits, error) &&
		   (recording->counters_after = counter_changes_read(
				&recording->session, recording->options->holds, error));
}

/* The server's end of an idle connection shows only if it is lost. */
static bool
await_deadline(PGconn *conn, double deadline, GError **error)
{
	while (clock_seconds() < deadline)
	{
		double left = MAX(deadline - clock_seconds(), 0);

		console_progress("sampling: %.0f s to go", left);
		if (!interrupt_wait(PQsocket(conn), MIN(left, 1), error))
			return false;
		if (!PQconsumeInput(conn))
			return sql_fail(PQerrorMessage(conn), error);
	}
	return true;
}

static bool
record(Recording *recording, GError **error)
{
	const TraceSession *session = &recording->session;
	int sampler_pid = PQbackendPID(recording->second);
	g_autoptr(WaitSampler) sampler =
		wait_sampler_start(g_steal_pointer(&recording->second), session->conn,
						   session->postmaster, error);
	g_autoptr(GError) problem = NULL;
	double deadline;

	if (!sampler ||
		(!session->inexact && !begin_exact(recording, sampler_pid, error)))
		return false;
	console_note("recording for %g s; Ctrl-C ends it early",
				 recording->options->seconds);
	deadline = clock_seconds() + recording->options->seconds;
	if (!(session->inexact
			  ? await_deadline(session->conn, deadline, &problem)
			  : lock_waits_poll(recording->lock_waits, deadline, &problem)) &&
		!error_is_interrupt(problem))
	{
		g_propagate_error(error, g_steal_pointer(&problem));
		return false;
	}
	interrupt_acknowledge();
	return json_object_set_new(recording->summary, "sampled",
							   wait_sampler_stop(sampler, error)) == 0 &&
		   (session->inexact || end_exact(recording, error));
}

/* Looking for blockers holds the lock manager's locks longer than most work. */
static bool
ignore_own_holds(const Recording *recording, GError **error)
{
	const char *query = "SET dyno.time_holds = off";

	return !recording->options->holds ||
		   (sql_run(recording->session.conn, query, error) &&
			sql_run(recording->second, query, error));
}

static bool
record_exactly(Recording *recording, GError **error)
{
	const TraceSession *session = &recording->session;
	g_autoptr(json_t) settings = tracing_settings(recording->options);
	g_autoptr(json_t) undo = json_object();
	bool recorded = overrides_apply(session->conn, settings, undo, error) &&
					ignore_own_holds(recording, error) &&
					record(recording, error);

	restore_settings(session->conn, undo);
	return recorded &&
		   lock_waits_summarise(recording->lock_waits, recording->summary,
								error) &&
		   counter_changes_summarise(session, recording->counters_before,
									 recording->counters_after,
									 recording->summary, error);
}

static bool
record_samples(Recording *recording, GError **error)
{
	if (!record(recording, error))
		return false;
	json_copy_fields(recording->summary,
					 json_object_get(recording->summary, "sampled"),
					 ARGV("seconds"));
	json_put_text(recording->summary, "only_sampled",
				  recording->session.inexact->message);
	return true;
}

/* What is not recorded stays null. */
static json_t *
new_summary(const TraceSession *session, const TraceOptions *options)
{
	json_t *summary = json_object();

	json_put_text(summary, "version",
				  PQparameterStatus(session->conn, "server_version"));
	for (const char *const *key =
			 ARGV("query_ids", "file", "only_sampled", "waits", "lost", "locks",
				  "pairs", "relations", "pages", "wal_insert");
		 *key; key++)
		json_put_text(summary, *key, NULL);
	json_put_text(summary, "only_locks",
				  *options->locks ? options->locks : NULL);
	json_put_number(summary, "min_duration", 1000 * options->min_duration);
	json_object_set(summary, "missing_hooks", session->missing_hooks);
	return summary;
}

json_t *
trace_record(PGconn *conn, PGconn *second, const TraceOptions *options,
			 GError **error)
{
	g_auto(Recording) recording = {.options = options, .second = second};
	const TraceSession *session = &recording.session;
	g_autoptr(Store) store = NULL;

	if (!trace_session_init(&recording.session, conn, error) ||
		!check_options(session, options, error) || !(store = store_open(error)))
		return NULL;
	recording.summary = new_summary(session, options);
	if (!open_file(&recording, error) ||
		!(session->inexact ? record_samples : record_exactly)(&recording,
															  error) ||
		(recording.file &&
		 !tracefile_finish(recording.file, recording.summary, error)))
		return NULL;

	/* The server's machine need not be this one, so none is recorded. */
	return store_unmeasured(store, "trace", json_object(), recording.summary,
							error);
}
