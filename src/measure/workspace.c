/*
 * workspace.c
 *	  Making a cell's clusters ready for a round.
 *
 * An interval holds only if nothing favours one side in every round.  So
 * whatever must differ between the sides is randomised in each round.  What can
 * be the same, such as the addresses of code and data, is randomised once for
 * both.  It then adds no noise, and no single layout decides the result.
 *
 * Queries on one set-up take turns on the same servers.  No cell works twice on
 * them, so the rounds of each cell are still independent.
 */
#include "measure/workspace.h"

#include "build/relink.h"
#include "common/json.h"
#include "common/lock.h"

/* Not in the home: other homes and other users share the same CPUs. */
#define MEASURING_LOCK_FILE "/tmp/pgdyno-measuring.lock"

/* Larger data stays in one directory, to be spared a copy of all of it. */
#define MOVABLE_BYTES (512.0 * 1024 * 1024)

/* The cost of libc's string functions depends on addresses, so fix them. */
#define COUNTING_ASLR_SEED 1

#define DEFAULT_MAX_CONNECTIONS 100
#define SPARE_CONNECTIONS 10

struct SharedServers
{
	char *key;		/* NULL if none are running */
	json_t *labels; /* of the cells that have worked on them, as keys */
	guint32 layout;
	int slots[MAX_SIDES];
	Cluster *clusters[MAX_SIDES];
};

/* How two builds are linked against each other */
typedef struct LinkPair
{
	json_t *shared;
	const char *const *linker;
} LinkPair;

/* One side's share of the set-up, done in a thread of its own */
typedef struct SetupTask
{
	const CellRun *round;
	int side;
	const Layout *layout;
	GThread *thread;
	bool is_restored;
	GError *error;
} SetupTask;

static void
link_pair_free(void *arg)
{
	json_decref(((LinkPair *) arg)->shared);
	g_free(arg);
}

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
	workspace->shared = g_new0(SharedServers, 1);
	workspace->link_pairs =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, link_pair_free);
	return g_steal_pointer(&workspace);
}

void
workspace_stop_servers(const Workspace *workspace)
{
	SharedServers *shared = workspace->shared;

	if (!shared)
		return;
	for (int side = 0; side < MAX_SIDES; side++)
		g_clear_pointer(&shared->clusters[side], cluster_free);
	g_clear_pointer(&shared->key, g_free);
	g_clear_pointer(&shared->labels, json_decref);
}

void
workspace_free(Workspace *workspace)
{
	workspace_stop_servers(workspace);
	g_free(workspace->shared);
	g_clear_pointer(&workspace->link_pairs, g_hash_table_unref);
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
	{
		g_clear_pointer(&round->replicas[side], cluster_free);
		g_clear_pointer(&round->clusters[side], cluster_free);
	}
	g_clear_error(&round->unprofiled);
}

json_t *
cell_run_settings(const Cell *cell, const Side *side)
{
	json_t *settings =
		json_pack("{s:s, s:s, s:s}", "log_checkpoints", "on",
				  "log_autovacuum_min_duration", "0", "log_timezone", "UTC");
	int connections = cell->clients + SPARE_CONNECTIONS;

	/* A client's last backend may still be there as the next one starts. */
	if (cell->workload->client_options.connect)
		connections += cell->clients;
	if (cell->workload->standby == STANDBY_SYNC)
		json_put_text(settings, "synchronous_standby_names", "*");

	if (connections > DEFAULT_MAX_CONNECTIONS)
		json_object_set_new(settings, "max_connections",
							json_sprintf("%d", connections));
	json_object_update(settings, side->settings);
	return settings;
}

/* A checkpoint that was spread out would keep the turn nearly all the time. */
bool
cell_run_hastens_checkpoints(const Method *method, const Side *side)
{
	return method->steady && method->kind == METHOD_SLICES &&
		   !json_object_get(side->settings, SPREADING_SETTING);
}

/* Sides that run the very same program share its layout, whatever it is. */
bool
cell_wants_relink(const Cell *cell, const Method *method)
{
	return method->relink && method->kind != METHOD_COUNTS &&
		   (cell->nsides == 1 ||
			!streq(cell->sides[0].build->prefix, cell->sides[1].build->prefix));
}

static bool
wants_relink(const CellRun *round)
{
	return cell_wants_relink(round->cell, round->method);
}

bool
cell_run_shares_servers(const CellRun *round)
{
	g_autofree char *key = cell_servers_key(round->cell);
	MethodKind kind = round->method->kind;

	return key && kind != METHOD_COUNTS &&
		   (kind != METHOD_WHOLE || round->cell->nsides == 1);
}

static char *
servers_key(const CellRun *round)
{
	g_autofree char *key = cell_servers_key(round->cell);

	return g_strdup_printf("%d %s", wants_relink(round), key);
}

void
workspace_keep_servers(const Workspace *workspace, CellRun *round,
					   bool has_worked)
{
	SharedServers *shared = workspace->shared;

	g_free(shared->key);
	shared->key = servers_key(round);
	shared->layout = round->layout;
	if (!shared->labels)
		shared->labels = json_object();
	if (has_worked)
		json_put_flag(shared->labels, round->cell->label, true);
	for (int side = 0; side < round->cell->nsides; side++)
	{
		shared->slots[side] = round->slots[side];
		shared->clusters[side] = g_steal_pointer(&round->clusters[side]);
	}
}

/* Until they are given back, the workspace has only the labels. */
static bool
take_shared_servers(SharedServers *shared, CellRun *round)
{
	g_autofree char *key = NULL;

	if (!cell_run_shares_servers(round) ||
		!streq(shared->key, key = servers_key(round)) ||
		json_flag_at(shared->labels, round->cell->label))
		return false;
	g_clear_pointer(&shared->key, g_free);
	round->layout = shared->layout;
	for (int side = 0; side < round->cell->nsides; side++)
	{
		round->slots[side] = shared->slots[side];
		round->clusters[side] = g_steal_pointer(&shared->clusters[side]);
	}
	return true;
}

static void *
run_task(void *arg)
{
	SetupTask *task = arg;
	const CellRun *round = task->round;
	const Cluster *cluster = round->clusters[task->side];
	const Cluster *replica = round->replicas[task->side];

	task->is_restored =
		dataset_restore(round->data[task->side], cluster, &task->error) &&
		(!replica || dataset_restore(round->replica_data[task->side], replica,
									 &task->error));
	if (task->is_restored && cluster->relinked)
		relink_build(cluster->build, task->layout, cluster->relinked,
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
		{
			g_propagate_error(success ? error : NULL,
							  g_steal_pointer(&tasks[i].error));
			success = false;
		}
	}
	return success;
}

/*
 * NULL unless two sides are relinked together.  A side that runs alone keeps
 * its own linker, since a faster one might fail on the other.
 */
static LinkPair *
link_pair_of(const Workspace *workspace, const CellRun *round)
{
	const Build *a = round->cell->sides[0].build;
	const Build *b = round->cell->sides[1].build;
	g_autofree char *key = NULL;
	LinkPair *pair;

	if (round->cell->nsides == 1 || !wants_relink(round) || !a->can_relink ||
		!b->can_relink)
		return NULL;
	key = g_strconcat(a->prefix, "\n", b->prefix, NULL);
	if ((pair = g_hash_table_lookup(workspace->link_pairs, key)))
		return pair;
	pair = g_new(LinkPair, 1);
	*pair = (LinkPair){relink_shared_objects(a, b), relink_choose_linker(a, b)};
	g_hash_table_insert(workspace->link_pairs, g_steal_pointer(&key), pair);
	return pair;
}

/* If the faster linker fails on either side, both go back to their own. */
static bool
restore_and_link(SetupTask *tasks, int count, LinkPair *pair, Layout *layout,
				 GError **error)
{
	g_autoptr(GError) problem = NULL;

	layout->shared = pair ? pair->shared : NULL;
	layout->linker = pair ? pair->linker : NULL;
	if (run_tasks(tasks, count, &problem))
		return true;
	if (!pair || !pair->linker || !tasks[0].is_restored ||
		!tasks[1].is_restored || error_is_interrupt(problem))
	{
		g_propagate_error(error, g_steal_pointer(&problem));
		return false;
	}
	layout->linker = pair->linker = NULL;
	return run_tasks(tasks, count, error);
}

/* A replica runs the same program as its primary. */
static Cluster *
new_cluster(const Workspace *workspace, const CellRun *round, int side,
			const char *role)
{
	const Side *wanted = &round->cell->sides[side];
	const char *scratch = workspace->scratch->dir;
	g_autoptr(json_t) settings = cell_run_settings(round->cell, wanted);
	g_autofree char *dir =
		g_strdup_printf("%s/%s%d", scratch, role, round->slots[side]);
	Cluster *cluster = cluster_new(dir, scratch, wanted->build, settings);

	if (cell_run_hastens_checkpoints(round->method, wanted))
		json_put_text(cluster->settings, SPREADING_SETTING, "0");
	cluster->aslr_seed = round->method->kind == METHOD_COUNTS
							 ? COUNTING_ASLR_SEED
							 : round->layout;
	cluster->timeout = method_setup_timeout(round->method);
	if (wants_relink(round) && wanted->build->can_relink)
		cluster->relinked =
			g_strdup_printf("%s/slot%d/pgsql", scratch, round->slots[side]);
	return cluster;
}

static GPtrArray *
modules_to_relink(const CellRun *round)
{
	const Cell *cell = round->cell;
	const GPtrArray *scripts = cell->workload->scripts;
	g_autoptr(json_t) work = json_array();
	g_autofree char *text = NULL;

	if (cell->nsides == 1 || !wants_relink(round))
		return strlist_new(NULL);
	for (int side = 0; side < cell->nsides; side++)
	{
		json_array_append(work, cell->sides[side].settings);
		json_array_append_new(work, json_string(round->data[side]->modules));
	}
	for (guint i = 0; i < scripts->len; i++)
		json_array_append_new(
			work, json_string(((const Script *) scripts->pdata[i])->text));
	text = json_dumps(work, 0);
	return relink_choose_modules(cell->sides[0].build, cell->sides[1].build,
								 text);
}

bool
workspace_set_up(const Workspace *workspace, CellRun *round, GError **error)
{
	const Cell *cell = round->cell;
	SetupTask tasks[MAX_SIDES] = {0};
	g_autoptr(GPtrArray) modules = NULL;
	Layout layout = {.seed = round->seed};
	bool movable = true;

	if (take_shared_servers(workspace->shared, round))
		return true;
	workspace_stop_servers(workspace);
	round->layout = round->seed;
	if (!round->data[0] &&
		!datasets_prepare_sides(workspace->datasets, cell,
								method_setup_timeout(round->method),
								&round->failed_side, error))
		return false;
	for (int side = 0; side < cell->nsides; side++)
	{
		if (!round->data[side] &&
			!(round->data[side] =
				  datasets_get(workspace->datasets, cell, &cell->sides[side],
							   method_setup_timeout(round->method), error)))
		{
			round->failed_side = side;
			return false;
		}
		if (cell->workload->standby != STANDBY_NONE)
			round->replica_data[side] = round->data[side];
		movable = movable && round->data[side]->bytes <= MOVABLE_BYTES;
	}

	layout.modules = modules = modules_to_relink(round);
	for (int i = 0; i < cell->nsides; i++)
	{
		int side = round->order[i];

		if (!movable && round->data[0] != round->data[cell->nsides - 1])
			round->slots[side] = side;
		round->clusters[side] = new_cluster(workspace, round, side, "slot");
		if (round->replica_data[side])
			round->replicas[side] =
				new_cluster(workspace, round, side, "replica");
		tasks[i] = (SetupTask){.round = round, .side = side, .layout = &layout};
	}

	/* The copies' write-back must not run on into the measurement. */
	return restore_and_link(tasks, cell->nsides, link_pair_of(workspace, round),
							&layout, error) &&
		   (round->method->kind == METHOD_COUNTS ||
			tree_flush(workspace->scratch->dir, error));
}
