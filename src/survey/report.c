/*
 * report.c
 *	  The report of "pgdyno survey".
 */
#include "survey/report.h"

#include <math.h>

#include "common/text.h"
#include "report/parts.h"
#include "report/result_charts.h"
#include "survey/summary.h"

/* As text.  A page and the JSON have them all. */
#define SHOWN_MOVES 12
#define SHOWN_GROUPS 10
#define SHOWN_ERRORS 3

#define FUNCTION_COLUMNS 30

/* The colour of a workload's tile is at its strongest from this change on. */
#define STRONG_CHANGE 0.1
#define COLOUR_STEPS 3

static const json_t *
cells_of(const json_t *document)
{
	return json_object_get(document, "cells");
}

static const char *
name_of(const json_t *cell)
{
	const char *name = json_text_at(summary_get(cell, workload), "name");

	return summary_get(cell, clients) == 1 && name ? name
												   : summary_get(cell, label);
}

static size_t
limit(const Writer *writer, size_t most)
{
	return writer->format == WRITER_HTML ? G_MAXSIZE : most;
}

static int
count_verdicts(const json_t *document, const char *verdict)
{
	int count = 0;
	json_t *cell;
	size_t i;

	json_array_foreach(cells_of(document), i, cell)
		count += streq(verdict_get(cell, verdict), verdict);
	return count;
}

/* How many workloads got how far */
typedef struct Tally
{
	int all;
	int counted;
	int moved;
	int timed;
	int always_timed;
	int moved_untimed;
} Tally;

static Tally
tally_of(const json_t *document)
{
	Tally tally = {0};
	json_t *cell;
	size_t i;

	json_array_foreach(cells_of(document), i, cell)
	{
		bool has_moved =
			surveyed_has_moved(cell, json_number_at(document, "margin"));
		bool is_timed = verdict_get(cell, rounds) > 0;

		tally.all++;
		tally.counted += surveyed_get(cell, instructions_ratio) > 0;
		tally.moved += has_moved;
		tally.timed += is_timed;
		tally.always_timed += is_timed && surveyed_get(cell, always_timed);
		tally.moved_untimed += has_moved && !is_timed;
	}
	return tally;
}

static void
add_headline(const json_t *document, Tally tally, Writer *writer)
{
	const char *a = report_side_name(document, 0);
	const char *b = report_side_name(document, 1);
	int slower = count_verdicts(document, "slower");
	int faster = count_verdicts(document, "faster");
	int unclear = count_verdicts(document, "inconclusive");
	int failed = count_verdicts(document, "failed");
	g_autoptr(GString) text = g_string_new(NULL);

	if (failed > 0)
		writer_headline(writer, STYLE_WORSE, "%d of the %d workloads failed",
						failed, tally.all);
	if (tally.timed == 0)
		g_string_assign(text, "No workload was timed");
	else if (slower + faster == 0)
		g_string_printf(text,
						"%s was not found slower or faster than %s in the %d "
						"timed workload%s",
						b, a, tally.timed, plural(tally.timed));
	else
		g_string_printf(text,
						"%s is slower than %s in %d and faster in %d of the %d "
						"timed workload%s",
						b, a, slower, faster, tally.timed, plural(tally.timed));
	if (unclear > 0)
		g_string_append_printf(text, "; %d %s inconclusive", unclear,
							   unclear == 1 ? "is" : "are");
	writer_headline(writer,
					slower > 0	 ? STYLE_WORSE
					: faster > 0 ? STYLE_BETTER
								 : STYLE_PLAIN,
					"%s", text->str);
}

static void
add_extent(const json_t *document, Tally tally, Writer *writer)
{
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(
		text,
		"The instructions of %d of the %d workloads were counted on both "
		"sides. They changed by %g%% or more in %d.",
		tally.counted, tally.all,
		survey_least_move(json_number_at(document, "margin")), tally.moved);
	if (tally.timed > 0)
		g_string_append_printf(
			text,
			" Timed were %d for their change in instructions, and %d whose "
			"cost a count cannot see.",
			tally.timed - tally.always_timed, tally.always_timed);
	if (tally.moved_untimed > 0)
		g_string_append_printf(text,
							   " Of those that changed, %d %s not timed; a "
							   "larger --budget times more.",
							   tally.moved_untimed,
							   tally.moved_untimed == 1 ? "was" : "were");
	paragraph(writer, "", "%s", text->str);
}

static void
add_percent(Table *table, double ratio)
{
	if (isnan(ratio))
		table_text(table, NULL);
	else
		table_printf(table, "%+.1f%%", 100 * (ratio - 1));
}

static void
add_timed(const json_t *document, Writer *writer)
{
	g_autoptr(json_t) timed = json_array();
	g_autoptr(json_t) ranked = NULL;
	g_autoptr(Table) table = table_new("llr");
	json_t *cell;
	size_t i;

	json_array_foreach(cells_of(document), i, cell)
	{
		if (verdict_get(cell, speed_ratio) > 0)
			json_array_append(timed, cell);
	}
	if (json_array_size(timed) == 0)
		return;
	ranked = json_largest(timed, "speed_ratio", json_array_size(timed));
	table_head(table,
			   ARGV("", "B is", "speed B/A", "95% interval", "instructions"));
	for (i = json_array_size(ranked); i-- > 0;)
	{
		cell = json_array_get(ranked, i);
		table_row(table, ARGV(name_of(cell), verdict_get(cell, verdict)));
		table_style(table, style_of(verdict_get(cell, verdict)));
		table_printf(table, "%.3fx", verdict_get(cell, speed_ratio));
		table_plot_ratio(table, cell);
		if (isnan(verdict_get(cell, high)))
			table_text(table, "too few rounds");
		else
			table_printf(table, "%.3f to %.3f", verdict_get(cell, low),
						 verdict_get(cell, high));
		add_percent(table, surveyed_get(cell, instructions_ratio));
	}
	writer_section(writer, "Times");
	table_keep_whole(table);
	table_render(table, writer);
}

/* "sign" is 1 for the workloads whose count rose, and -1 for those where it
 * fell. */
static void
add_moves(const json_t *document, int sign, Writer *writer)
{
	g_autoptr(json_t) moved = json_array();
	g_autoptr(json_t) ranked = NULL;
	g_autoptr(Table) table = table_new("lrlr");
	size_t count;
	size_t shown;
	json_t *cell;
	size_t i;

	json_array_foreach(cells_of(document), i, cell)
	{
		if (surveyed_has_moved(cell, json_number_at(document, "margin")) &&
			sign * surveyed_change(cell) > 0)
			json_array_append(moved, cell);
	}
	if ((count = json_array_size(moved)) == 0)
		return;
	ranked = json_largest(moved, "instructions_ratio", count);
	shown = MIN(count, limit(writer, SHOWN_MOVES));
	table_head(table,
			   ARGV(sign > 0 ? "more instructions" : "fewer instructions",
					"change", "largest part in", "share"));
	for (i = 0; i < shown; i++)
	{
		const char *function;
		g_autofree char *brief = NULL;
		double share;

		cell = json_array_get(ranked, sign > 0 ? i : count - 1 - i);
		table_row(table, ARGV(name_of(cell)));
		add_percent(table, surveyed_get(cell, instructions_ratio));
		if (!(function = surveyed_top_function(cell, &share)))
			continue;
		brief = text_shorten(function, FUNCTION_COLUMNS);
		table_text(table, writer->format == WRITER_HTML ? function : brief);
		table_printf(table, "%.0f%%", 100 * share);
	}
	writer_section(writer,
				   sign > 0 ? "More instructions" : "Fewer instructions");
	table_keep_whole(table);
	table_render(table, writer);
	if (count > shown)
		paragraph(writer, "", "The HTML and JSON reports have %zu more.",
				  count - shown);
}

static void
add_group(const json_t *document, const json_t *group, Writer *writer)
{
	g_autoptr(json_t) words =
		json_copy(json_object_get(document, "compare_command"));
	g_autoptr(GString) list = g_string_new(NULL);
	json_t *name;
	size_t i;

	json_array_foreach(json_object_get(group, "workloads"), i, name)
	{
		g_string_append_printf(list, "%s%s", i > 0 ? ", " : "",
							   json_string_value(name));
		json_array_append_new(words, json_string("-w"));
		json_array_append(words, name);
	}
	paragraph(writer, "", "%s accounts for at least half of the %s in %s:",
			  json_text_at(group, "function"),
			  json_flag_at(group, "rises") ? "rise" : "fall", list->str);
	report_command(words, writer);
}

static void
add_commands(const json_t *document, Writer *writer)
{
	const json_t *groups = json_object_get(document, "groups");
	g_autoptr(json_t) words =
		json_copy(json_object_get(document, "compare_command"));

	writer_section(writer, "Commands");
	for (size_t i = 0;
		 i < MIN(json_array_size(groups), limit(writer, SHOWN_GROUPS)); i++)
		add_group(document, json_array_get(groups, i), writer);
	json_array_append_new(words, json_string("-w"));
	json_array_append_new(words, json_string("NAME"));
	paragraph(
		writer, "",
		"This times any workload on new rounds. With --metric instructions, "
		"it names the source lines that differ:");
	report_command(words, writer);
}

static void
add_areas(const json_t *document, Writer *writer)
{
	g_autoptr(Table) table = table_new("lr");
	json_t *area;
	size_t i;

	table_head(table, ARGV("area", "counted", "mean", "lowest", "highest",
						   "timed", "slower", "faster"));
	json_array_foreach(json_object_get(document, "areas"), i, area)
	{
		table_row(table, ARGV(json_text_at(area, "name")));
		table_number(table, json_number_at(area, "counted"));
		for (const char *const *key =
				 ARGV("instructions_ratio", "lowest", "highest");
			 *key; key++)
			add_percent(table, json_number_at(area, *key));
		for (const char *const *key = ARGV("timed", "slower", "faster"); *key;
			 key++)
			table_number(table, json_number_at(area, *key));
	}
	writer_section(writer, "Areas");
	table_render(table, writer);
	paragraph(writer, "",
			  "The percentages are changes in instructions, and the mean is "
			  "geometric.");
}

static void
add_tile(const json_t *document, const json_t *cell, Writer *writer)
{
	const char *verdict = verdict_get(cell, verdict);
	double change = surveyed_get(cell, instructions_ratio) - 1;
	bool has_moved =
		surveyed_has_moved(cell, json_number_at(document, "margin"));
	g_autofree char *colour = g_strdup_printf(
		"%s%.0f", change > 0 ? "more" : "fewer",
		has_moved ? ceil(COLOUR_STEPS * fmin(fabs(change) / STRONG_CHANGE, 1))
				  : 0);
	g_autofree char *counted =
		isnan(change) ? g_strdup("not counted")
					  : g_strdup_printf("%+.1f%% instructions", 100 * change);
	const char *mark = streq(verdict, "slower")	   ? "S"
					   : streq(verdict, "faster")  ? "F"
					   : streq(verdict, "failed")  ? "!"
					   : streq(verdict, "same")	   ? "="
					   : streq(verdict, NOT_TIMED) ? ""
												   : "?";

	writer_markup(writer, "<span class=\"%s\" title=\"%s: %s, %s\">%s</span>",
				  colour, name_of(cell) ? name_of(cell) : "", counted, verdict,
				  mark);
}

static void
add_tiles(const json_t *document, Writer *writer)
{
	json_t *area;
	json_t *cell;
	size_t i;
	size_t j;

	writer_markup(writer, "<div class=\"areas\">\n");
	json_array_foreach(json_object_get(document, "areas"), i, area)
	{
		writer_markup(writer, "<div><b>%s</b>", json_text_at(area, "name"));
		json_array_foreach(cells_of(document), j, cell)
		{
			if (streq(surveyed_get(cell, area), json_text_at(area, "name")))
				add_tile(document, cell, writer);
		}
		writer_markup(writer, "</div>\n");
	}
	writer_markup(writer, "</div>\n");
	paragraph(
		writer, "",
		"Each square is a workload. Orange means more instructions on B, and "
		"blue fewer. A timed one is marked S for slower, F for faster, = for "
		"same, or ? for inconclusive.");
}

static void
add_failures(const json_t *document, Writer *writer)
{
	size_t shown = 0;
	json_t *cell;
	size_t i;

	json_array_foreach(cells_of(document), i, cell)
	{
		if (!verdict_get(cell, error))
			continue;
		if (shown == 0)
			writer_section(writer, "Failures");
		paragraph(writer, "", "%s failed on %s.", name_of(cell),
				  verdict_get(cell, failed_side));
		if (shown++ < limit(writer, SHOWN_ERRORS))
			report_excerpt(verdict_get(cell, error), writer);
	}
}

static void
add_method(const json_t *document, Writer *writer)
{
	writer_section(writer, NULL);
	paragraph(
		writer, "",
		"A speed below 1 means that B is slower than A. \"Same\" means that "
		"any "
		"change is smaller than %g%%. The 95%% confidence applies to all the "
		"intervals together. The timed rounds are short, and may leave out the "
		"cost of checkpoints and autovacuum.",
		json_number_at(document, "margin"));
	writer_section(writer, NULL);
	paragraph(
		writer, "",
		"Each count was made once on each side, by callgrind, with one "
		"client. A count is not a time: it does not show cache misses, waits "
		"for "
		"locks, or I/O. A function's share of a change is over 100%% if other "
		"functions changed the other way.");
}

void
report_survey(const json_t *document, Writer *writer)
{
	Tally tally = tally_of(document);

	add_headline(document, tally, writer);
	add_extent(document, tally, writer);
	writer_section(writer, NULL);
	for (int side = 0; side < 2; side++)
		report_side_build(document, document, side, writer);
	if (writer->format == WRITER_HTML)
		add_tiles(document, writer);
	add_failures(document, writer);
	add_timed(document, writer);
	add_moves(document, 1, writer);
	add_moves(document, -1, writer);
	add_commands(document, writer);
	add_areas(document, writer);
	report_explanations(document, writer);
	report_warnings(document, writer);
	add_method(document, writer);
	report_conditions(document, NULL, writer);
	writer_section(writer, NULL);
	paragraph(writer, "", "To repeat this:");
	report_command(
		json_object_get(json_object_get(document, "work"), "command"), writer);
}

void
survey_draw(const json_t *result, const json_t *document, Charts *charts)
{
	g_autoptr(json_t) timed = json_copy((json_t *) document);

	json_object_set_new(timed, "cells", json_array());
	for (size_t i = 0; i < json_array_size(result_get(result, cells)); i++)
		json_append_at(timed, "cells",
					   json_incref(json_array_get(cells_of(document), i)));
	result_charts_draw(result, timed, charts);
}
