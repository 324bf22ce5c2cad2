/*
 * wait_sampler.c
 *	  Sampling the wait events of any server's sessions.
 *
 * A sample is a query, and can be held up: it needs a CPU, and ProcArrayLock.
 * Counting samples would then miss just those times, so each is weighted by
 * the time since the one before.
 */
#include "collect/wait_sampler.h"

#include <fcntl.h>
#include <math.h>
#include <sys/socket.h>

#include "cluster/hooks.h"
#include "collect/blockers.h"
#include "collect/schedstat.h"
#include "common/files.h"
#include "common/interrupt.h"
#include "common/json.h"

/* The mean pause between samples.  More sessions make it longer in step. */
#define PAUSE_SECONDS 0.023
#define SESSIONS_PER_PAUSE 16

/* These cost more, and are done once in so many samples. */
#define SCHEDSTAT_SAMPLES 8
#define BLOCKER_SAMPLES 16

/* When a timeline has this many periods, they are merged in pairs. */
#define MOST_PERIODS 120
#define FIRST_PERIOD_SECONDS 0.5

#define GRACE_SECONDS 2

#define OUR_NAME "'pgdyno sampler'"

/*
 * Our query's arrival takes a CPU from a session, perhaps one that holds a
 * lock, and others then queue behind it.  So the backend gets ready, sleeps
 * until that has passed, and looks as soon as it wakes.  It must not sleep for
 * long, because its snapshot keeps dead rows from being pruned.
 */
#define SETTLE_SECONDS 0.002
#define SETTLE "pg_sleep(" G_STRINGIFY(SETTLE_SECONDS) ")::text"

/* An idle connection of a pool is nobody's time, and would drown the rest. */
#define AT_WORK                                                                \
	" WHERE backend_type = 'client backend' AND application_name <> " OUR_NAME \
	"   AND (state <> 'idle' OR state_change > now() - interval '1 s')"

/*
 * But the sessions are listed before that sleep, and one that has exited since
 * would seem to be running.  So while new ones keep coming, we look at once.
 */
#define IS_NEW "backend_start > now() - interval '0.1 s'"

#define SELECT_EVENTS                                                          \
	" SELECT pid, wait_event_type || ':' || wait_event AS event,"              \
	"        " IS_NEW " AS is_new"

static const char prompt_query[] = "PREPARE prompt AS" SELECT_EVENTS
								   " FROM pg_stat_get_activity(NULL)" AT_WORK;

static const char stock_query[] =
	"PREPARE settled AS" SELECT_EVENTS "   FROM pg_stat_get_activity("
	"          (SELECT nullif(" SETTLE ", '')::int"
	"             FROM pg_stat_get_backend_idset() LIMIT 1))" AT_WORK;

/* pg_dyno's function sleeps as long, but looks sooner, and takes no lock. */
#define DYNO_QUERY                                                             \
	"PREPARE settled AS SELECT pid, event, " IS_NEW " AS is_new"               \
	"   FROM pg_stat_get_activity(NULL)"                                       \
	"        JOIN %s.pg_dyno_wait_events() USING (pid)" AT_WORK

/*
 * Freeing a large block raises glibc's threshold for giving memory back, which
 * would otherwise be a fifth of the cost of each sample.
 */
static const char session_query[] =
	"SET search_path = ''; SET client_encoding = 'UTF8';"
	"SET application_name = " OUR_NAME "; SELECT length(repeat('x', 8000000))";

struct WaitSampler
{
	PGconn *conn;
	Fd socket; /* our own duplicate: libpq closes its own on failure */
	GThread *thread;
	GAsyncQueue *stop; /* each gets one message */
	GAsyncQueue *stopped;
	double buffers_full_before;
	bool hides_idle; /* with track_activities off */

	/* The thread's own, until it has ended */
	Schedstat *schedstat; /* NULL for a server elsewhere */
	GArray *periods;	  /* of WaitTally */
	double period_seconds;
	json_t *blockers;
	guint samples;
	guint next_blockers; /* the number of the first sample that may look */
	double answering;	 /* the time that the samples themselves took */
	double answered;	 /* when the last one was */
	bool has_new_sessions;
	guint prompt_samples;
	GError *error;
};

static void
period_clear(void *arg)
{
	json_decref(((WaitTally *) arg)->states);
}

static WaitTally *
period_at(const WaitSampler *sampler, guint index)
{
	return &g_array_index(sampler->periods, WaitTally, index);
}

static WaitTally *
current_period(WaitSampler *sampler)
{
	GArray *periods = sampler->periods;

	if (periods->len == MOST_PERIODS)
	{
		for (guint i = 0; i < MOST_PERIODS / 2; i++)
		{
			wait_tally_add(period_at(sampler, i), period_at(sampler, i + 1));
			g_array_remove_index(periods, i + 1);
		}
		sampler->period_seconds *= 2;
	}
	if (periods->len == 0 || period_at(sampler, periods->len - 1)->elapsed >=
								 sampler->period_seconds)
		g_array_append_vals(periods, &(WaitTally){.states = json_object()}, 1);
	return period_at(sampler, periods->len - 1);
}

static bool
add_sample(WaitSampler *sampler, const json_t *sessions, double seconds)
{
	WaitTally *period = current_period(sampler);
	bool any_blocked = false;
	json_t *session;
	size_t i;

	period->elapsed += seconds;
	json_array_foreach(sessions, i, session)
	{
		const char *event = json_text_at(session, "event");

		sampler->has_new_sessions = (i > 0 && sampler->has_new_sessions) ||
									json_flag_at(session, "is_new");
		if (!sampler->hides_idle || !streq(event, "Client:ClientRead"))
			json_add_number(period->states, event ? event : NO_WAIT_EVENT,
							seconds);
		any_blocked |= event && g_str_has_prefix(event, "Lock:");
	}
	if (sampler->samples++ % SCHEDSTAT_SAMPLES == 0 && sampler->schedstat &&
		!sampler->hides_idle)
		schedstat_read(sampler->schedstat, sessions, period);
	if (!any_blocked || sampler->samples < sampler->next_blockers)
		return true;
	sampler->next_blockers = sampler->samples + BLOCKER_SAMPLES;
	return blockers_sample(sampler->conn, sampler->blockers, &sampler->error);
}

/* It varies, so as not to fall into step with the work. */
static guint64
pause_microseconds(size_t sessions)
{
	return (guint64) (G_USEC_PER_SEC * PAUSE_SECONDS *
					  fmax((double) sessions / SESSIONS_PER_PAUSE, 1) *
					  g_random_double_range(0.5, 1.5));
}

static void *
run_thread(void *arg)
{
	WaitSampler *sampler = arg;

	for (;;)
	{
		bool settles = !sampler->has_new_sessions;
		double last = sampler->answered;
		double asked = clock_seconds();
		g_autoptr(json_t) sessions = sql_prepared_rows(
			sampler->conn, settles ? "settled" : "prompt", &sampler->error);

		if (!sessions)
			break;
		sampler->prompt_samples += !settles;
		sampler->answered = clock_seconds();
		sampler->answering +=
			fmax(sampler->answered - asked - settles * SETTLE_SECONDS, 0);
		if (!add_sample(sampler, sessions, sampler->answered - last) ||
			g_async_queue_timeout_pop(
				sampler->stop, pause_microseconds(json_array_size(sessions))))
			break;
	}
	g_async_queue_push(sampler->stopped, sampler);
	return NULL;
}

/* NAN if the server does not count that */
static double
count_full_wal_buffers(PGconn *conn)
{
	double count = NAN;
	double has_column = 0;

	if (sql_number(conn,
				   "SELECT count(*) FROM pg_attribute"
				   " WHERE attrelid = to_regclass('pg_stat_wal')"
				   "   AND attname = 'wal_buffers_full'",
				   &has_column, NULL) &&
		has_column > 0)
		sql_number(conn, "SELECT wal_buffers_full FROM pg_stat_wal", &count,
				   NULL);
	return count;
}

static bool
prepare_sample(PGconn *conn, GError **error)
{
	g_autofree char *schema = NULL;
	g_autofree char *query = NULL;

	if (!hooks_find_schema(conn, &schema, error))
		return false;
	query =
		schema ? g_strdup_printf(DYNO_QUERY, schema) : g_strdup(stock_query);
	return sql_run(conn, query, error) && sql_run(conn, prompt_query, error);
}

WaitSampler *
wait_sampler_start(PGconn *conn, PGconn *ours, pid_t postmaster, GError **error)
{
	g_autoptr(WaitSampler) sampler = g_new(WaitSampler, 1);
	double tracks;

	*sampler = (WaitSampler){
		.conn = conn,
		.socket = fcntl(PQsocket(conn), F_DUPFD_CLOEXEC, 0),
		.stop = g_async_queue_new(),
		.stopped = g_async_queue_new(),
		.schedstat = postmaster > 0 ? schedstat_new(postmaster) : NULL,
		.periods = g_array_new(FALSE, FALSE, sizeof(WaitTally)),
		.period_seconds = FIRST_PERIOD_SECONDS,
		.blockers = json_object()};
	g_array_set_clear_func(sampler->periods, period_clear);
	if (!sql_run(ours, "SET application_name = " OUR_NAME, error) ||
		!sql_run(conn, session_query, error) || !prepare_sample(conn, error) ||
		!blockers_prepare(conn, error) ||
		!sql_number(conn,
					"SELECT current_setting('track_activities')::bool::int",
					&tracks, error))
		return NULL;
	sampler->hides_idle = tracks == 0;
	sampler->buffers_full_before = count_full_wal_buffers(conn);
	sampler->answered = clock_seconds();
	sampler->thread = g_thread_new("pgdyno sampler", run_thread, sampler);
	return g_steal_pointer(&sampler);
}

/* A backend that is stuck behind an LWLock cannot be cancelled.
 * Returns whether ours was. */
static bool
end_thread(WaitSampler *sampler)
{
	bool is_stuck;

	g_async_queue_push(sampler->stop, sampler);
	is_stuck = !g_async_queue_timeout_pop(
		sampler->stopped, (guint64) GRACE_SECONDS * G_USEC_PER_SEC);
	if (is_stuck)
		shutdown(sampler->socket, SHUT_RDWR);
	g_thread_join(g_steal_pointer(&sampler->thread));
	if (is_stuck || error_is_interrupt(sampler->error))
		g_clear_error(&sampler->error);
	return is_stuck;
}

/* Also adds up the periods. */
static json_t *
timeline_of(const WaitSampler *sampler, WaitTally *total)
{
	json_t *timeline = json_array();

	for (guint i = 0; i < sampler->periods->len; i++)
	{
		const WaitTally *period = period_at(sampler, i);
		json_t *entry = json_object();

		json_put_number(entry, "start", total->elapsed);
		json_put_number(entry, "seconds", period->elapsed);
		json_put_number(entry, "sessions",
						wait_tally_session_seconds(period) / period->elapsed);
		json_object_set_new(entry, "shares", wait_tally_shares(period));
		json_array_append_new(timeline, entry);
		wait_tally_add(total, period);
	}
	return timeline;
}

json_t *
wait_sampler_stop(WaitSampler *sampler, GError **error)
{
	g_autoptr(json_t) states = json_object();
	WaitTally total = {.states = states};
	double now = clock_seconds();
	bool is_stuck = end_thread(sampler);
	json_t *timeline;
	json_t *shares;
	json_t *sampled;

	if (sampler->error)
	{
		g_propagate_prefixed_error(error, g_steal_pointer(&sampler->error),
								   "could not sample the wait events: ");
		return NULL;
	}
	timeline = timeline_of(sampler, &total);
	shares = wait_tally_shares(&total);
	sampled =
		json_pack("{s:i, s:o, s:o, s:o}", "samples", sampler->samples, "shares",
				  shares, "blockers", blockers_top(sampler->blockers, shares),
				  "timeline", timeline);
	json_put_number(sampled, "seconds", total.elapsed);
	json_put_number(sampled, "session_seconds",
					wait_tally_session_seconds(&total));
	json_put_number(sampled, "answering_seconds", sampler->answering);
	json_put_number(sampled, "unanswered_seconds",
					is_stuck ? fmax(now - sampler->answered, 0) : 0);
	json_put_flag(sampled, "connecting",
				  sampler->prompt_samples > sampler->samples / 2);
	json_put_flag(sampled, "without_clients", sampler->hides_idle);
	json_put_number(sampled, "wal_buffers_full",
					count_full_wal_buffers(sampler->conn) -
						sampler->buffers_full_before);
	return sampled;
}

void
wait_sampler_free(WaitSampler *sampler)
{
	if (sampler->thread)
		end_thread(sampler);
	PQfinish(sampler->conn);
	close(sampler->socket);
	g_async_queue_unref(sampler->stop);
	g_async_queue_unref(sampler->stopped);
	g_clear_pointer(&sampler->schedstat, schedstat_free);
	g_array_unref(sampler->periods);
	json_decref(sampler->blockers);
	g_clear_error(&sampler->error);
	g_free(sampler);
}
