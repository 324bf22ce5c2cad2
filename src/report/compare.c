/*
 * compare.c
 *	  A comparison as text: the verdicts first, then what they rest on.
 */
#include <math.h>

#include "common/command.h"
#include "common/json.h"
#include "common/text.h"
#include "report/report.h"
#include "report/table.h"

static const char *const side_names[] = {"A", "B"};

static const json_t *
side_of(const json_t *cell, int side)
{
	return json_array_get(json_object_get(cell, "sides"), side);
}

/* The build, and what sets this side apart from the other. */
static void
add_side(const json_t *cell, int side, GString *out)
{
	const json_t *build = json_object_get(side_of(cell, side), "build");
	const json_t *others = json_object_get(side_of(cell, 1 - side), "settings");
	size_t patches = json_array_size(
		json_object_get(json_object_get(build, "recipe"), "patches"));
	g_autofree char *lead = g_strconcat(side_names[side], ": ", NULL);
	g_autoptr(GString) more = g_string_new(NULL);
	const char *name;
	json_t *value;

	if (patches > 0)
		g_string_printf(more, " with %zu patch%s", patches,
						patches == 1 ? "" : "es");
	json_object_foreach(json_object_get(side_of(cell, side), "settings"), name,
						value)
	{
		if (!json_equal(value, json_object_get(others, name)))
			g_string_append_printf(more, ", %s=%s", name,
								   json_string_value(value));
	}
	paragraph(out, lead, "%s (PostgreSQL %s)%s", json_text_at(build, "spec"),
			  json_text_at(build, "version"), more->str);
}

static void
add_verdict(Table *table, const json_t *cell)
{
	table_row(table,
			  ARGV(json_text_at(cell, "label"), json_text_at(cell, "verdict")));
	if (isnan(json_number_at(cell, "speed_ratio")))
		return;
	table_printf(table, "%.3fx", json_number_at(cell, "speed_ratio"));
	if (isnan(json_number_at(cell, "high")))
		table_text(table, "too few rounds");
	else
		table_printf(table, "%.3f to %.3f", json_number_at(cell, "low"),
					 json_number_at(cell, "high"));
	table_number(table, json_number_at(cell, "rounds"));
}

void
report_verdicts(const json_t *cells, const char *heading, GString *out)
{
	g_autoptr(Table) table = table_new("llr");
	json_t *cell;
	size_t i;

	table_row(table, ARGV("", heading, "speed", "95% interval", "rounds"));
	json_array_foreach(cells, i, cell)
		add_verdict(table, cell);
	table_render(table, out);
}

void
report_doubt(const json_t *cell, double margin, GString *text)
{
	const char *verdict = json_text_at(cell, "verdict");
	double background = json_number_at(cell, "background_difference");
	double settle = json_number_at(cell, "seconds_to_settle");

	if (!isnan(background))
		g_string_append_printf(
			text,
			" %s spends %.1f%% more of its CPU time in background processes, "
			"and slices "
			"cannot show what that costs: use --method whole or --steady.",
			side_names[background > 0], 100 * fabs(background));
	if (!isnan(settle))
		g_string_append_printf(
			text, " A budget of about %.0fs would settle it.", ceil(settle));
	if ((streq(verdict, "slower") &&
		 json_number_at(cell, "high") >= 1 - margin / 100) ||
		(streq(verdict, "faster") &&
		 json_number_at(cell, "low") <= 1 + margin / 100))
		g_string_append(text, " The change may be within the margin.");
}

static void
add_details(const json_t *cell, double margin, GString *out)
{
	g_autoptr(Table) table = report_speed_table();
	g_autoptr(GString) text = g_string_new(NULL);
	g_auto(GStrv) lines = NULL;

	g_string_append_c(out, '\n');
	if (json_text_at(cell, "error"))
	{
		paragraph(out, "", "%s: %s failed.", json_text_at(cell, "label"),
				  json_text_at(cell, "failed_side"));
		lines = g_strsplit(json_text_at(cell, "error"), "\n", -1);
		for (char **line = lines; *line; line++)
			verbatim(out, "    ", *line);
		return;
	}

	report_method(cell, text);
	report_doubt(cell, margin, text);
	paragraph(out, "", "%s: %s", json_text_at(cell, "label"), text->str);
	for (int side = 0; side < 2; side++)
		report_speed_row(table, side_names[side], side_of(cell, side));
	table_render(table, out);
}

void
report_compare(const json_t *document, GString *out)
{
	const json_t *cells = json_object_get(document, "cells");
	double margin = json_number_at(document, "margin");
	json_t *cell;
	size_t i;

	for (int side = 0; side < 2; side++)
		add_side(json_array_get(cells, 0), side, out);
	g_string_append_c(out, '\n');
	report_verdicts(cells, "B is", out);

	json_array_foreach(cells, i, cell)
		add_details(cell, margin, out);
	report_warnings(document, out);
	g_string_append_c(out, '\n');
	paragraph(out, "", "Speed is B's over A's; \"same\" means within %g%%.",
			  margin);
	report_conditions(document, json_array_get(cells, 0), out);
}
