/*
 * wal_run.c
 *	  One round of a cell that times recovery, replay, decoding or apply.
 *
 * Decoding can be repeated on one server, so the driver runs it like a query.
 * The others happen once, and the server's own clock times them.  That leaves
 * out starting up, and the checkpoint at the end of recovery.
 */
#include "measure/wal_run.h"

#include <math.h>

#include "cluster/server.h"
#include "collect/os_stats.h"
#include "collect/server_log.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "measure/cell_run.h"
#include "measure/wal_load.h"
#include "store/records.h"
#include "workload/metric_table.h"

#define POLL_SECONDS 0.02

/* The log has milliseconds.  Its rounding is noise, until it is all there is.
 */
#define SHORTEST_REDO_SECONDS 0.005

#define DECODE                                                                 \
	"SELECT count(*) > 0 FROM pg_logical_slot_peek_binary_changes("            \
	"'" WAL_LOAD_NAME "', NULL, NULL, 'proto_version', '1',"                   \
	" 'publication_names', '" WAL_LOAD_NAME "')"

#define APPLY_SECONDS                                                          \
	"SELECT extract(epoch FROM max(applied) FILTER (WHERE mark = 2) -"         \
	"                          min(applied)) FROM " WAL_LOAD_MARKS

/* Waits a moment.  Fails if the server has, or if it has taken too long. */
static bool
await_progress(const Cluster *cluster, const char *what, double start,
			   double timeout, GError **error)
{
	g_autofree char *problem = server_log_first_error(cluster->log);

	if (problem)
		return fail(error, "%s failed", what) ||
			   error_detail(error, "%s", problem);
	if (clock_seconds() - start > timeout)
		return fail(error, "%s has not ended after %g s", what, timeout) ||
			   error_hint(error, "if it is only slow, raise --timeout");
	return interrupt_wait(-1, POLL_SECONDS, error);
}

static bool
time_redo(const CellRun *round, int side, double *seconds, GError **error)
{
	Cluster *cluster = round->clusters[side];
	double start = clock_seconds();

	if (round->cell->workload->measured == MEASURED_REPLAY)
		json_put_text(cluster->settings, "recovery_target_name", WAL_LOAD_NAME);
	if ((round->cell->cache != CACHE_ANY &&
		 !tree_set_cached(cluster->data, round->cell->cache == CACHE_WARM,
						  error)) ||
		!cluster_start(cluster, error))
		return false;
	while (isnan(*seconds = server_log_redo_seconds(cluster->log)))
		if (!await_progress(cluster, "replay", start, round->method->timeout,
							error))
			return false;
	return *seconds >= SHORTEST_REDO_SECONDS ||
		   refuse(error,
				  "the WAL was replayed in under %.0f ms, which is too "
				  "short to time",
				  1000 * SHORTEST_REDO_SECONDS) ||
		   error_hint(error, "raise --transactions, or write more in each");
}

static bool
subscribe(PGconn *conn, const Cluster *publisher, GError **error)
{
	g_autofree char *conninfo = cluster_conninfo(publisher);
	g_autoptr(json_t) rows = sql_rows(
		conn,
		"SELECT format('CREATE SUBSCRIPTION " WAL_LOAD_NAME " CONNECTION %L"
		" PUBLICATION " WAL_LOAD_NAME
		" WITH (create_slot = false, copy_data = false)', $1::text) AS sql",
		ARGV(conninfo), error);

	return rows &&
		   sql_run(conn,
				   "ALTER TABLE " WAL_LOAD_MARKS " ADD COLUMN applied"
				   " timestamptz DEFAULT clock_timestamp()",
				   error) &&
		   sql_run(conn, json_text_at(json_array_get(rows, 0), "sql"), error);
}

static bool
hint_for_apply(GError **error)
{
	return error_matches(*error, "does not exist|is missing") &&
		   error_hint(error, "logical replication does not carry DDL, so the "
							 "load must not change the schema");
}

static bool
time_apply(const CellRun *round, int side, double *seconds, GError **error)
{
	Cluster *subscriber = round->replicas[side];
	g_autoptr(PGconn) conn = NULL;
	double start = clock_seconds();

	/* Before 16, the launcher waits this long to start even a first worker. */
	json_put_text(subscriber->settings, "wal_retrieve_retry_interval", "100ms");
	if (!cluster_start(round->clusters[side], error) ||
		!cluster_start(subscriber, error) ||
		!(conn = cluster_connect(subscriber, error)) ||
		!subscribe(conn, round->clusters[side], error))
		return hint_for_apply(error);
	while (sql_number(conn, APPLY_SECONDS, seconds, error))
	{
		if (!isnan(*seconds))
			return true;
		if (!await_progress(subscriber, "apply", start, round->method->timeout,
							error))
			break;
	}
	return hint_for_apply(error);
}

/* Returns the CPU time that the server has used since it started. */
static double
stop_server(Cluster *cluster)
{
	double cpu_seconds;

	if (!cluster)
		return 0;
	cpu_seconds = os_stats_now(server_postmaster(cluster), cluster->log).server;
	server_abort(cluster);
	return cpu_seconds;
}

static bool
run_side(const CellRun *round, int side, json_t *metrics, GError **error)
{
	double seconds = 0;
	double cpu_seconds;

	if (!(round->replicas[side] ? time_apply : time_redo)(round, side, &seconds,
														  error))
		return false;
	cpu_seconds = stop_server(round->replicas[side]);
	cpu_seconds += stop_server(round->clusters[side]);
	metrics_put(metrics, transactions, 1);
	metrics_put(metrics, seconds, seconds);
	metrics_put(metrics, tps, 1 / seconds);
	metrics_put(metrics, mean_ms, 1000 * seconds);
	metrics_put(metrics, max_ms, 1000 * seconds);
	metrics_put(metrics, cpu_seconds, cpu_seconds);
	metrics_put(metrics, cpu_us_per_transaction, 1e6 * cpu_seconds);
	return tree_flush(round->clusters[side]->data, error);
}

static json_t *
run_once(const Workspace *workspace, CellRun *round, GError **error)
{
	g_autoptr(json_t) samples = NULL;

	if (!workspace_set_up(workspace, round, error))
		return NULL;
	if (round->method->profile_hertz > 0)
		fail(&round->unprofiled, "recovery, replay and apply are not profiled");
	samples = cell_run_new_samples(round);
	for (int i = 0; i < round->cell->nsides; i++)
	{
		int side = round->order[i];

		if (!run_side(round, side,
					  sample_get(json_array_get(samples, side), metrics),
					  error))
		{
			round->failed_side = side;
			return NULL;
		}
	}
	return g_steal_pointer(&samples);
}

static json_t *
run_decoding(const Workspace *workspace, CellRun *round, GError **error)
{
	const Cell *cell = round->cell;
	g_autoptr(Workload) workload = workload_new("decoding", NULL);
	Cell decoding = *cell;
	json_t *samples;

	if (!program_add(workload->program, &(Script){workload->name, DECODE, 1},
					 error))
		return NULL;
	decoding.workload = workload;
	decoding.clients = 1;
	round->cell = &decoding;
	samples = cell_run_measure(workspace, round, error);
	round->cell = cell;
	return samples;
}

json_t *
wal_run_measure(const Workspace *workspace, CellRun *round, GError **error)
{
	double wal_bytes[MAX_SIDES];
	json_t *samples;

	if (!wal_load_get(workspace, round, wal_bytes, error))
		return NULL;
	samples = (round->cell->workload->measured == MEASURED_DECODING
				   ? run_decoding
				   : run_once)(workspace, round, error);
	for (int side = 0; samples && side < round->cell->nsides; side++)
		metrics_put(sample_get(json_array_get(samples, side), metrics),
					load_wal_bytes, wal_bytes[side]);
	return samples;
}
