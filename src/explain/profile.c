/*
 * profile.c
 *	  Where the CPU time of a stored cell went, by the profiles in its evidence.
 *
 * A change shows in every function from main() down to where it is, and in
 * all that is called from there.  The one to name is that which sets it apart
 * best: large, and a large part of the function's own total.  Its stacks are
 * then set aside, and the search goes on in the rest.
 */
#include "explain/profile.h"

#include <math.h>

#include "analysis/rounds.h"
#include "collect/calltree.h"
#include "common/json.h"
#include "store/records.h"
#include "workload/metric_table.h"

#define MOST_CHANGES 6

/* Of all the CPU time; less is not worth a reader's attention, or a test. */
#define NOTABLE_SHARE 0.01

/*
 * Of a function's own total.  When one side gets more work done, all of its
 * code runs a little faster, from warmer caches.
 */
#define NOTABLE_CHANGE 0.1

/* Each stack has a row of times, with a column for each round of A and of B. */
typedef struct Stacks
{
	size_t rounds;
	GHashTable *by_text; /* of Stack */
	size_t column;		 /* of the profile that is being added */
	double scale;
} Stacks;

typedef struct Stack
{
	guint depth;
	const char **functions;
	double times[];
} Stack;

typedef struct Suspect
{
	const char *name;
	bool callees;
	const Stack *latest; /* a recursive function counts once in a stack */
	double times[];
} Suspect;

static json_t *
profile_of(const json_t *sample)
{
	return json_object_get(sample_get(sample, details), "profile");
}

static json_t *
tree_of(const json_t *sample)
{
	return json_object_get(profile_of(sample), "tree");
}

/* From a sample's weights to times.  Cycles get the time that was charged. */
static double
scale_of(const json_t *sample)
{
	const json_t *metrics = sample_get(sample, metrics);
	const char *event = json_text_at(profile_of(sample), "event");
	bool has_kernel =
		json_is_true(json_object_get(profile_of(sample), "kernel"));
	double seconds =
		!event || strstr(event, "-clock")
			? 1e-6
			: json_number_at(metrics,
							 has_kernel ? "cpu_seconds" : "user_seconds") /
				  calltree_weight(tree_of(sample));

	return seconds / metrics_get(metrics, transactions);
}

static size_t
count_rounds(const json_t *cell)
{
	return json_array_size(cell_get(cell, evidence)) /
		   MAX(json_array_size(cell_get(cell, sides)), 1);
}

bool
profile_exists(const json_t *cell)
{
	json_t *sample;
	size_t i;

	json_array_foreach(cell_get(cell, evidence), i, sample)
	{
		if (!tree_of(sample))
			return false;
	}
	return count_rounds(cell) > 0;
}

json_t *
profile_tree(const json_t *cell, int side)
{
	json_t *tree = json_object();
	json_t *sample;
	size_t i;

	json_array_foreach(cell_get(cell, evidence), i, sample)
	{
		if (sample_get(sample, side) == side)
			calltree_add(tree, tree_of(sample),
						 scale_of(sample) / (double) count_rounds(cell));
	}
	return tree;
}

double
profile_grain(const json_t *cell, int side)
{
	double samples = 0;
	double time = 0;
	json_t *sample;
	size_t i;

	json_array_foreach(cell_get(cell, evidence), i, sample)
	{
		if (sample_get(sample, side) != side)
			continue;
		samples += json_number_at(profile_of(sample), "samples");
		time += calltree_weight(tree_of(sample)) * scale_of(sample);
	}
	return time / (double) count_rounds(cell) / samples;
}

static double
weight_within(json_t *tree, const char *function)
{
	double weight = 0;
	const char *name;
	json_t *node;

	json_object_foreach(tree, name, node)
		weight += streq(name, function) ? calltree_weight(node)
										: weight_within(node, function);
	return weight;
}

double
profile_within(const json_t *sample, const char *function)
{
	return tree_of(sample)
			   ? weight_within(tree_of(sample), function) * scale_of(sample)
			   : NAN;
}

static void
add_to_leaf(const GPtrArray *functions, double weight, void *totals)
{
	json_add_number(totals, functions->pdata[functions->len - 1], weight);
}

json_t *
profile_hottest(const json_t *cell, size_t limit)
{
	g_autoptr(json_t) tree = profile_tree(cell, 0);
	g_autoptr(json_t) totals = json_object();
	g_autoptr(json_t) largest = NULL;
	json_t *functions = json_array();
	double all = calltree_weight(tree);
	const char *name;
	json_t *total;

	calltree_walk(tree, add_to_leaf, totals);
	largest = json_largest_fields(totals, limit);
	json_object_foreach(largest, name, total)
		json_array_append_new(
			functions,
			json_pack("{s:s, s:O, s:o}", "name", name, "seconds", total,
					  "share",
					  json_from_number(json_number_value(total) / all)));
	return functions;
}

static void
stack_free(void *stack)
{
	g_free(((Stack *) stack)->functions);
	g_free(stack);
}

static void
add_stack(const GPtrArray *functions, double weight, void *arg)
{
	Stacks *stacks = arg;
	g_autoptr(GString) text = g_string_new(NULL);
	Stack *stack;

	for (guint i = 0; i < functions->len; i++)
		g_string_append_c(g_string_append(text, functions->pdata[i]), '\n');
	if (!(stack = g_hash_table_lookup(stacks->by_text, text->str)))
	{
		stack = g_malloc0(sizeof(Stack) + 2 * stacks->rounds * sizeof(double));
		stack->depth = functions->len;
		stack->functions =
			g_memdup2(functions->pdata, functions->len * sizeof(char *));
		g_hash_table_insert(stacks->by_text, g_strdup(text->str), stack);
	}
	stack->times[stacks->column] += weight * stacks->scale;
}

static void
charge(GHashTable *suspects, const char *name, bool callees, const Stack *stack,
	   size_t rounds)
{
	Suspect *suspect = g_hash_table_lookup(suspects, name);

	if (!suspect)
	{
		suspect = g_malloc0(sizeof(Suspect) + 2 * rounds * sizeof(double));
		suspect->name = name;
		suspect->callees = callees;
		g_hash_table_insert(suspects, (char *) name, suspect);
	}
	for (size_t i = 0; suspect->latest != stack && i < 2 * rounds; i++)
		suspect->times[i] += stack->times[i];
	suspect->latest = stack;
}

/* Adds the functions that take "least" or more on either side. */
static void
find_suspects(const Stacks *stacks, bool callees, double least,
			  GPtrArray *found)
{
	g_autoptr(GHashTable) suspects =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	size_t rounds = stacks->rounds;
	GHashTableIter iter;
	Suspect *suspect;
	Stack *stack;

	g_hash_table_iter_init(&iter, stacks->by_text);
	while (g_hash_table_iter_next(&iter, NULL, (void **) &stack))
		for (guint i = callees ? 0 : stack->depth - 1; i < stack->depth; i++)
			charge(suspects, stack->functions[i], callees, stack, rounds);

	g_hash_table_iter_init(&iter, suspects);
	while (g_hash_table_iter_next(&iter, NULL, (void **) &suspect))
		if (fmax(stats_mean(suspect->times, rounds),
				 stats_mean(suspect->times + rounds, rounds)) >= least)
		{
			g_hash_table_iter_steal(&iter);
			g_ptr_array_add(found, suspect);
		}
}

/* NULL if no function's change is both sure and "least" or more */
static json_t *
clearest_change(const Stacks *stacks, double least, double alpha)
{
	g_autoptr(GPtrArray) suspects = g_ptr_array_new_with_free_func(g_free);
	json_t *clearest = NULL;
	double best = 0;

	find_suspects(stacks, false, least, suspects);
	find_suspects(stacks, true, least, suspects);
	for (guint i = 0; i < suspects->len; i++)
	{
		const Suspect *suspect = suspects->pdata[i];
		g_autoptr(json_t) change =
			rounds_difference(suspect->times, suspect->times + stacks->rounds,
							  stacks->rounds, alpha / suspects->len);
		double size = fabs(json_number_at(change, "difference"));

		/* What a function calls must add something, or it is left out. */
		double clarity =
			size * size /
			(json_number_at(change, "a") + json_number_at(change, "b")) *
			(suspect->callees ? 1 - NOTABLE_CHANGE : 1);

		if (size < least || !(clarity > best) ||
			!rounds_differ(change, NOTABLE_CHANGE))
			continue;
		best = clarity;
		json_put_text(change, "name", suspect->name);
		json_object_set_new(change, "callees", json_boolean(suspect->callees));
		json_decref(clearest);
		clearest = g_steal_pointer(&change);
	}
	return clearest;
}

static gboolean
is_accounted_for(void *text, void *value, void *change)
{
	const Stack *stack = value;
	bool callees = json_is_true(json_object_get(change, "callees"));

	for (guint i = callees ? 0 : stack->depth - 1; i < stack->depth; i++)
		if (streq(stack->functions[i], json_text_at(change, "name")))
			return TRUE;
	return FALSE;
}

json_t *
profile_changes(const json_t *cell, double alpha)
{
	g_autoptr(GHashTable) by_text =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, stack_free);
	Stacks stacks = {.rounds = count_rounds(cell), .by_text = by_text};
	json_t *changes = json_array();
	double totals[2] = {0};
	json_t *change;

	for (size_t i = 0; i < 2 * stacks.rounds; i++)
	{
		const json_t *sample = json_array_get(cell_get(cell, evidence), i);

		stacks.column = i % 2 * stacks.rounds + i / 2;
		stacks.scale = scale_of(sample);
		totals[i % 2] += calltree_weight(tree_of(sample)) * stacks.scale /
						 (double) stacks.rounds;
		calltree_walk(tree_of(sample), add_stack, &stacks);
	}
	while (json_array_size(changes) < MOST_CHANGES &&
		   (change = clearest_change(
				&stacks, NOTABLE_SHARE * fmax(totals[0], totals[1]), alpha)))
	{
		json_array_append_new(changes, change);
		g_hash_table_foreach_remove(by_text, is_accounted_for, change);
	}
	return changes;
}
