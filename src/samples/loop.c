/*
 * loop.c
 *	  The one measuring loop.
 *
 * A round visits every cell once, in an order of its own, so that a machine
 * whose speed drifts favours none.  Each visit restores the data and starts a
 * new server.  A sample is stored as soon as it is taken, and never dropped.
 */
#include "samples/loop.h"

#include "cluster/server.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "samples/dataset.h"
#include "samples/job.h"
#include "samples/machine.h"
#include "samples/metrics.h"
#include "samples/probe.h"
#include "samples/store.h"

typedef struct Loop
{
	const Plan *plan;
	Store *store;
	Scratch *scratch;
	Datasets *datasets;
	const char *id;
	double started;
	int visits;
} Loop;

static Cluster *
start_side(const Loop *loop, const Cell *cell, const Side *side, GError **error)
{
	const char *dataset =
		datasets_get(loop->datasets, side->build, cell->workload,
					 side->base_settings, error);
	g_autofree char *dir = g_strconcat(dataset, "-copy", NULL);
	g_autoptr(Cluster) cluster = NULL;

	if (!dataset)
		return NULL;
	cluster = cluster_new(dir, loop->scratch->dir, side->build, side->settings);
	if (!dataset_restore(dataset, cluster, error) ||
		!cluster_start(cluster, error))
		return NULL;
	return g_steal_pointer(&cluster);
}

/* Starting each server once finds a bad setting before anything is measured. */
static json_t *
describe_cell(const Loop *loop, const Cell *cell, GError **error)
{
	g_autoptr(json_t) sides = json_array();

	for (const Side *side = cell->sides; side < cell->sides + cell->nsides;
		 side++)
	{
		g_autoptr(Cluster) cluster = start_side(loop, cell, side, error);
		g_autoptr(PGconn) conn =
			cluster ? cluster_connect(cluster, error) : NULL;
		json_t *in_effect = conn ? settings_in_effect(conn, error) : NULL;

		if (!in_effect)
			return NULL;
		json_array_append_new(sides, json_pack("{s:O, s:O, s:o}", "build",
											   side->build->facts, "settings",
											   side->settings, "in_effect",
											   in_effect));
	}
	return json_pack("{s:s, s:o, s:O}", "label", cell->label, "workload",
					 workload_describe(cell->workload), "sides", sides);
}

static json_t *
describe_plan(const Loop *loop, GError **error)
{
	const Plan *plan = loop->plan;
	g_autoptr(json_t) cells = json_array();

	for (guint i = 0; i < plan->cells->len; i++)
		if (json_array_append_new(
				cells, describe_cell(loop, plan->cells->pdata[i], error)) != 0)
			return NULL;
	return json_pack("{s:s, s:o, s:O, s:O}", "kind", plan->kind, "machine",
					 machine_describe(loop->scratch->dir), "plan",
					 plan->definition, "cells", cells);
}

static bool
visit(const Loop *loop, int number, int round, GError **error)
{
	const Cell *cell = loop->plan->cells->pdata[number];
	g_autoptr(Cluster) cluster = start_side(loop, cell, &cell->sides[0], error);
	g_autoptr(Probe) probe = cluster ? probe_begin(cluster, error) : NULL;
	json_t *metrics = json_object();
	g_autoptr(json_t) sample =
		json_pack("{s:i, s:i, s:o, s:{s:i}}", "round", round, "side", 0,
				  "metrics", metrics, "details", "visit", loop->visits + 1);

	if (!probe)
		return false;
	if (!job_run(cell->workload->job, cluster, metrics, error) ||
		!probe_end(probe, true, metrics, error) ||
		!metrics_complete(cell->workload, cluster, metrics, error))
		return server_blame(cluster, error);
	return store_add_sample(loop->store, loop->id, number, sample, error);
}

/* How many rounds there will be, at the pace so far. */
static int
expected_rounds(const Loop *loop)
{
	const Plan *plan = loop->plan;
	double round_seconds = (clock_seconds() - loop->started) *
						   plan->cells->len / MAX(loop->visits, 1);

	if (plan->budget == 0)
		return plan->max_rounds;
	if (loop->visits == 0)
		return plan->min_rounds;
	return (int) CLAMP(plan->budget / round_seconds, plan->min_rounds,
					   plan->max_rounds);
}

static void
show_progress(const Loop *loop, const Cell *cell, int round)
{
	int rounds = MAX(expected_rounds(loop), round);
	double visits_left =
		(double) rounds * loop->plan->cells->len - loop->visits;
	g_autofree char *left = text_duration((clock_seconds() - loop->started) *
										  visits_left / MAX(loop->visits, 1));

	if (loop->visits > 0)
		console_progress("round %d of %d: %s; about %s to go", round, rounds,
						 cell->label, left);
	else
		console_progress("round 1: %s", cell->label);
}

static bool
run_rounds(Loop *loop, GError **error)
{
	int count = (int) loop->plan->cells->len;
	g_autofree int *order = g_new(int, count);

	loop->started = clock_seconds();
	for (int round = 1; round <= expected_rounds(loop); round++)
	{
		for (int i = 0; i < count; i++)
		{
			int other = g_random_int_range(0, i + 1);

			order[i] = i;
			order[i] = order[other];
			order[other] = i;
		}
		for (int i = 0; i < count; i++, loop->visits++)
		{
			show_progress(loop, loop->plan->cells->pdata[order[i]], round);
			if (!visit(loop, order[i], round, error))
				return false;
		}
	}
	return true;
}

json_t *
loop_run(const Plan *plan, GError **error)
{
	g_autoptr(Store) store = store_open(error);
	g_autoptr(Scratch) scratch = store ? scratch_new(error) : NULL;
	g_autoptr(Datasets) datasets = datasets_new(scratch);
	Loop loop = {
		.plan = plan, .store = store, .scratch = scratch, .datasets = datasets};
	g_autoptr(json_t) result = scratch ? describe_plan(&loop, error) : NULL;

	if (!result || !store_begin(store, result, error))
		return NULL;
	loop.id = json_text_at(result, "id");

	if (!run_rounds(&loop, error))
	{
		store_finish(store, loop.id, *error, NULL);
		if (loop.visits > 0)
			console_note("the samples so far are kept: pgdyno report %s",
						 loop.id);
		return NULL;
	}
	console_progress_done();
	return store_finish(store, loop.id, NULL, error)
			   ? store_load(store, loop.id, error)
			   : NULL;
}
