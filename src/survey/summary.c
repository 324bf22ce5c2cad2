/*
 * summary.c
 *	  The JSON fields of a stored result of "pgdyno survey".
 */
#include "survey/summary.h"

#include <math.h>

#include "stats/paired_rule.h"

/* A function explains a change if it has this share of it. */
#define EXPLAINING_SHARE 0.5

double
surveyed_change(const json_t *entry)
{
	return log(surveyed_get(entry, instructions_ratio));
}

/* An instruction can take longer than the average one, so this is stricter. */
double
survey_least_move(double margin)
{
	return fmax(margin / 2, COUNT_MARGIN);
}

bool
surveyed_has_moved(const json_t *entry, double margin)
{
	return 100 * fabs(surveyed_get(entry, instructions_ratio) - 1) >=
		   survey_least_move(margin);
}

const char *
surveyed_top_function(const json_t *entry, double *share)
{
	double total = surveyed_get(entry, instructions_b) -
				   surveyed_get(entry, instructions_a);
	json_t *function;
	size_t i;

	json_array_foreach(surveyed_get(entry, functions), i, function)
	{
		if ((*share = json_number_at(function, "difference") / total) > 0)
			return json_text_at(function, "name");
	}
	return NULL;
}

const char *
surveyed_cause(const json_t *entry)
{
	double share;
	const char *name = surveyed_top_function(entry, &share);

	return name && share >= EXPLAINING_SHARE ? name : NULL;
}

static json_t *
untimed_cell(const json_t *entry)
{
	json_t *cell = json_object();

	verdict_put(cell, verdict,
				verdict_get(entry, error) ? "failed" : NOT_TIMED);
	verdict_put(cell, speed_ratio, NAN);
	verdict_put(cell, low, NAN);
	verdict_put(cell, high, NAN);
	verdict_put(cell, rounds, 0);
	return cell;
}

static json_t *
command_for(const json_t *document, const json_t *cell)
{
	json_t *words = json_copy(json_object_get(document, "compare_command"));

	json_array_append_new(words, json_string("-w"));
	json_array_append(words,
					  json_object_get(summary_get(cell, workload), "name"));
	return words;
}

/* The timed cells stay first, in the order of the stored ones. */
static void
merge_cells(json_t *document, const json_t *entries)
{
	json_t *cells = json_object_get(document, "cells");
	size_t timed = json_array_size(cells);
	size_t next = 0;
	json_t *entry;
	size_t i;

	json_array_foreach(entries, i, entry)
	{
		json_t *cell;

		if (surveyed_get(entry, is_timed) && next < timed)
			cell = json_array_get(cells, next++);
		else
			json_array_append_new(cells, cell = untimed_cell(entry));
		json_object_update_missing(cell, entry);
		surveyed_put(cell, command, command_for(document, cell));
	}
}

/* Rises and falls are apart, even if one function explains both. */
static json_t *
groups_of(const json_t *cells, double margin)
{
	g_autoptr(json_t) by_cause = json_object();
	g_autoptr(json_t) groups = json_array();
	json_t *cell;
	size_t i;

	json_array_foreach(cells, i, cell)
	{
		const char *cause = surveyed_cause(cell);
		bool rises = surveyed_change(cell) > 0;
		g_autofree char *key = NULL;
		json_t *group;

		if (!cause || !surveyed_has_moved(cell, margin))
			continue;
		key = g_strdup_printf("%d %s", rises, cause);
		if (!(group = json_object_get(by_cause, key)))
		{
			group = json_pack("{s:s, s:b}", "function", cause, "rises", rises);
			json_object_set_new(by_cause, key, group);
			json_array_append(groups, group);
		}
		json_append_at(
			group, "workloads",
			json_incref(json_object_get(summary_get(cell, workload), "name")));
		json_put_number(group, "largest_change",
						fmax(json_number_at(group, "largest_change"),
							 fabs(surveyed_get(cell, instructions_ratio) - 1)));
	}
	return json_largest(groups, "largest_change", json_array_size(groups));
}

static void
add_to_area(json_t *area, const json_t *cell)
{
	double ratio = surveyed_get(cell, instructions_ratio);
	double counted = json_number_at(area, "counted");
	double mean = counted > 0 ? json_number_at(area, "instructions_ratio") : 1;

	json_add_number(area, "workloads", 1);
	json_add_number(area, "timed", verdict_get(cell, rounds) > 0);
	json_add_number(area, "slower",
					streq(verdict_get(cell, verdict), "slower"));
	json_add_number(area, "faster",
					streq(verdict_get(cell, verdict), "faster"));
	if (!(ratio > 0))
		return;
	json_add_number(area, "counted", 1);
	json_put_number(area, "instructions_ratio",
					exp((counted * log(mean) + log(ratio)) / (counted + 1)));
	json_put_number(area, "lowest",
					fmin(json_number_at(area, "lowest"), ratio));
	json_put_number(area, "highest",
					fmax(json_number_at(area, "highest"), ratio));
}

static const char *
area_of(const json_t *cell)
{
	return surveyed_get(cell, area) ? surveyed_get(cell, area) : "other";
}

static json_t *
areas_of(const json_t *entries, const json_t *cells)
{
	g_autoptr(json_t) by_name = json_object();
	json_t *areas = json_array();
	json_t *cell;
	size_t i;

	json_array_foreach(entries, i, cell)
	{
		json_t *area;

		if (json_object_get(by_name, area_of(cell)))
			continue;
		area =
			json_pack("{s:s, s:i, s:n, s:n, s:n}", "name", area_of(cell),
					  "counted", 0, "instructions_ratio", "lowest", "highest");
		json_object_set(by_name, area_of(cell), area);
		json_array_append_new(areas, area);
	}
	json_array_foreach(cells, i, cell)
		add_to_area(json_object_get(by_name, area_of(cell)), cell);
	return areas;
}

void
survey_summarise(const json_t *result, json_t *document)
{
	const json_t *definition = result_get(result, plan);
	const json_t *entries = json_object_get(definition, "surveyed");
	const json_t *cells = json_object_get(document, "cells");

	json_copy_fields(document, definition,
					 ARGV("sides", "names", "compare_command"));
	if (!json_object_get(document, "skipped"))
		json_object_set_new(document, "skipped", json_array());
	merge_cells(document, entries);
	json_object_set_new(document, "groups",
						groups_of(cells, json_number_at(document, "margin")));
	json_object_set_new(document, "areas", areas_of(entries, cells));
}
