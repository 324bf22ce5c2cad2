/*
 * counts.c
 *	  What the instruction counts of a stored cell show.
 */
#include "analysis/counts.h"

#include <math.h>

#include "analysis/rounds.h"
#include "common/text.h"
#include "stats/paired_rule.h"
#include "store/records.h"
#include "workload/metric_table.h"

#define MOST_FUNCTIONS 50
#define MOST_VARYING_FUNCTIONS 3

/* Instructions per transaction; a smaller difference would round to 0. */
#define LEAST_DIFFERENCE 0.5

/* A function's count per transaction, over the repeats of one side */
typedef struct Range
{
	double mean;
	double lowest;
	double highest;
} Range;

static const json_t *
details_of(const json_t *cell, size_t sample)
{
	return sample_get(json_array_get(cell_get(cell, samples), sample), details);
}

static double
transactions_of(const json_t *cell)
{
	return rounds_mean(cell, 0, METRIC(transactions));
}

static Range
range_of(const json_t *cell, int side, const char *function)
{
	size_t repeats = json_array_size(cell_get(cell, samples)) / 2;
	Range range = {0, INFINITY, -INFINITY};

	for (size_t i = 0; i < repeats; i++)
	{
		double count = json_number_value(json_object_get(
			json_object_get(details_of(cell, 2 * i + side), "functions"),
			function));

		range.mean += count / (double) repeats;
		range.lowest = fmin(range.lowest, count);
		range.highest = fmax(range.highest, count);
	}
	return range;
}

/* Its keys are all the functions that ran. */
static json_t *
function_names(const json_t *cell)
{
	json_t *names = json_object();

	for (size_t i = 0; i < json_array_size(cell_get(cell, samples)); i++)
		json_object_update(names,
						   json_object_get(details_of(cell, i), "functions"));
	return names;
}

static json_t *
per_transaction(const json_t *objects, const char *const *keys,
				double transactions)
{
	json_t *scaled = objects ? json_deep_copy(objects) : json_array();
	json_t *object;
	size_t i;

	json_array_foreach(scaled, i, object)
	{
		json_object_del(object, "size");
		for (const char *const *key = keys; *key; key++)
			json_put_number(object, *key,
							json_number_at(object, *key) / transactions);
	}
	return scaled;
}

static double
moved_into(const json_t *moves, const char *function)
{
	double moved = 0;
	json_t *move;
	size_t i;

	json_array_foreach(moves, i, move)
		moved += json_number_at(move, "instructions") *
				 (streq(json_text_at(move, "to"), function) -
				  streq(json_text_at(move, "from"), function));
	return moved;
}

/* A function differs only if every repeat of B is on one side of all of A's. */
static json_t *
rank_functions(const json_t *cell, json_t *names, const json_t *moves)
{
	const json_t *lines = json_object_get(details_of(cell, 1), "lines");
	double transactions = transactions_of(cell);
	g_autoptr(json_t) differing = json_array();
	json_t *ranked;
	const char *name;
	json_t *value;
	size_t i;

	json_object_foreach(names, name, value)
	{
		Range a = range_of(cell, 0, name);
		Range b = range_of(cell, 1, name);
		double difference = (b.mean - a.mean) / transactions;
		double moved = moved_into(moves, name);

		if ((b.lowest > a.highest || b.highest < a.lowest) &&
			fabs(difference - moved) >= LEAST_DIFFERENCE)
			json_array_append_new(
				differing,
				json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "name", name,
						  "a", json_from_number(a.mean / transactions), "b",
						  json_from_number(b.mean / transactions), "difference",
						  json_from_number(difference), "moved",
						  json_from_number(moved), "size",
						  json_from_number(fabs(difference - moved)), "lines",
						  per_transaction(json_object_get(lines, name),
										  ARGV("a", "b"), transactions)));
	}
	ranked = json_largest(differing, "size", MOST_FUNCTIONS);
	json_array_foreach(ranked, i, value)
		json_object_del(value, "size");
	return ranked;
}

static json_t *
most_varying_functions(const json_t *cell, json_t *names, int side)
{
	g_autoptr(json_t) spreads = json_object();
	g_autoptr(json_t) largest = NULL;
	json_t *varying = json_array();
	const char *name;
	json_t *value;

	json_object_foreach(names, name, value)
	{
		Range range = range_of(cell, side, name);

		if (range.highest > range.lowest)
			json_put_number(spreads, name, range.highest - range.lowest);
	}
	largest = json_largest_fields(spreads, MOST_VARYING_FUNCTIONS);
	json_object_foreach(largest, name, value)
		json_array_append_new(varying, json_string(name));
	return varying;
}

static void
add_side(json_t *counts, const json_t *cell, json_t *names, int side)
{
	g_autoptr(GArray) values = rounds_of(cell, side, METRIC(instructions));
	json_t *repeats = json_array();
	double lowest = INFINITY;
	double highest = -INFINITY;

	for (guint i = 0; i < values->len; i++)
	{
		double count = rounds_values(values)[i];

		json_array_append_new(repeats, json_from_number(count));
		lowest = fmin(lowest, count);
		highest = fmax(highest, count);
	}
	json_array_append_new(counts_get(counts, repeats), repeats);
	json_array_append_new(
		counts_get(counts, cached),
		json_boolean(json_flag_at(details_of(cell, side), "cached")));
	if (highest > lowest * (1 + COUNT_MARGIN / 100))
		json_array_append_new(
			counts_get(counts, unsteady),
			json_pack("{s:s, s:o, s:o, s:o}", "side", side == 0 ? "A" : "B",
					  "lowest", json_from_number(lowest), "highest",
					  json_from_number(highest), "functions",
					  most_varying_functions(cell, names, side)));
}

json_t *
counts_summarise(const json_t *cell)
{
	g_autoptr(json_t) names = NULL;
	json_t *counts;

	if (!cell_get(cell, counter) || !(transactions_of(cell) > 0))
		return NULL;
	names = function_names(cell);
	counts = json_object();
	counts_put(counts, counter, cell_get(cell, counter));
	counts_put(counts, transactions, transactions_of(cell));
	counts_put(counts, a, rounds_mean(cell, 0, METRIC(instructions)));
	counts_put(counts, b, rounds_mean(cell, 1, METRIC(instructions)));
	counts_put(counts, repeats, json_array());
	counts_put(counts, cached, json_array());
	counts_put(counts, unsteady, json_array());
	for (int side = 0; side < 2; side++)
		add_side(counts, cell, names, side);
	counts_put(counts, moves,
			   per_transaction(json_object_get(details_of(cell, 1), "moves"),
							   ARGV("instructions"), transactions_of(cell)));
	counts_put(counts, functions,
			   rank_functions(cell, names, counts_get(counts, moves)));
	return counts;
}

char *
counts_describe_unsteady(const json_t *counts)
{
	GString *text = g_string_new(NULL);
	json_t *side;
	json_t *name;
	size_t i;
	size_t j;

	json_array_foreach(counts_get(counts, unsteady), i, side)
	{
		g_autofree char *lowest = text_number(json_number_at(side, "lowest"));
		g_autofree char *highest = text_number(json_number_at(side, "highest"));

		g_string_append_printf(
			text, "%s%s's counts range from %s to %s per transaction",
			i > 0 ? " " : "", json_text_at(side, "side"), lowest, highest);
		json_array_foreach(json_object_get(side, "functions"), j, name)
			g_string_append_printf(text, "%s%s",
								   j == 0 ? ", and vary most in " : ", ",
								   json_string_value(name));
		g_string_append_c(text, '.');
	}
	return g_string_free(text, FALSE);
}
