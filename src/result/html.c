/*
 * html.c
 *	  A report as one HTML file, which needs no other and no network.
 *
 * It starts with what the text report says, and goes on with what text has no
 * room for.
 */
#include "result/html.h"

#include "analysis/cell_summary.h"
#include "analysis/nodes.h"
#include "common/home.h"
#include "common/json.h"
#include "config.h"
#include "report/cell_charts.h"
#include "report/flame.h"
#include "report/parts.h"
#include "result/kinds.h"
#include "result/text.h"

/* Cells whose charts are shown without a click */
#define OPEN_CELLS 2

/* Takes back what was begun at "start", if it has come to hold no chart. */
static void
end_charts(Charts *charts, size_t start, int charts_before, const char *closing)
{
	if (charts->charts > charts_before)
		g_string_append(charts->writer->text, closing);
	else
		g_string_truncate(charts->writer->text, start);
}

static void
add_overview(const json_t *result, const json_t *document, Charts *charts)
{
	size_t start = charts->writer->text->len;
	int before = charts->charts;

	writer_section(charts->writer, "Charts");
	writer_markup(charts->writer, "<div class=\"charts\">\n");
	result_kind(document, NULL)->draw(result, document, charts);
	end_charts(charts, start, before, "</div>\n");
}

static void
add_cells(const json_t *result, const json_t *document, Charts *charts)
{
	Writer *writer = charts->writer;
	size_t section_start = writer->text->len;
	int before_section = charts->charts;
	int shown = 0;
	json_t *cell;
	size_t i;

	writer_section(writer, "In detail");
	json_array_foreach(result_get(result, cells), i, cell)
	{
		const json_t *summary =
			json_array_get(json_object_get(document, "cells"), i);
		size_t start = writer->text->len;
		int before = charts->charts;

		writer_markup(writer, "<details%s><summary>",
					  shown < OPEN_CELLS ? " open" : "");
		writer_put(writer, STYLE_PLAIN, summary_get(summary, label));
		writer_markup(writer, "</summary><div class=\"charts\">\n");
		if (summary)
			cell_charts_draw(cell, summary, charts);
		end_charts(charts, start, before, "</div></details>\n");
		shown += charts->charts > before;
	}
	end_charts(charts, section_start, before_section, "");
}

static void
add_facts(Table *table, json_t *facts)
{
	const char *name;
	json_t *value;

	json_object_foreach(facts, name, value)
	{
		if (json_is_null(value) || json_is_object(value) ||
			json_is_array(value) || streq(name, "modified"))
			continue;
		table_row(table, ARGV(name));
		if (json_is_number(value))
			table_amount(table, json_number_value(value),
						 g_str_has_suffix(name, "_bytes") ? "bytes" : NULL);
		else
			table_text(table, json_is_string(value) ? json_string_value(value)
							  : json_is_true(value) ? "yes"
													: "no");
	}
}

static void
add_folded(const char *title, const Table *table, bool open, Writer *writer)
{
	writer_markup(writer, "<details class=\"facts\"%s><summary>",
				  open ? " open" : "");
	writer_put(writer, STYLE_PLAIN, title);
	writer_markup(writer, "</summary>");
	table_render(table, writer);
	writer_markup(writer, "</details>\n");
}

static void
add_build(json_t *build, Writer *writer)
{
	g_autofree char *title =
		g_strconcat("Build: ", json_text_at(build, "spec"), NULL);
	g_autoptr(Table) table = table_new("l");
	g_autoptr(json_t) facts = json_object();

	json_object_update(facts, build);
	json_copy_fields(facts, json_object_get(build, "recipe"), ARGV("compiler"));

	add_facts(table, facts);
	add_folded(title, table, false, writer);
}

static char *
settings_text(json_t *settings)
{
	GString *text = g_string_new(NULL);
	const char *name;
	json_t *value;

	json_object_foreach(settings, name, value)
		g_string_append_printf(text, "%s%s=%s", text->len ? ", " : "", name,
							   json_string_value(value));
	return g_string_free(text, FALSE);
}

/* Each build once, and each cell's settings unless they repeat those above */
static void
add_servers(const json_t *result, Writer *writer)
{
	g_autoptr(json_t) builds = json_array();
	g_autoptr(Table) chosen = table_new("l");
	g_autofree char *previous = g_strdup("");
	bool any = false;
	json_t *cell;
	json_t *side;
	size_t i;
	size_t j;

	json_array_foreach(result_get(result, cells), i, cell)
		json_array_foreach(cell_get(cell, sides), j, side)
		{
			json_t *build = side_get(side, build);
			g_autofree char *settings = settings_text(side_get(side, settings));
			bool is_known = false;

			for (size_t k = 0; k < json_array_size(builds); k++)
				is_known |= json_equal(build, json_array_get(builds, k));
			if (!is_known && json_array_append(builds, build) == 0)
				add_build(build, writer);
			if (streq(settings, previous))
				continue;
			table_row(chosen, NULL);
			table_printf(chosen, "from %s%s", cell_get(cell, label),
						 json_array_size(cell_get(cell, sides)) == 1 ? ""
						 : j == 0									 ? ", A"
																	 : ", B");
			table_text(chosen, *settings ? settings : "none");
			g_free(previous);
			previous = g_steal_pointer(&settings);
			any = true;
		}
	if (any)
		add_folded("Chosen settings", chosen, true, writer);
}

static void
add_in_effect(const json_t *cell, Writer *writer)
{
	json_t *side;
	size_t i;

	json_array_foreach(cell_get(cell, sides), i, side)
	{
		g_autofree char *title = g_strdup_printf(
			"All settings in effect: %s%s", cell_get(cell, label),
			json_array_size(cell_get(cell, sides)) == 1 ? ""
			: i == 0									? ", A"
														: ", B");
		g_autoptr(Table) table = table_new("l");

		add_facts(table, side_get(side, in_effect));
		if (side_get(side, in_effect))
			add_folded(title, table, false, writer);
	}
}

static void
add_machine(const char *title, json_t *machine, bool open, Writer *writer)
{
	g_autoptr(Table) table = table_new("l");

	add_facts(table, machine);
	add_facts(table, json_object_get(machine, "mitigations"));
	add_folded(title, table, open, writer);
}

/* The states that the sides put the machine in, and nodes unlike the rest */
static void
add_other_machines(const json_t *result, Writer *writer)
{
	g_autoptr(json_t) machines = json_object();
	const char *name;
	json_t *cell;
	json_t *item;
	size_t i;
	size_t j;

	json_array_foreach(result_get(result, cells), i, cell)
	{
		if (nodes_cell_is_apart(result, cell))
			json_object_set(machines, json_text_at(cell_get(cell, job), "node"),
							cell_get(cell, machine));
		json_array_foreach(cell_get(cell, sides), j, item)
			json_object_set(machines,
							json_text_at(item, json_object_get(item, "kernel")
												   ? "kernel"
												   : "prepare"),
							json_object_get(item, "machine"));
	}
	json_object_foreach(machines, name, item)
	{
		g_autofree char *title = g_strconcat("Machine: ", name, NULL);

		add_machine(title, item, false, writer);
	}
}

static void
add_conditions(const json_t *result, Writer *writer)
{
	writer_section(writer, "Machine, builds and settings");
	add_machine("Machine", result_get(result, machine), true, writer);
	add_other_machines(result, writer);
	add_servers(result, writer);
	add_in_effect(json_array_get(result_get(result, cells), 0), writer);
}

static char *
shipped_text(const char *name, GError **error)
{
	g_autofree char *path = shipped_path(name);
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, error);
	return text;
}

static char *
script_hash(const char *script)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	guint8 digest[32];
	gsize size = sizeof(digest);

	g_checksum_update(checksum, (const guchar *) script, -1);
	g_checksum_get_digest(checksum, digest, &size);
	return g_base64_encode(digest, size);
}

char *
html_style(GError **error)
{
	return shipped_text("html/report.css", error);
}

/* The policy lets nothing be fetched, and no script run but ours. */
char *
html_frame(const char *title, const char *body, const json_t *document,
		   const char *style, const char *script)
{
	g_autoptr(Writer) writer = writer_new(WRITER_HTML);
	g_autofree char *hash = script_hash(script);
	g_autofree char *about =
		g_strdup_printf("pgdyno %s, %s", json_text_at(document, "kind"),
						json_text_at(document, "created"));

	writer_markup(
		writer,
		"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
		"'none'; "
		"img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, "
		"initial-scale=1\">\n"
		"<meta name=\"generator\" content=\"pgdyno " PGDYNO_VERSION "\">\n"
		"<link rel=\"icon\" href=\"data:,\">\n<title>",
		hash);
	writer_put(writer, STYLE_PLAIN, title);
	g_string_append_printf(
		writer->text, "</title>\n<style>\n%s</style></head>\n<body><header>",
		style);
	writer_put(writer, STYLE_PLAIN, about);
	return g_strconcat(writer->text->str, "</header><main>\n", body,
					   "</main><script>", script, "</script></body></html>\n",
					   NULL);
}

char *
html_render(const json_t *result, const json_t *document, GError **error)
{
	const ResultKind *kind = result_kind(document, NULL);
	g_autoptr(Writer) writer = writer_new(WRITER_HTML);
	g_autoptr(Charts) charts = charts_new(writer);
	g_autofree char *style = html_style(error);
	g_autofree char *script =
		style ? shipped_text("html/flame.js", error) : NULL;
	bool has_flames;

	if (!script)
		return NULL;
	report_findings(document, writer);
	has_flames = flame_graphs(result, writer);
	add_overview(result, document, charts);
	if (kind->report_in_html)
		kind->report_in_html(document, writer);
	add_cells(result, document, charts);
	add_conditions(result, writer);
	report_status(document, writer);
	return charts_finish(charts, error)
			   ? html_frame(writer->headlines->str, writer->text->str, document,
							style, has_flames ? script : "")
			   : NULL;
}
