/*
 * probe.c
 *	  What a server's own counters say of a stretch of work.
 */
#include "samples/probe.h"

#include "common/interrupt.h"
#include "common/json.h"

#define EXIT_WAIT_SECONDS 60

struct Probe
{
	PGconn *conn;
	double patience;
	int major;
	bool has_dyno;
	json_t *before;
	json_t *lock_times; /* at the last look, by lock */
};

/* Each gives one row of cumulative counters, named as the metrics are. */
static const struct
{
	int first_major;
	int last_major;
	bool needs_dyno;
	const char *query;
} sources[] = {
	{0, INT_MAX, false,
	 "SELECT pg_current_wal_insert_lsn() - '0/0' AS wal_bytes,"
	 "       pg_snapshot_xmax(pg_current_snapshot())::text::bigint"
	 "         AS write_transactions"},
	{0, INT_MAX, false,
	 "SELECT sum(blks_hit) AS buffer_hits, sum(blks_read) AS buffer_reads,"
	 "       sum(blks_hit + blks_read) AS buffer_requests"
	 "  FROM pg_stat_database"},
	{0, INT_MAX, false,
	 "SELECT sum(temp_bytes) AS temp_bytes, sum(tup_returned) AS rows_read"
	 "  FROM pg_stat_database"},
	{0, INT_MAX, false,
	 "SELECT coalesce(sum(pg_stat_get_tuples_updated(oid) -"
	 "                    pg_stat_get_tuples_hot_updated(oid)), 0)"
	 "         AS non_hot_updates,"
	 "       coalesce(sum(pg_stat_get_blocks_fetched(oid))"
	 "                  FILTER (WHERE relkind = 'i'), 0)"
	 "         AS index_buffer_requests"
	 "  FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'i', 'm', 't')"},
	{14, INT_MAX, false, "SELECT wal_records FROM pg_stat_wal"},
	{16, INT_MAX, false,
	 "SELECT sum(evictions) AS evictions,"
	 "       sum(write_time) FILTER (WHERE backend_type = 'client backend')"
	 "         / 1000 AS eviction_write_seconds"
	 "  FROM pg_stat_io WHERE object = 'relation'"},
	{16, INT_MAX, false,
	 "SELECT sum(writes) * current_setting('block_size')::int AS data_bytes"
	 "  FROM pg_stat_io WHERE object = 'relation'"},
	/* Before 16, a backend writes out each new page as it adds it. */
	{0, 15, false,
	 "SELECT (buffers_checkpoint + buffers_clean + buffers_backend) *"
	 "       current_setting('block_size')::int AS data_bytes"
	 "  FROM pg_stat_bgwriter"},
	{0, INT_MAX, true,
	 "SELECT sum(wal_flushes) AS forced_wal_flushes,"
	 "       sum(wal_flush_time) / 1000 AS forced_wal_flush_seconds"
	 "  FROM public.pg_dyno_rings"},
	{0, INT_MAX, true,
	 "SELECT coalesce(sum(waits), 0) AS lwlock_waits,"
	 "       coalesce(sum(wait_time), 0) / 1000 AS lwlock_wait_seconds,"
	 "       coalesce(sum(wait_time) FILTER (WHERE lock = 'WALInsert'), 0)"
	 "         / 1000 AS wal_insert_wait_seconds,"
	 "       coalesce(sum(wait_time) FILTER (WHERE lock = 'BufferMapping'), 0)"
	 "         / 1000 AS buffer_mapping_wait_seconds"
	 "  FROM public.pg_dyno_lwlocks"},
	{0, INT_MAX, true,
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

/* Adds either pg_dyno's counters or PostgreSQL's own. */
static bool
read_counters(const Probe *probe, bool of_dyno, json_t *counters,
			  GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
	{
		g_autoptr(json_t) rows = NULL;

		if (probe->major < sources[i].first_major ||
			probe->major > sources[i].last_major ||
			sources[i].needs_dyno != of_dyno)
			continue;
		if (!(rows = sql_rows(probe->conn, sources[i].query, NULL, error)))
			return false;
		json_object_update(counters, json_array_get(rows, 0));
	}
	return true;
}

Probe *
probe_begin(const Cluster *cluster, GError **error)
{
	g_autoptr(Probe) probe = g_new0(Probe, 1);
	double dyno_settings;

	probe->before = json_object();
	probe->lock_times = json_object();
	probe->patience = cluster->patience;
	probe->major = cluster->build->major;
	if (!(probe->conn = cluster_connect(cluster, error)) ||
		!sql_number(probe->conn,
					"SELECT count(*) FROM pg_settings WHERE name LIKE 'dyno.%'",
					&dyno_settings, error))
		return NULL;
	probe->has_dyno = dyno_settings > 0;
	if (!read_counters(probe, false, probe->before, error) ||
		(probe->has_dyno &&
		 !sql_run(probe->conn, "SELECT public.pg_dyno_reset()", error)))
		return NULL;
	return g_steal_pointer(&probe);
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
await_solitude(const Probe *probe, GError **error)
{
	double deadline = clock_seconds() + EXIT_WAIT_SECONDS;
	double others;

	while (sql_number(probe->conn,
					  "SELECT count(*) FROM pg_stat_activity"
					  " WHERE backend_type = 'client backend'"
					  "   AND pid <> pg_backend_pid()",
					  &others, error))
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
	return !probe->has_dyno || (read_counters(probe, true, metrics, error) &&
								keep_tables(probe, details, error));
}

bool
probe_end(Probe *probe, bool drain, json_t *metrics, GError **error)
{
	g_autoptr(json_t) after = json_object();
	const char *name;
	json_t *value;

	/* The checkpointer reports on one checkpoint before it starts the next. */
	if (!await_solitude(probe, error) ||
		(drain && !sql_run(probe->conn, "CHECKPOINT; CHECKPOINT", error)) ||
		!read_counters(probe, false, after, error))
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
