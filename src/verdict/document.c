/*
 * document.c
 *	  A stored result, analysed: what --json prints and all reports show.
 */
#include "verdict/document.h"

#include "common/command.h"
#include "common/ini.h"
#include "common/json.h"
#include "verdict/findings.h"
#include "verdict/series.h"

/* A cell that has one side: what it was, and the means of its metrics. */
static json_t *
summarise_cell(const json_t *cell)
{
	json_t *summary = json_object();

	json_copy_fields(summary, cell, ARGV("label", "workload"));
	json_copy_fields(summary, json_array_get(json_object_get(cell, "sides"), 0),
					 ARGV("build", "settings"));
	series_summarise(cell, 0, summary);
	return summary;
}

static json_t *
published_figures(const json_t *replay, const char *label)
{
	g_autofree char *name = g_strconcat("cell ", label, NULL);
	g_auto(GStrv) items = ini_list(json_object_get(replay, name), "published");
	json_t *figures = json_array();

	for (int i = 0; items[i]; i++)
		json_array_append_new(figures,
							  json_from_number(g_ascii_strtod(items[i], NULL)));
	return figures;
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
	const json_t *plan = json_object_get(result, "plan");
	const json_t *cells = json_object_get(result, "cells");
	json_t *replay = json_object_get(plan, "replay");
	const json_t *head = json_object_get(replay, "replay");
	json_t *summaries = json_array();
	json_t *cell;
	size_t i;

	json_array_foreach(cells, i, cell)
	{
		json_t *summary = summarise_cell(cell);

		json_object_set_new(
			summary, "published",
			published_figures(replay, json_text_at(cell, "label")));
		json_array_append_new(summaries, summary);
	}
	json_copy_fields(document, plan, ARGV("name", "size"));
	json_copy_fields(document, head, ARGV("title"));
	json_copy_fields(document, replay, ARGV("published"));
	json_put_text(document, "cell_heading", json_text_at(head, "cells"));
	json_object_set_new(document, "columns", replay_columns(replay));
	json_object_set_new(document, "cells", summaries);
	json_object_set_new(document, "findings", findings_compute(replay, cells));
}

json_t *
document_of(const json_t *result, GError **error)
{
	const char *kind = json_text_at(result, "kind");
	g_autoptr(json_t) document = json_pack("{s:i}", "format", DOCUMENT_FORMAT);

	json_copy_fields(
		document, result,
		ARGV("id", "kind", "created", "status", "error", "machine"));
	if (streq(kind, "replay"))
		analyse_replay(result, document);
	else if (streq(kind, "trace"))
		json_object_update(document, json_object_get(result, "plan"));
	else
	{
		fail(error,
			 "this pgdyno does not know results of the kind \"%s\"" HINT
			 "use a newer pgdyno",
			 kind);
		return NULL;
	}
	return g_steal_pointer(&document);
}
