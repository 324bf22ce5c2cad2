/*
 * compare.c
 *	  A comparison as text: the verdicts first, then the measurements.
 */
#include <math.h>

#include "analysis/cell_summary.h"
#include "common/json.h"
#include "common/text.h"
#include "report/parts.h"

static const char *const side_names[] = {"A", "B"};

/* The build, and what sets this side apart from the other. */
static void
add_side(const json_t *cell, int side, Writer *writer)
{
	const json_t *build = side_get(report_side(cell, side), build);
	const json_t *others = side_get(report_side(cell, 1 - side), settings);
	size_t patches = json_array_size(
		json_object_get(json_object_get(build, "recipe"), "patches"));
	const char *kernel = side_get(report_side(cell, side), kernel);
	const char *release =
		json_text_at(side_get(report_side(cell, side), machine), "kernel");
	const char *prepare = side_get(report_side(cell, side), prepare);
	g_autofree char *lead = g_strconcat(side_names[side], ": ", NULL);
	g_autoptr(GString) more = g_string_new(NULL);
	const char *name;
	json_t *value;

	if (patches > 0)
		g_string_printf(more, " with %zu patch%s", patches,
						patches == 1 ? "" : "es");
	json_object_foreach(side_get(report_side(cell, side), settings), name,
						value)
	{
		if (!json_equal(value, json_object_get(others, name)))
			g_string_append_printf(more, ", %s=%s", name,
								   json_string_value(value));
	}
	if (kernel)
		g_string_append_printf(more, ", on the kernel %s", kernel);
	if (kernel && release && !streq(kernel, release))
		g_string_append_printf(more, " (%s)", release);
	if (prepare)
		g_string_append_printf(more, ", after running: %s", prepare);
	paragraph(writer, lead, "%s (PostgreSQL %s)%s", json_text_at(build, "spec"),
			  json_text_at(build, "version"), more->str);
}

static void
add_verdict(Table *table, const json_t *cell)
{
	table_row(table,
			  ARGV(summary_get(cell, label), verdict_get(cell, verdict)));
	table_style(table, style_of(verdict_get(cell, verdict)));
	if (isnan(verdict_get(cell, speed_ratio)))
		return;
	table_printf(table, "%.3fx", verdict_get(cell, speed_ratio));
	table_plot_ratio(table, cell);
	if (isnan(verdict_get(cell, high)))
		table_text(table, "too few rounds");
	else
		table_printf(table, "%.3f to %.3f", verdict_get(cell, low),
					 verdict_get(cell, high));
	table_number(table, verdict_get(cell, rounds));
}

void
report_verdicts(const json_t *cells, const char *heading, Writer *writer)
{
	g_autoptr(Table) table = table_new("llr");
	json_t *cell;
	size_t i;

	table_head(table, ARGV("", heading, "speed B/A", "95% interval", "rounds"));
	json_array_foreach(cells, i, cell)
		add_verdict(table, cell);
	table_render(table, writer);
}

/* With no event in N tries, its rate is under 3 / N with 95% confidence. */
void
report_observed(const json_t *test, GString *text)
{
	double transactions = verdict_get(test, observed_transactions);
	g_autofree char *count = text_number(transactions);
	g_autofree char *rarity = text_number(ceil(transactions / 3));

	if (transactions > 0)
		g_string_append_printf(
			text,
			" The verdict is based on %.0f rounds, with at least %s "
			"transactions on each side in total. It could have missed a stall "
			"that hits fewer than 1 in %s transactions, or one that only comes "
			"after a server has run for longer than a round.",
			verdict_get(test, rounds), count, rarity);
}

void
report_doubt(const json_t *cell, double margin, GString *text)
{
	const char *verdict = verdict_get(cell, verdict);
	double background = verdict_get(cell, background_difference);
	double settle = verdict_get(cell, seconds_to_settle);

	if (!isnan(background))
		g_string_append_printf(
			text,
			" %s spends %.1f%% more of its CPU time in background processes. "
			"Interleaving spreads that cost over both sides; to measure it, "
			"use --method whole or --steady.",
			side_names[background > 0], 100 * fabs(background));
	if (streq(verdict, "same"))
		report_observed(cell, text);
	if (verdict_has(cell, rounds_for_interval))
		g_string_append_printf(
			text, " A confidence interval needs at least %.0f rounds.",
			verdict_get(cell, rounds_for_interval));
	else if (verdict_has(cell, rounds_for_same))
		g_string_append_printf(text,
							   " The verdict \"same\" needs at least %.0f "
							   "rounds, to rule out occasional stalls.",
							   verdict_get(cell, rounds_for_same));
	if (!isnan(settle))
		g_string_append_printf(
			text, " A --budget of about %.0fs would probably give a verdict.",
			ceil(settle));
	if ((streq(verdict, "slower") &&
		 verdict_get(cell, high) >= 1 - margin / 100) ||
		(streq(verdict, "faster") &&
		 verdict_get(cell, low) <= 1 + margin / 100))
		g_string_append_printf(text,
							   " The direction of the change is clear, but its "
							   "size may be under the margin of %g%%.",
							   margin);
}

/* The headline is for the first verdict in this list that any cell has. */
static void
add_headline(const json_t *cells, double margin, Writer *writer)
{
	static const char *const headlines[][2] = {
		{"failed", "Measuring failed"},
		{"slower", "B is slower than A"},
		{"faster", "B is faster than A"},
		{"inconclusive", "It is not clear whether B differs from A"},
		{"same", "B is as fast as A"}};

	for (size_t s = 0; s < G_N_ELEMENTS(headlines); s++)
	{
		g_autoptr(GString) text = g_string_new(headlines[s][1]);
		const json_t *found = NULL;
		size_t count = 0;
		json_t *cell;
		size_t i;

		json_array_foreach(cells, i, cell)
		{
			if (streq(verdict_get(cell, verdict), headlines[s][0]) &&
				count++ == 0)
				found = cell;
		}
		if (count == 0)
			continue;
		if (count > 1)
			g_string_append_printf(text, " in %zu of %zu cells", count,
								   json_array_size(cells));
		else
			g_string_append_printf(text, " in %s",
								   json_text_at(found, "label"));
		if (streq(headlines[s][0], "same"))
			g_string_append_printf(text, ", within %g%%", margin);
		else if (count == 1 && verdict_get(found, rounds) > 0 &&
				 verdict_has(found, rounds_for_interval))
			g_string_printf(text,
							"Too few rounds for a verdict on %s: B ran at "
							"%.3gx the speed of A, but only %.0f of the %.0f "
							"rounds that are needed were run",
							json_text_at(found, "label"),
							verdict_get(found, speed_ratio),
							verdict_get(found, rounds),
							verdict_get(found, rounds_for_interval));
		else if (count == 1 && text_matches("slower|faster", headlines[s][0]))
			g_string_append_printf(text, ": it runs at %.3gx the speed of A",
								   verdict_get(found, speed_ratio));
		writer_headline(writer, style_of(headlines[s][0]), "%s", text->str);
		return;
	}
}

static void
add_details(const json_t *cell, double margin, Writer *writer)
{
	g_autoptr(Table) table = report_speed_table();
	g_autoptr(GString) text = g_string_new(NULL);

	if (verdict_get(cell, error))
	{
		paragraph(writer, "", "%s: %s failed.", summary_get(cell, label),
				  verdict_get(cell, failed_side));
		verbatim(writer, "    ", verdict_get(cell, error));
		return;
	}

	report_method(cell, text);
	report_doubt(cell, margin, text);
	paragraph(writer, "", "%s:%s", summary_get(cell, label), text->str);
	for (int side = 0; side < 2; side++)
		report_speed_row(table, side_names[side], report_side(cell, side));
	table_render(table, writer);
}

void
report_compare(const json_t *document, Writer *writer)
{
	const json_t *cells = json_object_get(document, "cells");
	double margin = json_number_at(document, "margin");
	json_t *cell;
	size_t i;

	add_headline(cells, margin, writer);
	writer_section(writer, NULL);
	for (int side = 0; side < 2; side++)
		add_side(json_array_get(cells, 0), side, writer);
	writer_section(writer, NULL);
	report_verdicts(cells, "B is", writer);

	report_explanations(document, writer);

	json_array_foreach(cells, i, cell)
	{
		writer_section(writer, i == 0 ? "Measurements" : NULL);
		add_details(cell, margin, writer);
	}
	report_warnings(document, writer);
	writer_section(writer, NULL);
	paragraph(writer, "",
			  "A speed below 1 means that B is slower than A. A change of less "
			  "than %g%% counts as \"same\".",
			  margin);
	report_conditions(document, json_array_get(cells, 0), writer);
}
