/*
 * cell_run.c
 *	  One round of one cell.
 *
 * A measurement is a stretch of work on the servers that are up together: all
 * sides in slices, or one at a time in whole runs.  A side's server has
 * stopped, and its writes are on disk, before another's measurement begins.
 */
#include "measure/cell_run.h"

#include "cluster/hooks.h"
#include "cluster/server.h"
#include "cluster/standby.h"
#include "collect/os_stats.h"
#include "collect/perf.h"
#include "collect/server_log.h"
#include "collect/server_stats.h"
#include "collect/wait_sampler.h"
#include "common/json.h"
#include "driver/driver.h"
#include "driver/pgbench.h"
#include "driver/query_plans.h"
#include "measure/steady.h"
#include "store/records.h"
#include "workload/metric_table.h"
#include "workload/own_metrics.h"
#include "workload/psql.h"

#define STEADY_CHECKPOINTS 2

/* In timeouts: by default, twice what stock settings need for them */
#define STEADY_TIMEOUT 30

/* Its arrays are in the round's order, not by side. */
typedef struct Measurement
{
	CellRun *round;
	Load load;
	int count;
	Cluster *clusters[MAX_SIDES];
	Cluster *standby; /* of the only cluster, or NULL */
	double standby_cpu;
	json_t *metrics[MAX_SIDES];
	json_t *details[MAX_SIDES];
	ServerStats *server_stats[MAX_SIDES];
	Profiler *profilers[MAX_SIDES];
	WaitSampler *sampler; /* of the only cluster, or NULL */
	SteadyTurns *turns;	  /* of the run in progress, or NULL */
	OsStats os_stats[MAX_SIDES];
	json_t *lock_waits; /* for each second so far */
	gint64 origin;
	int failed_side;
} Measurement;

static void
measurement_clear(Measurement *measurement)
{
	for (int i = 0; i < measurement->count; i++)
	{
		g_clear_pointer(&measurement->server_stats[i], server_stats_free);
		g_clear_pointer(&measurement->profilers[i], profiler_free);
	}
	g_clear_pointer(&measurement->sampler, wait_sampler_free);
	g_clear_pointer(&measurement->turns, steady_turns_free);
	json_decref(measurement->lock_waits);
	json_decref(measurement->load.variables);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measurement, measurement_clear)

static bool
blame(Measurement *measurement, int index)
{
	measurement->failed_side = index;
	return false;
}

static bool
wants_profile(const CellRun *round)
{
	return round->method->profile_hertz > 0 && !round->unprofiled;
}

static double
standby_cpu_seconds(const Measurement *measurement)
{
	const Cluster *standby = measurement->standby;

	return standby
			   ? os_stats_now(server_postmaster(standby), standby->log).server
			   : 0;
}

static bool
report_standby(const Measurement *measurement, double cpu_seconds,
			   GError **error)
{
	double lag;

	if (!standby_lag(measurement->standby,
					 server_stats_connection(measurement->server_stats[0]),
					 &lag, error))
		return false;
	metrics_put(measurement->metrics[0], standby_lag_bytes, lag);
	metrics_put(measurement->metrics[0], standby_cpu_seconds, cpu_seconds);
	return true;
}

static bool
start_sampler(Measurement *measurement, GError **error)
{
	const Cluster *cluster = measurement->clusters[0];
	PGconn *conn = cluster_connect(cluster, error);

	return conn &&
		   (measurement->sampler = wait_sampler_start(
				conn, server_stats_connection(measurement->server_stats[0]),
				server_postmaster(cluster), error));
}

static bool
stop_sampler(Measurement *measurement, GError **error)
{
	g_autoptr(WaitSampler) sampler = g_steal_pointer(&measurement->sampler);

	return json_object_set_new(measurement->details[0], "sampled",
							   wait_sampler_stop(sampler, error)) == 0;
}

/* Before the warm-up: a pause after it would let the CPUs' caches go cold. */
static bool
open_meters(Measurement *measurement, GError **error)
{
	for (int i = 0; i < measurement->count; i++)
		if (!(measurement->server_stats[i] =
				  server_stats_open(measurement->clusters[i],
									measurement->round->cell->workload->is_job,
									measurement->load.timeout, error)))
			return blame(measurement, i);
	return true;
}

static bool
start_meters(Measurement *measurement, GError **error)
{
	for (int i = 0; i < measurement->count; i++)
		if (!server_stats_begin(measurement->server_stats[i], error))
			return blame(measurement, i);
	for (int i = 0; i < measurement->count && wants_profile(measurement->round);
		 i++)
		measurement->profilers[i] =
			profiler_start(server_postmaster(measurement->clusters[i]),
						   measurement->round->method->profile_hertz,
						   &measurement->round->unprofiled);

	/* perf slows a server, so it must not record one of two. */
	if (measurement->round->unprofiled)
		g_clear_pointer(&measurement->profilers[0], profiler_free);
	for (int i = 0; i < measurement->count; i++)
		measurement->os_stats[i] =
			os_stats_now(server_postmaster(measurement->clusters[i]),
						 measurement->clusters[i]->log);
	measurement->standby_cpu = standby_cpu_seconds(measurement);
	measurement->origin = g_get_real_time();
	return !measurement->round->method->samples_waits ||
		   start_sampler(measurement, error) || blame(measurement, 0);
}

/* While the clients are still connected: exiting is no part of the work. */
static bool
stop_meters(Measurement *measurement, GError **error)
{
	OsStats after[MAX_SIDES];
	double standby =
		standby_cpu_seconds(measurement) - measurement->standby_cpu;
	double servers = standby;

	if (measurement->sampler && !stop_sampler(measurement, error))
		return blame(measurement, 0);
	for (int i = 0; i < measurement->count; i++)
	{
		after[i] = os_stats_now(server_postmaster(measurement->clusters[i]),
								measurement->clusters[i]->log);
		servers += after[i].server - measurement->os_stats[i].server;
	}
	for (int i = 0; i < measurement->count && measurement->profilers[i]; i++)
		profiler_stop(measurement->profilers[i]);
	if (measurement->standby && !report_standby(measurement, standby, error))
		return blame(measurement, 0);
	for (int i = 0; i < measurement->count; i++)
	{
		json_t *events = server_log_events_since(measurement->clusters[i]->log,
												 measurement->origin);

		os_stats_report(&measurement->os_stats[i], &after[i],
						measurement->metrics[i]);
		os_stats_report_machine(&measurement->os_stats[i], &after[i], servers,
								measurement->metrics[i]);
		metrics_put(measurement->metrics[i], checkpoints,
					server_log_count_events(events, "checkpoint", "end"));
		metrics_put(measurement->metrics[i], vacuums,
					server_log_count_events(events, "vacuum", "end"));
		json_object_set_new(measurement->details[i], "events", events);
		if (!server_stats_stop(measurement->server_stats[i],
							   measurement->metrics[i], measurement->details[i],
							   error))
			return blame(measurement, i);
	}
	return true;
}

/*
 * In a steady round, goes on until "wanted" checkpoints have reached "stage".
 */
static bool
await_checkpoints(Measurement *measurement, const char *stage, int wanted,
				  bool *go_on, GError **error)
{
	const Method *method = measurement->round->method;
	double waited =
		(double) (g_get_real_time() - measurement->origin) / G_USEC_PER_SEC;

	if (measurement->turns)
	{
		stage = "end";
		wanted = steady_turns_checkpoints(measurement->turns);
	}
	for (int i = 0; method->steady && i < measurement->count; i++)
	{
		g_autoptr(json_t) events = server_log_events_since(
			measurement->clusters[i]->log, measurement->origin);

		if (server_log_count_events(events, "checkpoint", stage) >= wanted)
			continue;
		*go_on = true;
		if (waited > STEADY_TIMEOUT * method->timeout +
						 measurement->count * method->seconds)
			return fail(error,
						"the round has not seen two checkpoints after %.0f s",
						waited) ||
				   error_hint(error,
							  "lower checkpoint_timeout, or raise --timeout") ||
				   blame(measurement, i);
	}
	return true;
}

/* A steady round starts with a checkpoint, and so covers whole cycles. */
static bool
watch_warm_up(void *arg, bool *go_on, GError **error)
{
	return await_checkpoints(arg, "start", 1, go_on, error);
}

/* Never in a comparison, where only one side might bear the cost. */
static bool
note_lock_waits(const Measurement *measurement, GError **error)
{
	size_t elapsed = (g_get_real_time() - measurement->origin) / G_USEC_PER_SEC;

	while (measurement->round->cell->nsides == 1 &&
		   json_array_size(measurement->lock_waits) < elapsed)
		if (json_array_append_new(
				measurement->lock_waits,
				server_stats_lock_waits(measurement->server_stats[0], error)) !=
			0)
			return false;
	return true;
}

static bool
watch_work(void *arg, bool *go_on, GError **error)
{
	return await_checkpoints(arg, "end", STEADY_CHECKPOINTS, go_on, error) &&
		   note_lock_waits(arg, error);
}

/* With --steady, slices go on until each side has had these "checkpoints". */
static bool
run_driver(Measurement *measurement, Driver *driver, Run run, int checkpoints,
		   GError **error)
{
	if (measurement->round->method->steady && measurement->count > 1)
	{
		g_clear_pointer(&measurement->turns, steady_turns_free);
		run.next_side = steady_turns_next;
		run.next_side_arg = measurement->turns =
			steady_turns_new(measurement->clusters, checkpoints,
							 measurement->count * run.seconds);
	}
	return driver_run(driver, &run, &measurement->failed_side, error);
}

static bool
work_with_driver(Measurement *measurement, GError **error)
{
	const Method *method = measurement->round->method;
	g_autoptr(Driver) driver =
		driver_new(&measurement->load, measurement->clusters,
				   measurement->count, &measurement->failed_side, error);
	const Run warm_up = {.seconds = method->warm_up,
						 .slice = method->slice,
						 .watch = watch_warm_up,
						 .arg = measurement};
	const Run work = {.seconds = method->seconds,
					  .slice = method->slice,
					  .transactions = method->transactions,
					  .watch = watch_work,
					  .arg = measurement};
	json_t *second;
	size_t index;

	measurement->origin = g_get_real_time();
	if (!driver ||
		(method->warm_up > 0 &&
		 !run_driver(measurement, driver, warm_up, 1, error)) ||
		!driver_flush_statistics(driver, &measurement->failed_side, error) ||
		!start_meters(measurement, error) ||
		!run_driver(measurement, driver, work, STEADY_CHECKPOINTS, error) ||
		!stop_meters(measurement, error))
		return false;

	for (int i = 0; i < measurement->count; i++)
	{
		driver_report(driver, i, measurement->metrics[i],
					  measurement->details[i]);
		if (measurement->turns)
			metrics_put(measurement->metrics[i], stray_seconds,
						steady_turns_stray_seconds(measurement->turns, i));

		/* The backends have gone, and their counts with them. */
		if (measurement->load.options.connect ||
			measurement->load.client_program)
			json_object_del(measurement->metrics[i], METRIC(context_switches));
	}

	/* No second of a job but its last would show a transaction. */
	if (measurement->round->cell->workload->is_job)
		json_object_del(measurement->details[0], "timeline");
	json_array_foreach(json_object_get(measurement->details[0], "timeline"),
					   index, second)
		json_object_set(second, "lock_waits",
						json_array_get(measurement->lock_waits, index));
	return true;
}

/* The pgbench of side A serves both. */
static bool
work_with_pgbench(Measurement *measurement, GError **error)
{
	const Method *method = measurement->round->method;
	const Build *build = measurement->round->cell->sides[0].build;

	if ((method->warm_up > 0 &&
		 !pgbench_run(build, &measurement->load, measurement->clusters[0],
					  method->warm_up, NULL, error)) ||
		!start_meters(measurement, error) ||
		!pgbench_run(build, &measurement->load, measurement->clusters[0],
					 method->seconds, measurement->metrics[0], error))
		return blame(measurement, 0);
	if (!stop_meters(measurement, error))
		return false;

	/* Its backends have gone, and their counts with them. */
	json_object_del(measurement->metrics[0], "context_switches");
	return true;
}

static bool
measure(Measurement *measurement, GError **error)
{
	const Cell *cell = measurement->round->cell;

	if (!open_meters(measurement, error) ||
		!(measurement->round->method->pgbench
			  ? work_with_pgbench
			  : work_with_driver)(measurement, error))
		return false;
	for (int i = 0; i < measurement->count; i++)
		if (!server_stats_end(measurement->server_stats[i],
							  measurement->metrics[i], error) ||
			!metrics_complete(
				cell, server_stats_connection(measurement->server_stats[i]),
				measurement->metrics[i], error))
			return blame(measurement, i);
	for (int i = 0; i < measurement->count && wants_profile(measurement->round);
		 i++)
		json_object_set_new(measurement->details[i], "profile",
							profiler_read(measurement->profilers[i],
										  &measurement->round->unprofiled));
	return true;
}

bool
cell_run_start_server(const CellRun *round, int side, GError **error)
{
	const Cell *cell = round->cell;
	Cluster *cluster = round->clusters[side];
	const Setup *before = cell->workload->before;
	g_autoptr(json_t) variables =
		workload_spell(cell->workload, cell->variables);

	if (cluster->child)
		return true;
	return (cell->cache == CACHE_ANY ||
			tree_set_cached(cluster->data, cell->cache == CACHE_WARM, error)) &&
		   cluster_start(cluster, error) &&
		   (!round->replicas[side] ||
			standby_start(round->replicas[side], cluster, error)) &&
		   (!before || psql_run(cluster, before, variables, error) ||
			server_attach_log_if_lost(cluster, error));
}

Load
cell_run_load(const CellRun *round)
{
	const Cell *cell = round->cell;
	json_t *variables =
		json_pack("{s:o}", "clients", json_sprintf("%d", cell->clients));

	json_object_update_new(variables,
						   workload_spell(cell->workload, cell->variables));
	return (Load){.scripts = cell->workload->scripts,
				  .program = cell->workload->program,
				  .client_program = cell->workload->client_program,
				  .options = cell->workload->client_options,
				  .variables = variables,
				  .protocol = cell->workload->protocol,
				  .clients = cell->clients,
				  .transactions = round->method->transactions,
				  .pin = round->method->pin,
				  .timeout = round->method->timeout,
				  .seed = round->seed};
}

/* Runs the sides that stand at "first" and after it in the round's order. */
static bool
run_measurement(CellRun *round, int first, int count, json_t *samples,
				GError **error)
{
	g_auto(Measurement) measurement = {.round = round,
									   .count = count,
									   .failed_side = -1,
									   .lock_waits = json_array(),
									   .load = cell_run_load(round)};

	for (int i = 0; i < count; i++)
	{
		int side = round->order[first + i];
		json_t *sample = json_array_get(samples, side);

		measurement.clusters[i] = round->clusters[side];
		measurement.standby = round->replicas[side];
		measurement.metrics[i] = sample_get(sample, metrics);
		measurement.details[i] = sample_get(sample, details);
		if (!cell_run_start_server(round, side, error))
		{
			round->failed_side = side;
			return false;
		}
	}
	if (!measure(&measurement, error))
	{
		if (measurement.failed_side < 0)
			return false;
		round->failed_side = round->order[first + measurement.failed_side];
		return server_attach_log(measurement.clusters[measurement.failed_side],
								 error);
	}

	if (first + count == round->cell->nsides)
		return true;
	if (measurement.standby)
		server_abort(measurement.standby);
	server_abort(measurement.clusters[0]);
	return tree_flush(measurement.clusters[0]->data, error);
}

static bool
has_written(const json_t *samples)
{
	json_t *sample;
	size_t i;

	json_array_foreach(samples, i, sample)
	{
		if (metrics_get(sample_get(sample, metrics), write_transactions) > 0)
			return true;
	}
	return false;
}

json_t *
cell_run_new_samples(const CellRun *round)
{
	json_t *samples = json_array();

	for (int side = 0; side < round->cell->nsides; side++)
		json_array_append_new(
			samples,
			json_pack(
				"{s:i, s:{}, s:{s:I, s:b, s:i, s:o}}", "side", side, "metrics",
				"details", "seed", (json_int_t) round->seed, "first",
				round->order[0] == side, "slot", round->slots[side], "layout",
				round->clusters[side]->relinked ? json_integer(round->layout)
												: json_null()));
	return samples;
}

static json_t *
run_microbench(const Workspace *workspace, const CellRun *round, GError **error)
{
	g_autoptr(json_t) metrics = json_object();

	if (!microbench_run(round->cell->microbench, round->cell->clients,
						round->method->seconds, workspace->scratch->dir,
						metrics, error))
		return NULL;
	return json_pack("[{s:i, s:O, s:{}}]", "side", 0, "metrics", metrics,
					 "details");
}

json_t *
cell_run_measure(const Workspace *workspace, CellRun *round, GError **error)
{
	int nsides = round->cell->nsides;
	int together = round->method->kind == METHOD_SLICES ? nsides : 1;
	g_autoptr(json_t) samples = NULL;

	if (round->cell->microbench != MICROBENCH_NONE)
		return run_microbench(workspace, round, error);
	if (!workspace_set_up(workspace, round, error))
		return NULL;
	samples = cell_run_new_samples(round);
	for (int first = 0; first < nsides; first += together)
		if (!run_measurement(round, first, together, samples, error))
			return NULL;
	if (cell_run_shares_servers(round) && !has_written(samples))
		workspace_keep_servers(workspace, round, true);
	return g_steal_pointer(&samples);
}

json_t *
cell_run_query_plans(const Workspace *workspace, CellRun *round, GError **error)
{
	g_auto(Measurement) measurement = {.load = cell_run_load(round)};

	if (!workspace_set_up(workspace, round, error))
		return NULL;
	for (int side = 0; side < round->cell->nsides; side++)
		if (!cell_run_start_server(round, side, error))
			return NULL;
	return query_plans_take(&measurement.load, round->clusters,
							round->cell->nsides, error);
}

/* pg_config names the compiler's command, but not its release. */
json_t *
cell_run_describe_server(PGconn *conn, GError **error)
{
	g_autoptr(json_t) rows =
		sql_rows(conn,
				 "SELECT substring(version() FROM 'compiled by (.*), "
				 "\\d+-bit') AS compiler",
				 NULL, error);
	g_autoptr(json_t) missing = rows ? hooks_missing(conn, error) : NULL;
	json_t *in_effect = missing ? settings_in_effect(conn, error) : NULL;

	if (!in_effect)
		return NULL;
	json_object_set_new(json_array_get(rows, 0), "in_effect", in_effect);
	if (json_object_size(missing) > 0)
		json_object_set(json_array_get(rows, 0), "missing_hooks", missing);
	return json_incref(json_array_get(rows, 0));
}
