/*
 * count_diff.c
 *	  Where two profiles of counts differ: moved costs and source lines.
 *
 * This is done while measuring, because it needs the builds' sources.  Only
 * the outcome is stored: the counts of all lines would be far too large.
 */
#include "measure/count_diff.h"

#include <math.h>

#include "build/source_file.h"
#include "collect/callgrind.h"

/* As a share of all instructions, a smaller difference is not looked into. */
#define LEAST_SHARE 0.00005

/* A renamed function may have been edited a little too. */
#define RENAME_TOLERANCE 0.1

#define MOST_FUNCTIONS 12
#define MOST_LINES 5

typedef struct Diff
{
	const Cell *cell;
	const json_t *profiles[MAX_SIDES];
	double least;
	json_t *unexplained; /* by function: B's count less A's, less any moves */
	json_t *moves;
	json_t *sources[MAX_SIDES]; /* by path: an array of lines, or null */
} Diff;

static double
number_or_zero(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static double
cost_of(const Diff *diff, int side, const char *function)
{
	return number_or_zero(profile_get(diff->profiles[side], functions),
						  function);
}

static json_t *
callers_of(const Diff *diff, int side, const char *function)
{
	return json_object_get(profile_get(diff->profiles[side], callers),
						   function);
}

static double
calls_of(const Diff *diff, int side, const char *function)
{
	const char *caller;
	json_t *calls;
	double total = 0;

	json_object_foreach(callers_of(diff, side, function), caller, calls)
		total += json_number_value(calls);
	return total;
}

/* No more can have moved than one function lost and the other gained. */
static void
add_move(Diff *diff, const char *from, const char *to, double at_most)
{
	double moved = fmin(at_most, fmin(-number_or_zero(diff->unexplained, from),
									  number_or_zero(diff->unexplained, to)));

	if (moved <= diff->least)
		return;
	json_add_number(diff->unexplained, from, moved);
	json_add_number(diff->unexplained, to, -moved);
	json_array_append_new(diff->moves,
						  json_pack("{s:s, s:s, s:o}", "from", from, "to", to,
									"instructions", json_from_number(moved)));
}

/* A function that only A ran, and one that only B ran with the same callers */
static void
find_renames(Diff *diff)
{
	const char *old_name;
	const char *new_name;
	json_t *old_cost;
	json_t *new_cost;

	json_object_foreach(profile_get(diff->profiles[0], functions), old_name,
						old_cost)
	{
		double cost = json_number_value(old_cost);

		if (cost_of(diff, 1, old_name) > 0)
			continue;
		json_object_foreach(profile_get(diff->profiles[1], functions), new_name,
							new_cost)
		{
			if (cost_of(diff, 0, new_name) == 0 &&
				fabs(json_number_value(new_cost) / cost - 1) <
					RENAME_TOLERANCE &&
				json_equal(callers_of(diff, 0, old_name),
						   callers_of(diff, 1, new_name)))
				add_move(diff, old_name, new_name, cost);
		}
	}
}

/*
 * A call that only "side" makes may have been inlined on the other side.  It
 * was not if the other side makes it from somewhere else instead.
 */
static void
find_inlining(Diff *diff, int side)
{
	const char *callee;
	const char *caller;
	json_t *callers;
	json_t *calls;

	json_object_foreach(profile_get(diff->profiles[side], callers), callee,
						callers)
	{
		double all_calls = calls_of(diff, side, callee);
		double lost_calls = all_calls - calls_of(diff, 1 - side, callee);

		json_object_foreach(callers, caller, calls)
		{
			double inlined = fmin(json_number_value(calls), lost_calls);

			if (inlined > 0 && cost_of(diff, 1 - side, caller) > 0 &&
				!json_object_get(callers_of(diff, 1 - side, callee), caller))
				add_move(diff, side == 0 ? callee : caller,
						 side == 0 ? caller : callee,
						 cost_of(diff, side, callee) * inlined / all_calls);
		}
	}
}

/* NULL if the side's source cannot be had */
static const json_t *
source_of(const Diff *diff, int side, const char *path)
{
	if (!json_object_get(diff->sources[side], path))
	{
		g_autofree char *raw =
			source_file_read(diff->cell->sides[side].build, path);
		g_autofree char *text = raw ? g_utf8_make_valid(raw, -1) : NULL;
		g_auto(GStrv) lines = text ? g_strsplit(text, "\n", -1) : NULL;

		for (char **line = lines; line && *line; line++)
			g_strstrip(*line);
		json_object_set_new(diff->sources[side], path,
							lines
								? json_from_strings((const char *const *) lines)
								: json_null());
	}
	return json_is_null(json_object_get(diff->sources[side], path))
			   ? NULL
			   : json_object_get(diff->sources[side], path);
}

/*
 * An edit shifts the line numbers in its file.  So in a file that differs
 * between the sides, a function's lines are matched by their text.  Lines with
 * the same text are added up, under the number of the costliest.
 */
static void
add_file_lines(const Diff *diff, int side, const char *path, json_t *counts,
			   json_t *lines)
{
	g_autofree char *file = source_file_name(path);
	const json_t *own = source_of(diff, side, path);
	const json_t *other = source_of(diff, 1 - side, path);
	bool is_edited = !json_equal(own, other);
	const char *digits;
	json_t *count;

	/* With one side's source alone, every line would seem to differ. */
	if (!own || (!other && !source_of(diff, 1 - side, "/src/include/c.h")))
		return;
	json_object_foreach(counts, digits, count)
	{
		size_t number = g_ascii_strtoull(digits, NULL, 10);
		const char *text = json_string_value(json_array_get(own, number - 1));
		g_autofree char *key =
			g_strconcat(file, ":", is_edited ? text : digits, NULL);
		json_t *line = json_object_get(lines, key);

		if (!text)
			continue;
		if (!line)
			json_object_set_new(lines, key,
								line = json_pack("{s:s, s:s, s:i, s:i, s:b}",
												 "file", file, "text", text,
												 "a", 0, "b", 0, "only_a", 1));
		if (side == 1 && json_flag_at(line, "only_a"))
		{
			json_put_flag(line, "only_a", false);
			json_object_del(line, "costliest");
		}
		if (json_number_value(count) > number_or_zero(line, "costliest"))
		{
			json_put_number(line, "line", (double) number);
			json_object_set(line, "costliest", count);
		}
		json_add_number(line, side == 0 ? "a" : "b", json_number_value(count));
	}
}

static json_t *
lines_of(const Diff *diff, const char *function)
{
	g_autoptr(json_t) lines = json_object();
	g_autoptr(json_t) differing = json_array();
	double sign = number_or_zero(diff->unexplained, function) > 0 ? 1 : -1;
	const char *key;
	json_t *value;

	for (int side = 0; side < MAX_SIDES; side++)
		json_object_foreach(
			json_object_get(profile_get(diff->profiles[side], lines), function),
			key, value)
			add_file_lines(diff, side, key, value, lines);
	json_object_foreach(lines, key, value)
	{
		double size =
			sign * (json_number_at(value, "b") - json_number_at(value, "a"));

		json_object_del(value, "costliest");
		json_put_number(value, "size", size);
		if (size > 0)
			json_array_append(differing, value);
	}
	return json_largest(differing, "size", MOST_LINES);
}

static json_t *
lines_of_top_functions(const Diff *diff)
{
	g_autoptr(json_t) sizes = json_object();
	g_autoptr(json_t) largest = NULL;
	json_t *lines = json_object();
	const char *function;
	json_t *value;

	json_object_foreach(diff->unexplained, function, value)
	{
		if (fabs(json_number_value(value)) > diff->least)
			json_put_number(sizes, function, fabs(json_number_value(value)));
	}
	largest = json_largest_fields(sizes, MOST_FUNCTIONS);
	json_object_foreach(largest, function, value)
		json_object_set_new(lines, function, lines_of(diff, function));
	return lines;
}

json_t *
count_diff(const Cell *cell, const json_t *a, const json_t *b)
{
	g_autoptr(json_t) unexplained = json_deep_copy(profile_get(b, functions));
	g_autoptr(json_t) sources_a = json_object();
	g_autoptr(json_t) sources_b = json_object();
	Diff diff = {.cell = cell,
				 .profiles = {a, b},
				 .least = LEAST_SHARE * profile_get(a, instructions),
				 .unexplained = unexplained,
				 .moves = json_array(),
				 .sources = {sources_a, sources_b}};
	const char *function;
	json_t *cost;

	json_object_foreach(profile_get(a, functions), function, cost)
		json_add_number(diff.unexplained, function, -json_number_value(cost));
	find_renames(&diff);
	find_inlining(&diff, 0);
	find_inlining(&diff, 1);
	return json_pack("{s:o, s:o}", "moves", diff.moves, "lines",
					 lines_of_top_functions(&diff));
}
