/*
 * server_stats.c
 *	  What a server's own counters say of a stretch of work.
 *
 * Reading the counters is work too: it scans catalogs, and the hint bits that
 * it sets there are written to WAL.  None of that may be charged to the
 * workload.  So our session does not count its own accesses, and it runs every
 * query once before the first reading, which leaves no hint bit to be set.
 */
#include "collect/server_stats.h"

#include "common/interrupt.h"
#include "common/json.h"

#define EXIT_WAIT_SECONDS 60
#define RESET_DYNO "SELECT public.pg_dyno_reset()"

struct Probe
{
	PGconn *conn;
	double patience;
	int major;
	bool has_dyno;
	bool can_flush; /* its statistics, on request */
	bool drains;
	json_t *before;
	json_t *lock_times; /* at the last look, by lock */
};

/* When a query is read, after the work */
typedef enum Stage
{
	STAGE_DYNO,	   /* while the clients are connected; it needs pg_dyno */
	STAGE_EXITED,  /* when their backends have exited, and so have reported */
	STAGE_DRAINED, /* when a job's dirty pages have been written out too */
} Stage;

/* Each gives one row of cumulative counters, named as the metrics are. */
static const struct
{
	int first_major;
	int last_major;
	Stage stage;
	const char *query;
} sources[] = {
	{0, INT_MAX, STAGE_EXITED,
	 "SELECT pg_current_wal_insert_lsn() - '0/0' AS wal_bytes,"
	 "       pg_snapshot_xmax(pg_current_snapshot())::text::bigint"
	 "         AS write_transactions"},
	{14, INT_MAX, STAGE_EXITED, "SELECT wal_records FROM pg_stat_wal"},
	{0, INT_MAX, STAGE_EXITED,
	 "SELECT sum(blks_hit) AS buffer_hits, sum(blks_read) AS buffer_reads,"
	 "       sum(blks_hit + blks_read) AS buffer_requests"
	 "  FROM pg_stat_database"},
	{0, INT_MAX, STAGE_EXITED,
	 "SELECT sum(temp_bytes) AS temp_bytes, sum(tup_returned) AS rows_read"
	 "  FROM pg_stat_database"},
	{0, INT_MAX, STAGE_EXITED,
	 "SELECT coalesce(sum(pg_stat_get_tuples_updated(oid) -"
	 "                    pg_stat_get_tuples_hot_updated(oid)), 0)"
	 "         AS non_hot_updates,"
	 "       coalesce(sum(pg_stat_get_blocks_fetched(oid))"
	 "                  FILTER (WHERE relkind = 'i'), 0)"
	 "         AS index_buffer_requests"
	 "  FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'i', 'm', 't')"},

	{16, INT_MAX, STAGE_EXITED,
	 "SELECT sum(evictions) AS evictions,"
	 "       sum(write_time) FILTER (WHERE backend_type = 'client backend')"
	 "         / 1000 AS eviction_write_seconds"
	 "  FROM pg_stat_io WHERE object = 'relation'"},
	{16, INT_MAX, STAGE_DRAINED,
	 "SELECT sum(writes) * current_setting('block_size')::int AS data_bytes"
	 "  FROM pg_stat_io WHERE object = 'relation'"},
	/* Before 16, a backend writes out each new page as it adds it. */
	{0, 15, STAGE_DRAINED,
	 "SELECT (buffers_checkpoint + buffers_clean + buffers_backend) *"
	 "       current_setting('block_size')::int AS data_bytes"
	 "  FROM pg_stat_bgwriter"},
	{0, INT_MAX, STAGE_DYNO,
	 "SELECT sum(wal_flushes) AS forced_wal_flushes,"
	 "       sum(wal_flush_time) / 1000 AS forced_wal_flush_seconds"
	 "  FROM public.pg_dyno_rings"},
	{0, INT_MAX, STAGE_DYNO,
	 "SELECT coalesce(sum(waits), 0) AS lwlock_waits,"
	 "       coalesce(sum(wait_time), 0) / 1000 AS lwlock_wait_seconds,"
	 "       coalesce(sum(wait_time) FILTER (WHERE lock = 'WALInsert'), 0)"
	 "         / 1000 AS wal_insert_wait_seconds,"
	 "       coalesce(sum(wait_time) FILTER (WHERE lock = 'BufferMapping'), 0)"
	 "         / 1000 AS buffer_mapping_wait_seconds"
	 "  FROM public.pg_dyno_lwlocks"},
	{0, INT_MAX, STAGE_DYNO,
	 "SELECT (sum(wait_time) + sum(follower_wait_time)) / 1000"
	 "         AS procarray_wait_seconds"
	 "  FROM public.pg_dyno_procarray"},
};

/* These are kept whole, beside the sample. */
static const struct
{
	const char *name;
	const char *query;
} tables[] = {
	{"lwlocks",
	 "SELECT lock, mode, waits, sleeps, conditional_failures, wait_time,"
	 "       max_wait_time, to_json(histogram) AS histogram"
	 "  FROM public.pg_dyno_lwlocks WHERE waits + conditional_failures > 0"},
	{"wal_insert",
	 "SELECT event, sum(count) AS count, sum(wait_time) AS wait_time"
	 "  FROM public.pg_dyno_wal_insert GROUP BY 1 ORDER BY 1"},
	{"procarray",
	 "SELECT * FROM public.pg_dyno_procarray WHERE acquisitions > 0"},
	{"rings", "SELECT * FROM public.pg_dyno_rings"},
};

static bool
read_counters(const Probe *probe, Stage stage, json_t *counters, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
	{
		g_autoptr(json_t) rows = NULL;

		if (probe->major < sources[i].first_major ||
			probe->major > sources[i].last_major || sources[i].stage != stage)
			continue;
		if (!(rows = sql_rows(probe->conn, sources[i].query, NULL, error)))
			return false;
		json_object_update(counters, json_array_get(rows, 0));
	}
	return true;
}

void
probe_free(Probe *probe)
{
	PQfinish(probe->conn);
	json_decref(probe->before);
	json_decref(probe->lock_times);
	g_free(probe);
}

PGconn *
probe_connection(const Probe *probe)
{
	return probe->conn;
}

json_t *
probe_lock_waits(Probe *probe, double timeout, GError **error)
{
	g_autoptr(json_t) rows = NULL;
	json_t *waits;
	json_t *row;
	size_t i;

	if (!probe->has_dyno)
		return json_object();
	sql_set_patience(probe->conn, timeout);
	if (!(rows = sql_rows(
			  probe->conn,
			  "SELECT lock, sum(wait_time) AS wait_time"
			  "  FROM public.pg_dyno_lwlocks WHERE waits > 0 GROUP BY lock",
			  NULL, error)))
		return NULL;
	sql_set_patience(probe->conn, probe->patience);
	waits = json_object();

	json_array_foreach(rows, i, row)
	{
		const char *lock = json_text_at(row, "lock");
		double total = json_number_at(row, "wait_time");
		double before =
			json_number_value(json_object_get(probe->lock_times, lock));

		if (total > before)
			json_put_number(waits, lock, total - before);
		json_put_number(probe->lock_times, lock, total);
	}
	return waits;
}

static bool
count_other_clients(const Probe *probe, double *count, GError **error)
{
	return sql_number(probe->conn,
					  "SELECT count(*) FROM pg_stat_activity"
					  " WHERE backend_type = 'client backend'"
					  "   AND pid <> pg_backend_pid()",
					  count, error);
}

static bool
await_solitude(const Probe *probe, GError **error)
{
	double deadline = clock_seconds() + EXIT_WAIT_SECONDS;
	double others;

	while (count_other_clients(probe, &others, error))
	{
		if (others == 0)
			return true;
		if (clock_seconds() > deadline)
			return fail(error, "a backend has not exited after %d s",
						EXIT_WAIT_SECONDS);
		if (!interrupt_wait(-1, 0.002, error))
			break;
	}
	return false;
}

static bool
keep_tables(const Probe *probe, json_t *details, GError **error)
{
	json_t *counters = json_object();

	json_object_set_new(details, "counters", counters);
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		if (json_object_set_new(
				counters, tables[i].name,
				sql_rows(probe->conn, tables[i].query, NULL, error)) != 0)
			return false;
	return true;
}

bool
probe_stop(Probe *probe, json_t *metrics, json_t *details, GError **error)
{
	return !probe->has_dyno ||
		   (read_counters(probe, STAGE_DYNO, metrics, error) &&
			keep_tables(probe, details, error));
}

/* The checkpointer reports on one checkpoint before it starts the next. */
static bool
drain(const Probe *probe, GError **error)
{
	return !probe->drains ||
		   sql_run(probe->conn, "CHECKPOINT; CHECKPOINT", error);
}

/* Runs all that will be run while the counters count, and reports its WAL. */
static bool
rehearse(Probe *probe, GError **error)
{
	g_autoptr(json_t) unused = json_object();
	g_autoptr(json_t) waits = probe_lock_waits(probe, probe->patience, error);
	double others;

	json_object_clear(probe->lock_times);
	return waits && probe_stop(probe, unused, unused, error) &&
		   count_other_clients(probe, &others, error) &&
		   read_counters(probe, STAGE_EXITED, unused, error) &&
		   read_counters(probe, STAGE_DRAINED, unused, error) &&
		   (!probe->has_dyno || sql_run(probe->conn, RESET_DYNO, error)) &&
		   (!probe->can_flush ||
			sql_run(probe->conn, "SELECT pg_stat_force_next_flush()", error));
}

Probe *
probe_begin(const Cluster *cluster, bool drains, GError **error)
{
	g_autoptr(Probe) probe = g_new0(Probe, 1);
	g_autoptr(json_t) rows = NULL;

	probe->before = json_object();
	probe->lock_times = json_object();
	probe->patience = cluster->patience;
	probe->major = cluster->build->major;
	probe->drains = drains;
	if (!(probe->conn = cluster_connect(cluster, error)) ||
		!sql_run(probe->conn, "SET track_counts = off", error) ||
		!(rows = sql_rows(
			  probe->conn,
			  "SELECT EXISTS (SELECT FROM pg_settings WHERE name LIKE 'dyno.%')"
			  "         AS has_dyno,"
			  "       to_regproc('pg_stat_force_next_flush') IS NOT NULL"
			  "         AS can_flush",
			  NULL, error)))
		return NULL;
	probe->has_dyno =
		json_is_true(json_object_get(json_array_get(rows, 0), "has_dyno"));
	probe->can_flush =
		json_is_true(json_object_get(json_array_get(rows, 0), "can_flush"));
	if (!rehearse(probe, error) || !drain(probe, error) ||
		!read_counters(probe, STAGE_DRAINED, probe->before, error) ||
		!read_counters(probe, STAGE_EXITED, probe->before, error) ||
		(probe->has_dyno && !sql_run(probe->conn, RESET_DYNO, error)))
		return NULL;
	return g_steal_pointer(&probe);
}

bool
probe_end(Probe *probe, json_t *metrics, GError **error)
{
	g_autoptr(json_t) after = json_object();
	const char *name;
	json_t *value;

	if (!await_solitude(probe, error) ||
		!read_counters(probe, STAGE_EXITED, after, error) ||
		!drain(probe, error) ||
		!read_counters(probe, STAGE_DRAINED, after, error))
		return false;

	json_object_foreach(after, name, value)
		json_put_number(metrics, name,
						json_number_at(after, name) -
							json_number_at(probe->before, name));
	json_put_number(metrics, "written_bytes",
					json_number_at(metrics, "wal_bytes") +
						json_number_at(metrics, "data_bytes"));
	return true;
}
