/*
 * count_round.c
 *	  One round of a cell whose instructions are counted.
 *
 * A count does not depend on what else the machine is doing.  So the sides are
 * counted at the same time, or are taken from the cache.
 *
 * Every count starts from initdb.  ANALYZE takes a random sample, which changes
 * the cost of planning and sometimes the plan.  If the repeats shared their
 * data, they would agree on that accident, and it would pass for a change.
 */
#include "measure/count_round.h"

#include "collect/callgrind.h"
#include "common/console.h"
#include "common/subprocess.h"
#include "measure/count.h"
#include "measure/count_cache.h"
#include "measure/count_diff.h"
#include "workload/metric_table.h"

/*
 * These stop the background work that runs on timers.  The workload's and the
 * user's settings take precedence.
 */
static const char *const quiet_settings[][2] = {
	{"autovacuum", "off"},		  {"bgwriter_lru_maxpages", "0"},
	{"checkpoint_timeout", "1d"}, {"fsync", "off"},
	{"io_method", "sync"},		  {"max_logical_replication_workers", "0"},
	{"max_wal_size", "1TB"},	  {"wal_writer_delay", "10s"}};

/* One side, and its count once there is one */
typedef struct CountedSide
{
	const Workspace *workspace;
	int number;
	Cell cell; /* with this side alone, and with settings of its own */
	Method method;
	json_t *count;
	bool was_cached;
} CountedSide;

typedef struct CountedSides
{
	int count;
	CountedSide each[MAX_SIDES];
} CountedSides;

static void
counted_sides_clear(CountedSides *sides)
{
	for (int i = 0; i < sides->count; i++)
	{
		json_decref(sides->each[i].cell.sides[0].base_settings);
		json_decref(sides->each[i].cell.sides[0].settings);
		json_decref(sides->each[i].count);
	}
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CountedSides, counted_sides_clear)

static void
add_quiet_settings(const Cell *cell, Side *side)
{
	g_autofree char *known =
		build_ask(side->build, "postgres", ARGV("--describe-config"));
	g_autoptr(json_t) quiet = json_object();

	for (size_t i = 0; known && i < G_N_ELEMENTS(quiet_settings); i++)
	{
		g_autofree char *start =
			g_strconcat("\n", quiet_settings[i][0], "\t", NULL);

		if (strstr(known, start))
			json_put_text(quiet, quiet_settings[i][0], quiet_settings[i][1]);
	}
	side->base_settings = json_copy(side->base_settings);
	side->settings = json_copy(side->settings);
	json_object_update_missing(side->base_settings, quiet);
	json_object_update_missing(side->settings, quiet);

	/*
	 * After an asynchronous commit, hint bits wait for the WAL writer's timer.
	 * The setting is kept only if it is what the sides are compared on.
	 */
	if (streq(json_text_at(cell->sides[0].settings, "synchronous_commit"),
			  "off") &&
		streq(json_text_at(cell->sides[cell->nsides - 1].settings,
						   "synchronous_commit"),
			  "off"))
		json_put_text(side->settings, "synchronous_commit", "on");
}

/* This runs in a subprocess, with a part of the scratch space to itself. */
static json_t *
count_in_subprocess(void *arg, GError **error)
{
	const CountedSide *side = arg;
	g_autofree char *dir =
		g_strdup_printf("%s/side%d-%d", side->workspace->scratch->dir,
						side->number, side->method.repeat);
	Scratch scratch = {dir, -1};
	g_autoptr(Datasets) datasets = datasets_new(&scratch);
	json_t *count;

	/* The first repeat has said all that there is to say about the set-up. */
	if (side->method.repeat > 1)
		console_mute();
	if (!dir_make(dir, error))
		return NULL;
	count = count_side(&(Workspace){-1, &scratch, datasets}, &side->cell,
					   &side->method, error);
	if (!count)
		home_check_space(error);
	tree_remove(dir, NULL);
	return count;
}

/*
 * If one side was in the cache, a CPU is free for the other side's second
 * repeat.  The next round will find that in the cache.
 */
static bool
plan_second_repeat(const CountedSide *side, const CountedSide *other,
				   CountedSide *second)
{
	if (!other->was_cached || side->method.repeat != 1 ||
		side->method.counted_once || g_get_num_processors() < 2)
		return false;
	*second = *side;
	second->method.repeat = 2;
	second->method.transactions = (int) count_get(other->count, transactions);
	return true;
}

/* Counts these at the same time, and puts the counts in the cache. */
static bool
count_together(CountedSide *const *wanted, int nwanted, int *failed_side,
			   GError **error)
{
	g_autoptr(GPtrArray) keys = strlist_new(NULL);
	Subprocess subprocesses[MAX_SIDES] = {0};
	bool success;

	for (int i = 0; i < nwanted; i++)
	{
		g_ptr_array_add(keys,
						count_cache_key(&wanted[i]->cell, &wanted[i]->method));
		subprocesses[i] =
			(Subprocess){.function = count_in_subprocess, .arg = wanted[i]};
	}
	success = subprocess_run_all(subprocesses, nwanted, error);
	for (int i = 0; i < nwanted; i++)
	{
		g_autoptr(GError) problem = subprocesses[i].error;

		if (subprocesses[i].answer)
		{
			wanted[i]->count = subprocesses[i].answer;
			success = success &&
					  count_cache_put(keys->pdata[i], wanted[i]->count, error);
		}
		else if (problem && success)
		{
			*failed_side = wanted[i]->number;
			g_propagate_error(error, g_steal_pointer(&problem));
			success = false;
		}
	}
	return success;
}

/* Gives a count to each side that has none. */
static bool
fill_counts(CountedSides *sides, int *failed_side, GError **error)
{
	CountedSide *wanted[MAX_SIDES];
	int nwanted = 0;
	CountedSide second = {0};
	bool success;

	for (int i = 0; i < sides->count; i++)
	{
		CountedSide *side = &sides->each[i];
		g_autofree char *key = NULL;

		if (side->count)
			continue;
		key = count_cache_key(&side->cell, &side->method);
		side->count = count_cache_get(key);
		if (!(side->was_cached = side->count != NULL))
			wanted[nwanted++] = side;
	}
	if (nwanted == 1 &&
		plan_second_repeat(wanted[0], &sides->each[1 - wanted[0]->number],
						   &second))
		wanted[nwanted++] = &second;
	success = count_together(wanted, nwanted, failed_side, error);
	json_decref(second.count);
	return success;
}

/*
 * The sides must run the same transactions.  If they chose differently, this
 * drops the longer count.  Returns the number that is left.
 */
static int
agree_on_transactions(CountedSides *sides)
{
	double fewest = G_MAXINT;

	for (int i = 0; i < sides->count; i++)
		fewest = MIN(fewest, count_get(sides->each[i].count, transactions));
	for (int i = 0; i < sides->count; i++)
	{
		sides->each[i].method.transactions = (int) fewest;
		if (count_get(sides->each[i].count, transactions) != fewest)
			g_clear_pointer(&sides->each[i].count, json_decref);
	}
	return (int) fewest;
}

static json_t *
sample_of(const CountedSide *side)
{
	const json_t *profile = count_get(side->count, profile);
	double transactions = count_get(side->count, transactions);
	json_t *metrics = json_object();
	json_t *details = json_pack("{s:b}", "cached", side->was_cached);

	json_object_update(metrics, count_get(side->count, metrics));
	metrics_put(metrics, transactions, transactions);
	metrics_put(metrics, instructions,
				profile_get(profile, instructions) / transactions);
	metrics_put(metrics, system_calls_per_transaction,
				profile_get(profile, system_calls) / transactions);
	json_copy_fields(details, side->count, ARGV("digests", "server"));
	json_copy_fields(details, profile, ARGV("functions", "processes"));
	return json_pack("{s:i, s:o, s:o}", "side", side->number, "metrics",
					 metrics, "details", details);
}

json_t *
count_round_run(const Workspace *workspace, const Cell *cell, Method *method,
				int *failed_side, GError **error)
{
	g_auto(CountedSides) sides = {.count = cell->nsides};
	json_t *samples;

	for (int i = 0; i < cell->nsides; i++)
	{
		sides.each[i] = (CountedSide){.workspace = workspace,
									  .number = i,
									  .cell = cell_side_alone(cell, i),
									  .method = *method};
		add_quiet_settings(cell, &sides.each[i].cell.sides[0]);
	}
	if (!fill_counts(&sides, failed_side, error))
		return NULL;
	method->transactions = agree_on_transactions(&sides);
	if (!fill_counts(&sides, failed_side, error))
		return NULL;

	samples = json_array();
	for (int i = 0; i < cell->nsides; i++)
		json_array_append_new(samples, sample_of(&sides.each[i]));
	if (method->repeat == 1 && method->counter == COUNTER_CALLGRIND)
		json_object_update_new(
			json_object_get(json_array_get(samples, 1), "details"),
			count_diff(cell, count_get(sides.each[0].count, profile),
					   count_get(sides.each[1].count, profile)));
	return samples;
}
