/*
 * server_stats.c
 *	  The changes in a server's statistics and pg_dyno's counters over a round.
 *
 * Reading the counters is work too: it scans catalogs, and the hint bits
 * that it sets there are written to WAL.  None of that may be charged to the
 * workload.  So our session does not count its own accesses, and it runs every
 * query once before the first reading, which leaves no hint bit to be set.
 */
#include "collect/server_stats.h"

#include "cluster/hooks.h"
#include "cluster/pgstat.h"
#include "common/json.h"
#include "workload/metric_table.h"

#define RESET_DYNO "SELECT public.pg_dyno_reset()"

struct ServerStats
{
	PGconn *conn;
	double timeout;
	double poll_timeout; /* for server_stats_lock_waits() */
	json_t *columns;	 /* see read_columns() */
	json_t *missing_hooks;
	bool has_dyno;
	bool prompt; /* see pgstat_is_prompt() */
	bool flushes;
	json_t *before;
	json_t *lock_times; /* at the last look, by lock */
};

/* When a query is read, after the work */
typedef enum Stage
{
	STAGE_DYNO,	   /* while the clients are connected; it needs pg_dyno */
	STAGE_EXITED,  /* when their backends have exited, and so have reported */
	STAGE_FLUSHED, /* when a job's dirty pages have been written out too */
} Stage;

/*
 * Each gives one row of cumulative counters, named as the metrics are.  Where
 * two give the same counter, the later one stands.  A version number does not
 * tell which of them a development commit can run, so each names the columns
 * that some servers lack, and the hooks of pg_dyno without which it would fail
 * or give NULL.
 */
static const struct
{
	Stage stage;
	const char *query;
	const char *needs[4];
	const char *hooks[5];
} sources[] = {
	{.stage = STAGE_EXITED,
	 .query = "SELECT pg_current_wal_insert_lsn() - '0/0' AS wal_bytes,"
			  "       pg_snapshot_xmax(pg_current_snapshot())::text::bigint"
			  "         AS write_transactions"},
	{.stage = STAGE_EXITED,
	 .query = "SELECT wal_records FROM pg_stat_wal",
	 .needs = {"pg_stat_wal.wal_records"}},
	{.stage = STAGE_EXITED,
	 .query =
		 "SELECT sum(blks_hit) AS buffer_hits, sum(blks_read) AS buffer_reads,"
		 "       sum(blks_hit + blks_read) AS buffer_requests"
		 "  FROM pg_stat_database"},
	{.stage = STAGE_EXITED,
	 .query =
		 "SELECT sum(temp_bytes) AS temp_bytes, sum(tup_returned) AS rows_read"
		 "  FROM pg_stat_database"},
	{.stage = STAGE_EXITED,
	 .query =
		 "SELECT coalesce(sum(pg_stat_get_tuples_updated(oid) -"
		 "                    pg_stat_get_tuples_hot_updated(oid)), 0)"
		 "         AS non_hot_updates"
		 "  FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'm', 't')"},

	/* The view knows which functions this server has for an index. */
	{.stage = STAGE_EXITED,
	 .query = "SELECT coalesce(sum(idx_blks_hit + idx_blks_read), 0)"
			  "         AS index_buffer_requests"
			  "  FROM pg_statio_all_indexes WHERE indexrelid >= 16384"},
	{.stage = STAGE_EXITED,
	 .query =
		 "SELECT sum(evictions) AS evictions,"
		 "       sum(write_time) FILTER (WHERE backend_type = 'client backend')"
		 "         / 1000 AS eviction_write_seconds"
		 "  FROM pg_stat_io WHERE object = 'relation'",
	 .needs = {"pg_stat_io.evictions", "pg_stat_io.write_time",
			   "pg_stat_io.object"}},

	/* Before 16, a backend writes out each new page as it adds it. */
	{.stage = STAGE_FLUSHED,
	 .query = "SELECT (buffers_checkpoint + buffers_clean + buffers_backend) *"
			  "       current_setting('block_size')::int AS data_bytes"
			  "  FROM pg_stat_bgwriter",
	 .needs = {"pg_stat_bgwriter.buffers_checkpoint",
			   "pg_stat_bgwriter.buffers_backend"}},
	{.stage = STAGE_FLUSHED,
	 .query =
		 "SELECT sum(writes) * current_setting('block_size')::int AS data_bytes"
		 "  FROM pg_stat_io WHERE object = 'relation'",
	 .needs = {"pg_stat_io.writes", "pg_stat_io.object"}},
	{.stage = STAGE_DYNO,
	 .query = "SELECT sum(wal_flushes) AS forced_wal_flushes,"
			  "       sum(wal_flush_time) / 1000 AS forced_wal_flush_seconds"
			  "  FROM public.pg_dyno_rings",
	 .hooks = {"proc_start", "ring_event"}},
	{.stage = STAGE_DYNO,
	 .query =
		 "SELECT coalesce(sum(waits), 0) AS lwlock_waits,"
		 "       coalesce(sum(wait_time), 0) / 1000 AS lwlock_wait_seconds,"
		 "       coalesce(sum(wait_time) FILTER (WHERE lock = 'WALInsert'), 0)"
		 "         / 1000 AS wal_insert_wait_seconds,"
		 "       coalesce(sum(wait_time)"
		 "                  FILTER (WHERE lock = 'BufferMapping'), 0)"
		 "         / 1000 AS buffer_mapping_wait_seconds"
		 "  FROM public.pg_dyno_lwlocks",
	 .hooks = {HOOKS_FOR_WAITS}},
	{.stage = STAGE_DYNO,
	 .query = "SELECT (sum(wait_time) + sum(follower_wait_time)) / 1000"
			  "         AS procarray_wait_seconds"
			  "  FROM public.pg_dyno_procarray",
	 .hooks = {HOOKS_FOR_WAITS, "procarray_purpose", "procarray_event"}},
};

/* These are kept whole, beside the sample. */
static const struct
{
	const char *name;
	const char *query;
	const char *hooks[3];
} tables[] = {
	{"lwlocks",
	 "SELECT lock, mode, waits, sleeps, conditional_failures, wait_time,"
	 "       max_wait_time, to_json(histogram) AS histogram"
	 "  FROM public.pg_dyno_lwlocks WHERE waits + conditional_failures > 0",
	 {HOOKS_FOR_WAITS}},
	{"wal_insert",
	 "SELECT event, sum(count) AS count, sum(wait_time) AS wait_time"
	 "  FROM public.pg_dyno_wal_insert GROUP BY 1 ORDER BY 1",
	 {"proc_start", "wal_event"}},
	{"procarray",
	 "SELECT * FROM public.pg_dyno_procarray WHERE acquisitions > 0",
	 {"proc_start", "procarray_purpose"}},
	{"rings", "SELECT * FROM public.pg_dyno_rings", {NULL}},
};

/* The set of "view.column" for the views that "sources" may need */
static json_t *
read_columns(PGconn *conn, GError **error)
{
	g_autoptr(json_t) rows = sql_rows(
		conn,
		"SELECT json_object_agg(attrelid::regclass || '.' || attname, true)"
		"         AS columns"
		"  FROM pg_attribute"
		" WHERE attrelid IN (to_regclass('pg_catalog.pg_stat_wal'),"
		"                    to_regclass('pg_catalog.pg_stat_io'),"
		"                    to_regclass('pg_catalog.pg_stat_bgwriter'))",
		NULL, error);

	return json_incref(json_object_get(json_array_get(rows, 0), "columns"));
}

static bool
has_columns(const ServerStats *stats, const char *const *names)
{
	while (*names && json_flag_at(stats->columns, *names))
		names++;
	return !*names;
}

static bool
read_counters(const ServerStats *stats, Stage stage, json_t *counters,
			  GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
	{
		g_autoptr(json_t) rows = NULL;

		if (sources[i].stage != stage ||
			!has_columns(stats, sources[i].needs) ||
			!hooks_have(stats->missing_hooks, sources[i].hooks))
			continue;
		if (!(rows = sql_rows(stats->conn, sources[i].query, NULL, error)))
			return false;
		json_object_update(counters, json_array_get(rows, 0));
	}
	return true;
}

void
server_stats_free(ServerStats *stats)
{
	PQfinish(stats->conn);
	json_decref(stats->columns);
	json_decref(stats->missing_hooks);
	json_decref(stats->before);
	json_decref(stats->lock_times);
	g_free(stats);
}

PGconn *
server_stats_connection(const ServerStats *stats)
{
	return stats->conn;
}

json_t *
server_stats_lock_waits(ServerStats *stats, GError **error)
{
	g_autoptr(json_t) rows = NULL;
	json_t *waits;
	json_t *row;
	size_t i;

	if (!stats->has_dyno ||
		!hooks_have(stats->missing_hooks, ARGV(HOOKS_FOR_WAITS)))
		return json_object();
	sql_set_timeout(stats->conn, stats->poll_timeout);
	if (!(rows = sql_rows(
			  stats->conn,
			  "SELECT lock, sum(wait_time) AS wait_time"
			  "  FROM public.pg_dyno_lwlocks WHERE waits > 0 GROUP BY lock",
			  NULL, error)))
		return NULL;
	sql_set_timeout(stats->conn, stats->timeout);
	waits = json_object();

	json_array_foreach(rows, i, row)
	{
		const char *lock = json_text_at(row, "lock");
		double total = json_number_at(row, "wait_time");
		double before =
			json_number_value(json_object_get(stats->lock_times, lock));

		if (total > before)
			json_put_number(waits, lock, total - before);
		json_put_number(stats->lock_times, lock, total);
	}
	return waits;
}

static bool
keep_tables(const ServerStats *stats, json_t *details, GError **error)
{
	json_t *counters = json_object();

	json_object_set_new(details, "counters", counters);
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		if (hooks_have(stats->missing_hooks, tables[i].hooks) &&
			json_object_set_new(
				counters, tables[i].name,
				sql_rows(stats->conn, tables[i].query, NULL, error)) != 0)
			return false;
	return true;
}

bool
server_stats_stop(ServerStats *stats, json_t *metrics, json_t *details,
				  GError **error)
{
	return !stats->has_dyno ||
		   (read_counters(stats, STAGE_DYNO, metrics, error) &&
			keep_tables(stats, details, error));
}

/* The checkpointer reports on one checkpoint before it starts the next. */
static bool
flush_buffers(const ServerStats *stats, GError **error)
{
	return !stats->flushes ||
		   sql_run(stats->conn, "CHECKPOINT; CHECKPOINT", error);
}

/* Runs all that will be run while the counters count. */
static bool
run_all_queries_once(ServerStats *stats, GError **error)
{
	g_autoptr(json_t) unused = json_object();
	g_autoptr(json_t) waits = server_stats_lock_waits(stats, error);
	double others;

	json_object_clear(stats->lock_times);
	return waits && server_stats_stop(stats, unused, unused, error) &&
		   pgstat_count_others(stats->conn, &others, error) &&
		   read_counters(stats, STAGE_EXITED, unused, error) &&
		   read_counters(stats, STAGE_FLUSHED, unused, error) &&
		   (!stats->has_dyno || sql_run(stats->conn, RESET_DYNO, error));
}

ServerStats *
server_stats_open(const Cluster *cluster, bool flushes, double poll_timeout,
				  GError **error)
{
	g_autoptr(ServerStats) stats = g_new0(ServerStats, 1);
	g_autoptr(json_t) rows = NULL;

	stats->before = json_object();
	stats->lock_times = json_object();
	stats->timeout = cluster->timeout;
	stats->poll_timeout = poll_timeout;
	stats->flushes = flushes;
	if (!(stats->conn = cluster_connect(cluster, error)) ||
		!sql_run(stats->conn, "SET track_counts = off", error) ||
		!pgstat_is_prompt(stats->conn, &stats->prompt, error) ||
		!(stats->columns = read_columns(stats->conn, error)) ||
		!(rows = sql_rows(
			  stats->conn,
			  "SELECT EXISTS (SELECT FROM pg_settings WHERE name LIKE 'dyno.%')"
			  "         AS has_dyno",
			  NULL, error)))
		return NULL;
	stats->has_dyno =
		json_is_true(json_object_get(json_array_get(rows, 0), "has_dyno"));
	if ((stats->has_dyno &&
		 !(stats->missing_hooks = hooks_missing(stats->conn, error))) ||
		!run_all_queries_once(stats, error))
		return NULL;
	return g_steal_pointer(&stats);
}

/* A warm-up may have left new hint bits to set. */
bool
server_stats_begin(ServerStats *stats, GError **error)
{
	return run_all_queries_once(stats, error) &&
		   pgstat_report(stats->prompt, &stats->conn, 1, error) &&
		   flush_buffers(stats, error) && pgstat_await(stats->prompt, error) &&
		   read_counters(stats, STAGE_FLUSHED, stats->before, error) &&
		   read_counters(stats, STAGE_EXITED, stats->before, error) &&
		   (!stats->has_dyno || sql_run(stats->conn, RESET_DYNO, error));
}

bool
server_stats_end(ServerStats *stats, json_t *metrics, GError **error)
{
	g_autoptr(json_t) after = json_object();
	const char *name;
	json_t *value;

	if (!pgstat_await_others(stats->conn, error) ||
		!pgstat_await(stats->prompt, error) ||
		!read_counters(stats, STAGE_EXITED, after, error) ||
		!flush_buffers(stats, error) ||
		(stats->flushes && !pgstat_await(stats->prompt, error)) ||
		!read_counters(stats, STAGE_FLUSHED, after, error))
		return false;

	json_object_foreach(after, name, value)
		json_put_number(metrics, name,
						json_number_at(after, name) -
							json_number_at(stats->before, name));
	metrics_put(metrics, written_bytes,
				metrics_get(metrics, wal_bytes) +
					metrics_get(metrics, data_bytes));
	return true;
}
