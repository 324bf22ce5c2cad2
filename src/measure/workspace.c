/*
 * workspace.c
 *	  Making a cell's clusters ready for a round.
 *
 * An interval holds only if nothing favours one side in every round.  So
 * whatever must differ between the sides is drawn afresh each time.  What can
 * be alike, such as the addresses of code and data, is drawn once for both:
 * it then adds no noise, and yet no single accident decides the result.
 */
#include "measure/workspace.h"

#include "build/relink.h"

/* Not in the home: other homes and other users share the same CPUs. */
#define TURN_FILE "/tmp/pgdyno-measuring.lock"

/* Larger data stays in one directory, to be spared a copy of all of it. */
#define MOVABLE_BYTES (512.0 * 1024 * 1024)

#define DEFAULT_MAX_CONNECTIONS 100
#define SPARE_CONNECTIONS 10

/* One side's share of the set-up, done in a thread of its own */
typedef struct Chore
{
	const Dataset *dataset;
	Cluster *cluster;
	guint32 seed;
	GThread *thread;
	GError *error;
} Chore;

Rig *
rig_new(GError **error)
{
	g_autoptr(Rig) rig = g_new0(Rig, 1);
	const char *chosen = g_getenv("PGDYNO_LOCK");

	rig->turn =
		lock_take(chosen && *chosen ? chosen : TURN_FILE,
				  "another pgdyno on this machine to finish measuring", error);
	if (rig->turn < 0 || !(rig->scratch = scratch_new(error)))
		return NULL;
	rig->datasets = datasets_new(rig->scratch);
	return g_steal_pointer(&rig);
}

void
rig_free(Rig *rig)
{
	g_clear_pointer(&rig->datasets, datasets_free);
	g_clear_pointer(&rig->scratch, scratch_free);
	if (rig->turn >= 0)
		close(rig->turn);
	g_free(rig);
}

Round
round_draw(const Cell *cell, const Method *method)
{
	Round round = {
		.cell = cell, .method = method, .seed = g_random_int(), .culprit = -1};
	Prng prng = prng_seeded(g_random_int());

	prng_order(&prng, round.order, cell->nsides);
	prng_order(&prng, round.slots, cell->nsides);
	return round;
}

void
round_clear(Round *round)
{
	for (int side = 0; side < MAX_SIDES; side++)
		g_clear_pointer(&round->clusters[side], cluster_free);
	g_clear_error(&round->unprofiled);
}

/* The side's settings, over those that measuring needs */
static json_t *
server_settings(const Round *round, const Side *side)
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
wants_relink(const Round *round)
{
	const Cell *cell = round->cell;

	return round->method->relink &&
		   (cell->nsides == 1 ||
			!streq(cell->sides[0].build->prefix, cell->sides[1].build->prefix));
}

static void *
do_chore(void *arg)
{
	Chore *chore = arg;
	const Cluster *cluster = chore->cluster;

	if (dataset_restore(chore->dataset, cluster, &chore->error) &&
		cluster->program)
		layout_link(cluster->build, chore->seed, cluster->program,
					&chore->error);
	return NULL;
}

static bool
do_chores(Chore *chores, int count, GError **error)
{
	bool success = true;

	for (int i = 0; i < count; i++)
		chores[i].thread = g_thread_new("pgdyno set-up", do_chore, &chores[i]);
	for (int i = 0; i < count; i++)
	{
		g_thread_join(chores[i].thread);
		if (chores[i].error)
			g_propagate_error(success ? error : NULL, chores[i].error);
		success = success && !chores[i].error;
	}
	return success;
}

bool
rig_set_up(const Rig *rig, Round *round, GError **error)
{
	const Cell *cell = round->cell;
	const Dataset *datasets[MAX_SIDES];
	Chore chores[MAX_SIDES] = {0};
	bool movable = true;

	for (int side = 0; side < cell->nsides; side++)
	{
		if (!(datasets[side] =
				  datasets_get(rig->datasets, cell, &cell->sides[side],
							   method_patience(round->method), error)))
		{
			round->culprit = side;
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
		dir =
			g_strdup_printf("%s/slot%d", rig->scratch->dir, round->slots[side]);
		cluster = round->clusters[side] =
			cluster_new(dir, rig->scratch->dir, build, settings);
		cluster->placement = round->seed;
		cluster->patience = method_patience(round->method);
		if (wants_relink(round) && build->has_layouts)
			cluster->program = path_join(dir, "linked/postgres");
		chores[i] = (Chore){
			.dataset = datasets[side], .cluster = cluster, .seed = round->seed};
	}

	/* The copies' write-back must not run on into the measurement. */
	return do_chores(chores, cell->nsides, error) &&
		   tree_flush(rig->scratch->dir, error);
}
