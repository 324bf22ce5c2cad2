/*
 * workspace.c
 *	  Making a cell's clusters ready for a round.
 *
 * An interval holds only if nothing favours one side in every round.  So
 * whatever must differ between the sides is randomised in each round.  What can
 * be the same, such as the addresses of code and data, is randomised once for
 * both.  It then adds no noise, and no single layout decides the result.
 */
#include "measure/workspace.h"

#include "build/relink.h"
#include "common/lock.h"

/* Not in the home: other homes and other users share the same CPUs. */
#define MEASURING_LOCK_FILE "/tmp/pgdyno-measuring.lock"

/* Larger data stays in one directory, to be spared a copy of all of it. */
#define MOVABLE_BYTES (512.0 * 1024 * 1024)

/* The cost of libc's string functions depends on addresses, so fix them. */
#define COUNTING_ASLR_SEED 1

#define DEFAULT_MAX_CONNECTIONS 100
#define SPARE_CONNECTIONS 10

/* One side's share of the set-up, done in a thread of its own */
typedef struct SetupTask
{
	const Dataset *dataset;
	Cluster *cluster;
	guint32 seed;
	GThread *thread;
	GError *error;
} SetupTask;

Workspace *
workspace_new(GError **error)
{
	g_autoptr(Workspace) workspace = g_new0(Workspace, 1);
	const char *chosen = g_getenv("PGDYNO_LOCK");

	workspace->lock =
		lock_take(chosen && *chosen ? chosen : MEASURING_LOCK_FILE,
				  "another pgdyno on this machine to finish measuring", error);
	if (workspace->lock < 0 || !(workspace->scratch = scratch_new(error)))
		return NULL;
	workspace->datasets = datasets_new(workspace->scratch);
	return g_steal_pointer(&workspace);
}

void
workspace_free(Workspace *workspace)
{
	g_clear_pointer(&workspace->datasets, datasets_free);
	g_clear_pointer(&workspace->scratch, scratch_free);
	if (workspace->lock >= 0)
		close(workspace->lock);
	g_free(workspace);
}

CellRun
cell_run_randomize(const Cell *cell, const Method *method)
{
	CellRun round = {.cell = cell,
					 .method = method,
					 .seed = g_random_int(),
					 .failed_side = -1};
	Prng prng = prng_seeded(g_random_int());

	prng_order(&prng, round.order, cell->nsides);
	prng_order(&prng, round.slots, cell->nsides);
	return round;
}

void
cell_run_clear(CellRun *round)
{
	for (int side = 0; side < MAX_SIDES; side++)
		g_clear_pointer(&round->clusters[side], cluster_free);
	g_clear_error(&round->unprofiled);
}

/* The side's settings, over those that measuring needs */
static json_t *
server_settings(const CellRun *round, const Side *side)
{
	json_t *settings =
		json_pack("{s:s, s:s, s:s}", "log_checkpoints", "on",
				  "log_autovacuum_min_duration", "0", "log_timezone", "UTC");
	int connections = round->cell->clients + SPARE_CONNECTIONS;

	if (connections > DEFAULT_MAX_CONNECTIONS)
		json_object_set_new(settings, "max_connections",
							json_sprintf("%d", connections));
	json_object_update(settings, side->settings);
	return settings;
}

/* Sides that run the very same program share its layout, whatever it is. */
static bool
wants_relink(const CellRun *round)
{
	const Cell *cell = round->cell;

	return round->method->relink && round->method->kind != METHOD_COUNTS &&
		   (cell->nsides == 1 ||
			!streq(cell->sides[0].build->prefix, cell->sides[1].build->prefix));
}

static void *
run_task(void *arg)
{
	SetupTask *task = arg;
	const Cluster *cluster = task->cluster;

	if (dataset_restore(task->dataset, cluster, &task->error) &&
		cluster->program)
		relink_server(cluster->build, task->seed, cluster->program,
					  &task->error);
	return NULL;
}

static bool
run_tasks(SetupTask *tasks, int count, GError **error)
{
	bool success = true;

	for (int i = 0; i < count; i++)
		tasks[i].thread = g_thread_new("pgdyno set-up", run_task, &tasks[i]);
	for (int i = 0; i < count; i++)
	{
		g_thread_join(tasks[i].thread);
		if (tasks[i].error)
			g_propagate_error(success ? error : NULL, tasks[i].error);
		success = success && !tasks[i].error;
	}
	return success;
}

bool
workspace_set_up(const Workspace *workspace, CellRun *round, GError **error)
{
	const Cell *cell = round->cell;
	const Dataset *datasets[MAX_SIDES];
	SetupTask tasks[MAX_SIDES] = {0};
	bool movable = true;

	for (int side = 0; side < cell->nsides; side++)
	{
		if (!(datasets[side] =
				  datasets_get(workspace->datasets, cell, &cell->sides[side],
							   method_setup_timeout(round->method), error)))
		{
			round->failed_side = side;
			return false;
		}
		movable = movable && datasets[side]->bytes <= MOVABLE_BYTES;
	}

	for (int i = 0; i < cell->nsides; i++)
	{
		int side = round->order[i];
		Build *build = cell->sides[side].build;
		g_autoptr(json_t) settings = server_settings(round, &cell->sides[side]);
		g_autofree char *dir = NULL;
		Cluster *cluster;

		if (!movable && datasets[0] != datasets[cell->nsides - 1])
			round->slots[side] = side;
		dir = g_strdup_printf("%s/slot%d", workspace->scratch->dir,
							  round->slots[side]);
		cluster = round->clusters[side] =
			cluster_new(dir, workspace->scratch->dir, build, settings);
		cluster->aslr_seed = round->method->kind == METHOD_COUNTS
								 ? COUNTING_ASLR_SEED
								 : round->seed;
		cluster->timeout = method_setup_timeout(round->method);
		if (wants_relink(round) && build->can_relink)
			cluster->program = path_join(dir, "linked/postgres");
		tasks[i] = (SetupTask){
			.dataset = datasets[side], .cluster = cluster, .seed = round->seed};
	}

	/* The copies' write-back must not run on into the measurement. */
	return run_tasks(tasks, cell->nsides, error) &&
		   (round->method->kind == METHOD_COUNTS ||
			tree_flush(workspace->scratch->dir, error));
}
