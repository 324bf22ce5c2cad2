/*
 * cell_run.c
 *	  One round of one cell.
 *
 * A stint is a stretch of work on the servers that are up together: all sides
 * in slices, or one at a time in whole runs.  A side's server has stopped, and
 * its writes are on disk, before another's stint begins.
 */
#include "measure/cell_run.h"

#include "cluster/server.h"
#include "collect/os_stats.h"
#include "collect/perf.h"
#include "collect/server_log.h"
#include "collect/server_stats.h"
#include "common/json.h"
#include "driver/driver.h"
#include "driver/pgbench.h"
#include "driver/query_plans.h"
#include "workload/own_metrics.h"
#include "workload/psql.h"

#define STEADY_CHECKPOINTS 2

/* In timeouts: by default, twice what stock settings need for them */
#define STEADY_PATIENCE 30

/* Its arrays are in the round's order, not by side. */
typedef struct Stint
{
	Round *round;
	Load load;
	int count;
	Cluster *clusters[MAX_SIDES];
	json_t *metrics[MAX_SIDES];
	json_t *details[MAX_SIDES];
	Probe *probes[MAX_SIDES];
	Profiler *profilers[MAX_SIDES];
	Usage usage[MAX_SIDES];
	json_t *lock_waits; /* for each second so far */
	gint64 origin;
	int culprit;
} Stint;

static void
stint_clear(Stint *stint)
{
	for (int i = 0; i < stint->count; i++)
	{
		g_clear_pointer(&stint->probes[i], probe_free);
		g_clear_pointer(&stint->profilers[i], profiler_free);
	}
	json_decref(stint->lock_waits);
	json_decref(stint->load.variables);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stint, stint_clear)

static bool
blame(Stint *stint, int index)
{
	stint->culprit = index;
	return false;
}

static bool
wants_profile(const Round *round)
{
	return round->method->profile_hertz > 0 && !round->unprofiled;
}

static bool
start_meters(Stint *stint, GError **error)
{
	for (int i = 0; i < stint->count; i++)
		if (!(stint->probes[i] =
				  probe_begin(stint->clusters[i],
							  stint->round->cell->workload->is_job, error)))
			return blame(stint, i);
	for (int i = 0; i < stint->count && wants_profile(stint->round); i++)
		stint->profilers[i] = profiler_start(
			server_postmaster(stint->clusters[i]),
			stint->round->method->profile_hertz, &stint->round->unprofiled);

	/* perf slows a server, so it must not record one of two. */
	if (stint->round->unprofiled)
		g_clear_pointer(&stint->profilers[0], profiler_free);
	for (int i = 0; i < stint->count; i++)
		stint->usage[i] = usage_now(server_postmaster(stint->clusters[i]),
									stint->clusters[i]->log);
	stint->origin = g_get_real_time();
	return true;
}

/* While the clients are still connected: exiting is no part of the work. */
static bool
stop_meters(Stint *stint, GError **error)
{
	Usage after[MAX_SIDES];
	double servers = 0;

	for (int i = 0; i < stint->count; i++)
	{
		after[i] = usage_now(server_postmaster(stint->clusters[i]),
							 stint->clusters[i]->log);
		servers += after[i].server - stint->usage[i].server;
	}
	for (int i = 0; i < stint->count && stint->profilers[i]; i++)
		profiler_stop(stint->profilers[i]);
	for (int i = 0; i < stint->count; i++)
	{
		json_t *events = events_since(stint->clusters[i]->log, stint->origin);

		usage_report(&stint->usage[i], &after[i], stint->metrics[i]);
		usage_report_machine(&stint->usage[i], &after[i], servers,
							 stint->metrics[i]);
		json_put_number(stint->metrics[i], "checkpoints",
						events_count(events, "checkpoint", "end"));
		json_put_number(stint->metrics[i], "vacuums",
						events_count(events, "vacuum", "end"));
		json_object_set_new(stint->details[i], "events", events);
		if (!probe_stop(stint->probes[i], stint->metrics[i], stint->details[i],
						error))
			return blame(stint, i);
	}
	return true;
}

/*
 * In a steady round, goes on until "wanted" checkpoints have reached "stage".
 */
static bool
await_checkpoints(Stint *stint, const char *stage, int wanted, bool *go_on,
				  GError **error)
{
	const Method *method = stint->round->method;
	double waited =
		(double) (g_get_real_time() - stint->origin) / G_USEC_PER_SEC;

	for (int i = 0; method->steady && i < stint->count; i++)
	{
		g_autoptr(json_t) events =
			events_since(stint->clusters[i]->log, stint->origin);

		if (events_count(events, "checkpoint", stage) >= wanted)
			continue;
		*go_on = true;
		if (waited > STEADY_PATIENCE * method->timeout)
			return fail(error,
						"checkpoints are still awaited after %.0f s" HINT
						"lower checkpoint_timeout, or raise --timeout",
						waited) ||
				   blame(stint, i);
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
note_lock_waits(const Stint *stint, GError **error)
{
	size_t elapsed = (g_get_real_time() - stint->origin) / G_USEC_PER_SEC;

	while (stint->round->cell->nsides == 1 &&
		   json_array_size(stint->lock_waits) < elapsed)
		if (json_array_append_new(stint->lock_waits,
								  probe_lock_waits(stint->probes[0],
												   stint->load.timeout,
												   error)) != 0)
			return false;
	return true;
}

static bool
watch_work(void *arg, bool *go_on, GError **error)
{
	return await_checkpoints(arg, "end", STEADY_CHECKPOINTS, go_on, error) &&
		   note_lock_waits(arg, error);
}

static bool
work_with_driver(Stint *stint, GError **error)
{
	const Method *method = stint->round->method;
	g_autoptr(Driver) driver = driver_new(&stint->load, stint->clusters,
										  stint->count, &stint->culprit, error);
	Run warm_up = {method->warm_up, method->slice, 0, watch_warm_up, stint};
	Run work = {method->seconds, method->slice, method->transactions,
				watch_work, stint};
	json_t *second;
	size_t index;

	stint->origin = g_get_real_time();
	if (!driver ||
		(method->warm_up > 0 &&
		 !driver_run(driver, &warm_up, &stint->culprit, error)) ||
		!driver_flush_statistics(driver, &stint->culprit, error) ||
		!start_meters(stint, error) ||
		!driver_run(driver, &work, &stint->culprit, error) ||
		!stop_meters(stint, error))
		return false;

	for (int i = 0; i < stint->count; i++)
		driver_report(driver, i, stint->metrics[i], stint->details[i]);

	/* No second of a job but its last would show a transaction. */
	if (stint->round->cell->workload->is_job)
		json_object_del(stint->details[0], "timeline");
	json_array_foreach(json_object_get(stint->details[0], "timeline"), index,
					   second)
		json_object_set(second, "lock_waits",
						json_array_get(stint->lock_waits, index));
	return true;
}

/* The pgbench of side A serves both. */
static bool
work_with_pgbench(Stint *stint, GError **error)
{
	const Method *method = stint->round->method;
	const Build *build = stint->round->cell->sides[0].build;

	if ((method->warm_up > 0 &&
		 !pgbench_run(build, &stint->load, stint->clusters[0], method->warm_up,
					  NULL, error)) ||
		!start_meters(stint, error) ||
		!pgbench_run(build, &stint->load, stint->clusters[0], method->seconds,
					 stint->metrics[0], error))
		return blame(stint, 0);
	if (!stop_meters(stint, error))
		return false;

	/* Its backends have gone, and their counts with them. */
	json_object_del(stint->metrics[0], "context_switches");
	return true;
}

static bool
measure(Stint *stint, GError **error)
{
	const Cell *cell = stint->round->cell;

	if (!(stint->round->method->pgbench ? work_with_pgbench
										: work_with_driver)(stint, error))
		return false;
	for (int i = 0; i < stint->count; i++)
		if (!probe_end(stint->probes[i], stint->metrics[i], error) ||
			!metrics_complete(cell, probe_connection(stint->probes[i]),
							  stint->metrics[i], error))
			return blame(stint, i);
	for (int i = 0; i < stint->count && wants_profile(stint->round); i++)
		json_object_set_new(
			stint->details[i], "profile",
			profiler_read(stint->profilers[i], &stint->round->unprofiled));
	return true;
}

static bool
start_server(const Round *round, Cluster *cluster, GError **error)
{
	const Cell *cell = round->cell;
	const Script *before = cell->workload->before;
	g_autoptr(json_t) variables =
		workload_spell(cell->workload, cell->variables);

	return (cell->cache == CACHE_ANY ||
			tree_set_cached(cluster->data, cell->cache == CACHE_WARM, error)) &&
		   cluster_start(cluster, error) &&
		   (!before || psql_run(cluster, before, variables, error) ||
			server_blame_if_lost(cluster, error));
}

/* Its variables are the caller's to free. */
static Load
load_of(const Round *round)
{
	const Cell *cell = round->cell;
	json_t *variables =
		json_pack("{s:o}", "clients", json_sprintf("%d", cell->clients));

	json_object_update_new(variables,
						   workload_spell(cell->workload, cell->variables));
	return (Load){.scripts = cell->workload->scripts,
				  .program = cell->workload->program,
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
run_stint(Round *round, int first, int count, json_t *samples, GError **error)
{
	g_auto(Stint) stint = {.round = round,
						   .count = count,
						   .culprit = -1,
						   .lock_waits = json_array(),
						   .load = load_of(round)};

	for (int i = 0; i < count; i++)
	{
		int side = round->order[first + i];
		json_t *sample = json_array_get(samples, side);

		stint.clusters[i] = round->clusters[side];
		stint.metrics[i] = json_object_get(sample, "metrics");
		stint.details[i] = json_object_get(sample, "details");
		if (!start_server(round, stint.clusters[i], error))
		{
			round->culprit = side;
			return false;
		}
	}
	if (!measure(&stint, error))
	{
		if (stint.culprit < 0)
			return false;
		round->culprit = round->order[first + stint.culprit];
		return server_blame(stint.clusters[stint.culprit], error);
	}

	for (int i = 0; i < count; i++)
		server_abort(stint.clusters[i]);
	return first + count == round->cell->nsides ||
		   tree_flush(stint.clusters[0]->data, error);
}

static json_t *
run_instrument(const Rig *rig, const Round *round, GError **error)
{
	g_autoptr(json_t) metrics = json_object();

	if (!instrument_run(round->cell->instrument, round->cell->clients,
						round->method->seconds, rig->scratch->dir, metrics,
						error))
		return NULL;
	return json_pack("[{s:i, s:O, s:{}}]", "side", 0, "metrics", metrics,
					 "details");
}

json_t *
visit_run(const Rig *rig, Round *round, GError **error)
{
	int nsides = round->cell->nsides;
	int together = round->method->kind == METHOD_SLICES ? nsides : 1;
	g_autoptr(json_t) samples = json_array();

	if (round->cell->instrument != INSTRUMENT_NONE)
		return run_instrument(rig, round, error);
	if (!rig_set_up(rig, round, error))
		return NULL;
	for (int side = 0; side < nsides; side++)
		json_array_append_new(
			samples,
			json_pack("{s:i, s:{}, s:{s:I, s:b, s:i, s:o}}", "side", side,
					  "metrics", "details", "seed", (json_int_t) round->seed,
					  "first", round->order[0] == side, "slot",
					  round->slots[side], "layout",
					  round->clusters[side]->program ? json_integer(round->seed)
													 : json_null()));
	for (int first = 0; first < nsides; first += together)
		if (!run_stint(round, first, together, samples, error))
			return NULL;
	return g_steal_pointer(&samples);
}

json_t *
visit_plans(const Rig *rig, Round *round, GError **error)
{
	g_auto(Stint) stint = {.load = load_of(round)};

	if (!rig_set_up(rig, round, error))
		return NULL;
	for (int side = 0; side < round->cell->nsides; side++)
		if (!start_server(round, round->clusters[side], error))
			return NULL;
	return plans_take(&stint.load, round->clusters, round->cell->nsides, error);
}
