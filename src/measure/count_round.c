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

#include "common/console.h"
#include "common/subprocess.h"
#include "measure/count.h"
#include "measure/count_cache.h"
#include "measure/counted_sides.h"

static char *
dir_of_repeat(const CountedSide *side, int repeat)
{
	return g_strdup_printf("%s/side%d-%d", side->workspace->scratch->dir,
						   side->number, repeat);
}

/*
 * This runs in a subprocess, with a part of the scratch space to itself.  One
 * of several queries leaves its data there, for the same repeat of the others.
 */
static json_t *
count_in_subprocess(void *arg, GError **error)
{
	const CountedSide *side = arg;
	g_autofree char *dir = dir_of_repeat(side, side->method.repeat);
	g_autofree char *finished = dir_of_repeat(side, side->method.repeat - 2);
	Scratch scratch = {dir, -1};
	g_autoptr(Datasets) datasets = datasets_new(&scratch);
	json_t *count;

	/* The first repeat has said all that there is to say about the set-up. */
	if (side->method.repeat > 1)
		console_mute();
	if (!dir_make(dir, error))
		return NULL;
	count = count_side(
		&(Workspace){.lock = -1, .scratch = &scratch, .datasets = datasets},
		&side->cell, &side->method, error);
	if (!count)
		home_check_space(error);
	tree_remove(side->cell.workload->shares_servers ? finished : dir, NULL);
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

json_t *
count_round_run(const Workspace *workspace, const Cell *cell, Method *method,
				int *failed_side, GError **error)
{
	g_auto(CountedSides) sides = counted_sides_of(workspace, cell, method);

	if (!fill_counts(&sides, failed_side, error))
		return NULL;
	method->transactions = counted_sides_agree(&sides);
	return fill_counts(&sides, failed_side, error)
			   ? counted_sides_samples(&sides, cell)
			   : NULL;
}
