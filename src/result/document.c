/*
 * document.c
 *	  A stored result, analysed: what --json prints and all reports show.
 */
#include "result/document.h"

#include <math.h>

#include "analysis/comparison.h"
#include "analysis/counters.h"
#include "analysis/curve.h"
#include "analysis/nodes.h"
#include "analysis/rounds.h"
#include "analysis/stalls.h"
#include "analysis/warnings.h"
#include "bisect/summary.h"
#include "common/ini.h"
#include "common/json.h"
#include "explain/explanation.h"
#include "replay/findings.h"
#include "validate/summary.h"

#define DOCUMENT_FORMAT 1

/* What a side was, and the means of its metrics */
static json_t *
summarise_side(const json_t *cell, int side)
{
	json_t *summary = json_object();

	json_copy_fields(
		summary, json_array_get(json_object_get(cell, "sides"), side),
		ARGV("build", "compiler", "settings", "kernel", "prepare", "machine"));
	rounds_summarise(cell, side, summary);
	json_object_set_new(summary, "locks", counters_top_locks(cell, side));
	return summary;
}

/* With one side, that side's fields are the cell's own. */
static json_t *
summarise_cell(const json_t *result, const json_t *cell)
{
	json_t *summary = json_object();
	double writes = rounds_total(cell, 0, "write_transactions");
	double checkpoints = rounds_total(cell, 0, "checkpoints");
	double vacuums = rounds_total(cell, 0, "vacuums");

	json_copy_fields(summary, cell,
					 ARGV("label", "series", "workload", "instrument",
						  "clients", "method", "driver", "slice", "reason",
						  "steady", "job", "machine", "incidents"));
	if (nodes_cell_is_apart(result, cell))
		json_object_set_new(summary, "unlike_node", json_true());
	json_object_set_new(summary, "oversubscribed",
						json_boolean(json_number_at(cell, "clients") >
									 nodes_cpus(result, cell)));
	if (json_array_size(json_object_get(cell, "sides")) == 1)
	{
		json_object_update_new(summary, summarise_side(cell, 0));
		stalls_summarise(cell, summary);
	}
	else
	{
		writes += rounds_total(cell, 1, "write_transactions");
		checkpoints = MIN(checkpoints, rounds_total(cell, 1, "checkpoints"));
		vacuums = MIN(vacuums, rounds_total(cell, 1, "vacuums"));
		json_object_set_new(summary, "sides",
							json_pack("[o, o]", summarise_side(cell, 0),
									  summarise_side(cell, 1)));
	}
	json_object_set_new(summary, "writes", json_boolean(writes > 0));
	json_put_number(summary, "checkpoints", round(checkpoints));
	json_put_number(summary, "vacuums", round(vacuums));
	json_object_set_new(summary, "foreground_only",
						json_boolean(writes > 0 && checkpoints + vacuums == 0));
	return summary;
}

static void
analyse_cells(const json_t *result, json_t *document)
{
	json_t *summaries = json_array();
	json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(result, "cells"), i, cell)
	{
		json_t *summary = summarise_cell(result, cell);

		if (json_object_get(summary, "sides"))
		{
			json_object_update_new(summary, comparison_of(result, i));

			/* A cell that failed in its trial has none. */
			json_put_text(summary, "method", json_text_at(cell, "method"));
		}
		json_object_set_new(summary, "explanation", explanation_of(cell));
		json_array_append_new(summaries, summary);
	}
	json_copy_fields(document, json_object_get(result, "plan"), ARGV("margin"));
	json_object_set_new(document, "cells", summaries);
	json_object_set_new(document, "warnings", warnings_of(result));
}

static json_t *
published_figures(const json_t *replay, const json_t *section,
				  const json_t *cell)
{
	g_auto(GStrv) items = ini_list(section, "published");
	g_autoptr(GArray) curve =
		curve_published(replay, json_text_at(section, "curve"));
	double speed_up = curve_speed_up(curve, json_number_at(cell, "clients"));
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

	json_array_foreach(json_object_get(result, "cells"), i, cell)
	{
		if (streq(json_text_at(cell, "label"), name) ||
			(streq(json_text_at(cell, "series"), name) &&
			 json_number_at(cell, "clients") == clients))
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
	g_autoptr(GArray) curve =
		curve_measured(result, json_text_at(cell, "series"));
	double clients = json_number_at(cell, "clients");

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

static void
analyse_replay(const json_t *result, json_t *document)
{
	const json_t *experiment = json_object_get(result, "plan");
	const json_t *cells = json_object_get(result, "cells");
	json_t *replay = json_object_get(experiment, "replay");
	const json_t *head = json_object_get(replay, "replay");
	json_t *summaries = json_array();
	json_t *cell;
	size_t i;

	json_array_foreach(cells, i, cell)
	{
		json_t *summary = summarise_cell(result, cell);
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
	json_copy_fields(document, experiment, ARGV("name", "size"));
	json_copy_fields(document, head, ARGV("title"));
	json_copy_fields(document, replay, ARGV("published"));
	json_put_text(document, "cell_heading", json_text_at(head, "cells"));
	json_object_set_new(document, "columns", replay_columns(replay));
	json_object_set_new(document, "cells", summaries);
	json_object_set_new(document, "findings", findings_compute(result));
	json_object_set_new(document, "warnings", warnings_of(result));
}

json_t *
document_new(json_t *fields)
{
	json_t *document = json_pack("{s:i, s:n}", "format", DOCUMENT_FORMAT, "id");

	json_object_update_new(document, fields);
	return document;
}

json_t *
document_of(const json_t *result, GError **error)
{
	const char *kind = json_text_at(result, "kind");
	g_autoptr(json_t) document = document_new(NULL);

	json_copy_fields(document, result,
					 ARGV("id", "kind", "created", "status", "error",
						  "imported", "machine"));
	json_object_set_new(document, "meaningless",
						json_boolean(nodes_times_are_meaningless(result)));
	if (streq(kind, "replay"))
		analyse_replay(result, document);
	else if (streq(kind, "run") || streq(kind, "compare"))
		analyse_cells(result, document);
	else if (streq(kind, "validate"))
	{
		analyse_cells(result, document);
		validate_summarise(result, document);
	}
	else if (streq(kind, "bisect"))
	{
		bisect_summarise(result, document);
		json_object_set_new(document, "warnings", warnings_of(result));
	}
	else if (streq(kind, "trace"))
		json_object_update(document, json_object_get(result, "plan"));
	else
	{
		fail(error, "this pgdyno does not know results of the kind \"%s\"",
			 kind);
		error_hint(error, "use a newer pgdyno");
		return NULL;
	}
	return g_steal_pointer(&document);
}
