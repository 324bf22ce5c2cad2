/*
 * summary.c
 *	  A stored replay, as a document.
 */
#include "replay/summary.h"

#include <math.h>

#include "analysis/cell_summary.h"
#include "analysis/curve.h"
#include "analysis/nodes.h"
#include "analysis/rounds.h"
#include "analysis/warnings.h"
#include "common/ini.h"
#include "common/json.h"
#include "replay/findings.h"
#include "store/records.h"

static json_t *
published_figures(const json_t *replay, const json_t *section,
				  const json_t *cell)
{
	g_auto(GStrv) items = ini_list(section, "published");
	g_autoptr(GArray) curve =
		curve_published(replay, json_text_at(section, "curve"));
	double speed_up = curve_speed_up(curve, cell_get(cell, clients));
	json_t *figures =
		isnan(speed_up) ? json_array() : json_pack("[f]", speed_up);

	for (int i = 0; items[i]; i++)
		json_array_append_new(figures,
							  json_from_number(g_ascii_strtod(items[i], NULL)));
	return figures;
}

/* Of a series, it is the cell with as many clients. */
static const json_t *
baseline_of(const json_t *result, const char *name, double clients)
{
	json_t *cell;
	size_t i;

	json_array_foreach(result_get(result, cells), i, cell)
	{
		if (streq(cell_get(cell, label), name) ||
			(streq(cell_get(cell, series), name) &&
			 cell_get(cell, clients) == clients))
			return nodes_cell_is_apart(result, cell) ? NULL : cell;
	}
	return NULL;
}

/* Over the cell that it names as its baseline, or over one client. */
static void
add_speed_up(json_t *metrics, const json_t *result, const json_t *section,
			 const json_t *cell)
{
	const char *baseline = json_text_at(section, "baseline");
	g_autoptr(GArray) curve = curve_measured(result, cell_get(cell, series));
	double clients = cell_get(cell, clients);

	if (nodes_cell_is_apart(result, cell))
		return;
	if (baseline)
		json_put_number(
			metrics, "speed_up",
			rounds_mean(cell, 0, "tps") /
				rounds_mean(baseline_of(result, baseline, clients), 0, "tps"));
	else if (curve->len > 0)
	{
		json_put_number(metrics, "speed_up", curve_speed_up(curve, clients));
		json_put_number(metrics, "efficiency",
						curve_speed_up(curve, clients) / clients);
	}
}

static json_t *
replay_columns(json_t *replay)
{
	json_t *columns = json_array();
	const char *name;
	json_t *section;

	json_object_foreach(replay, name, section)
	{
		json_t *column;

		if (!ini_section_of(name, "column"))
			continue;
		column = json_copy(section);
		json_put_text(column, "metric", ini_section_of(name, "column"));
		json_array_append_new(columns, column);
	}
	return columns;
}

/* The result with only the rows of the table; the others go to "pairs". */
static json_t *
without_pairs(const json_t *result, json_t *pairs)
{
	json_t *rest = json_copy((json_t *) result);
	json_t *rows = json_array();
	json_t *cell;
	size_t i;

	json_array_foreach(result_get(result, cells), i, cell)
		json_array_append(cell_get(cell, finding) ? pairs : rows, cell);
	result_put(rest, cells, rows);
	return rest;
}

void
replay_summarise(const json_t *whole, json_t *document)
{
	g_autoptr(json_t) pairs = json_array();
	g_autoptr(json_t) result = without_pairs(whole, pairs);
	const json_t *definition = result_get(result, plan);
	const json_t *cells = result_get(result, cells);
	json_t *replay = json_object_get(definition, "replay");
	const json_t *head = json_object_get(replay, "replay");
	json_t *summaries = json_array();
	json_t *cell;
	size_t i;

	json_array_foreach(cells, i, cell)
	{
		json_t *summary = cell_summarise(result, cell);
		g_autofree char *title = g_strconcat(
			"cell ",
			json_text_at(cell,
						 json_object_get(cell, "series") ? "series" : "label"),
			NULL);
		const json_t *section = json_object_get(replay, title);

		json_object_set_new(summary, "published",
							published_figures(replay, section, cell));
		add_speed_up(json_object_get(summary, "metrics"), result, section,
					 cell);
		json_array_append_new(summaries, summary);
	}
	json_copy_fields(document, definition, ARGV("name", "size"));
	json_copy_fields(document, head, ARGV("title"));
	json_copy_fields(document, replay, ARGV("published"));
	json_put_text(document, "cell_heading", json_text_at(head, "cells"));
	json_object_set_new(document, "columns", replay_columns(replay));
	json_object_set_new(document, "cells", summaries);
	json_object_set_new(document, "findings", findings_compute(result, pairs));
	json_array_foreach(pairs, i, cell)
		json_append_at(document, "pairs", cell_summarise(result, cell));
	json_object_set_new(document, "warnings", warnings_across_cells(whole));
}
