/*
 * explain.c
 *	  An explanation: its sentences, and then what they rest on.
 */
#include <math.h>

#include "analysis/cell_summary.h"
#include "common/json.h"
#include "common/text.h"
#include "report/counts.h"
#include "report/parts.h"
#include "report/wait_shares.h"

/* The JSON has all of each. */
#define SHOWN_PLANS 3
#define SHOWN_PLAN_LINES 40

static void
add_plan_diff(const json_t *change, Writer *writer)
{
	const json_t *lines = json_object_get(change, "diff");
	size_t count = json_array_size(lines);

	writer_section(writer, NULL);
	paragraph(writer,
			  "Plan: ", "%s (lines with - are A's, and lines with + are B's)",
			  json_text_at(change, "label"));
	for (size_t i = 0; i < MIN(count, SHOWN_PLAN_LINES); i++)
	{
		const char *line = json_string_value(json_array_get(lines, i));

		verbatim_toned(writer,
					   *line == '+'	  ? STYLE_WORSE
					   : *line == '-' ? STYLE_BETTER
									  : STYLE_PLAIN,
					   "  ", line);
	}
	if (count > SHOWN_PLAN_LINES)
		paragraph(writer, "  ", "[%zu more lines]", count - SHOWN_PLAN_LINES);
}

static void
add_difference(Table *table, const json_t *item)
{
	double a = json_number_at(item, "a");
	double b = json_number_at(item, "b");

	table_row(table, NULL);
	table_printf(table, "%s%s", json_text_at(item, "label"),
				 json_is_true(json_object_get(item, "doubtful")) ? " *" : "");
	table_amount(table, a, json_text_at(item, "unit"));
	table_amount(table, b, json_text_at(item, "unit"));
	if (a == 0 || b == 0)
		table_text(table, a == 0 ? "only in B" : "only in A");
	else if (b > 2 * a)
		table_printf(table, "%.*fx", b < 10 * a, b / a);
	else
		table_printf(table, "%+.0f%%", 100 * (b / a - 1));
	table_style(table, b > a ? STYLE_WORSE : STYLE_BETTER);
}

static void
add_differences(const json_t *differences, Writer *writer)
{
	g_autoptr(Table) table = table_new("lr");
	bool has_doubts = false;
	size_t plans = 0;
	json_t *item;
	size_t i;

	table_head(table, ARGV("per transaction", "A", "B", "change"));
	json_array_foreach(differences, i, item)
	{
		if (!json_object_get(item, "diff"))
			add_difference(table, item);
		else if (plans++ < SHOWN_PLANS)
			add_plan_diff(item, writer);
		has_doubts |= json_is_true(json_object_get(item, "doubtful"));
	}
	if (plans == json_array_size(differences))
		return;
	writer_section(writer, NULL);
	table_render(table, writer);
	if (has_doubts)
		paragraph(
			writer, "* ",
			"This may be an effect of the change in speed, and not its cause.");
}

static void
add_functions(const json_t *functions, Writer *writer)
{
	g_autoptr(Table) table = table_new("lr");
	json_t *function;
	size_t i;

	if (json_array_size(functions) == 0)
		return;
	table_head(table, ARGV("function", "per transaction", "of CPU time"));
	json_array_foreach(functions, i, function)
	{
		double share = json_number_at(function, "share");

		table_row(table, ARGV(json_text_at(function, "label")));
		table_amount(table, json_number_at(function, "seconds"), "seconds");
		table_printf(table, "%.1f%%", 100 * share);
		table_plot(table, PLOT_BAR, &share, 1);
	}
	writer_section(writer, NULL);
	table_render(table, writer);
}

static void
add_plans(json_t *plans, Writer *writer)
{
	const char *statement;
	json_t *plan;

	json_object_foreach(plans, statement, plan)
	{
		g_autofree char *brief = text_shorten(statement, 2 * writer->width);

		writer_section(writer, NULL);
		paragraph(writer, "Plan: ", "%s", brief);
		report_excerpt(json_string_value(plan), writer);
	}
}

static void
add_waits(const json_t *explanation, Writer *writer)
{
	const json_t *bottlenecks = json_object_get(explanation, "bottlenecks");
	json_t *bottleneck;
	size_t i;

	if (!bottlenecks)
		return;
	json_array_foreach(bottlenecks, i, bottleneck)
		paragraph(writer,
				  json_array_size(bottlenecks) == 1 ? ""
				  : i == 0							? "A: "
													: "B: ",
				  "%s", json_text_at(bottleneck, "text"));
	report_wait_shares(json_object_get(explanation, "sampled"), writer);
	writer_section(writer, NULL);
}

void
report_explanation(const json_t *explanation, const char *subject,
				   Writer *writer)
{
	json_t *sentence;
	size_t i;

	if (!explanation)
		return;
	writer_section(writer, "Why");
	add_waits(explanation, writer);
	paragraph(
		writer, "", "%s, from %.0f extra rounds%s%s:", subject,
		json_number_at(explanation, "rounds"),
		json_text_at(explanation, "event") ? " profiled with the perf event "
										   : "",
		json_text_at(explanation, "event") ? json_text_at(explanation, "event")
										   : "");
	json_array_foreach(json_object_get(explanation, "summary"), i, sentence)
		paragraph(writer, "- ", "%s", json_string_value(sentence));
	add_differences(json_object_get(explanation, "differences"), writer);
	report_count_functions(json_object_get(explanation, "counts"), writer);
	add_functions(json_object_get(explanation, "functions"), writer);
	add_plans(json_object_get(explanation, "plans"), writer);
	if (json_array_size(json_object_get(explanation, "notes")) > 0)
		writer_section(writer, NULL);
	json_array_foreach(json_object_get(explanation, "notes"), i, sentence)
		paragraph(writer, "Note: ", "%s", json_string_value(sentence));
}

void
report_explanations(const json_t *document, Writer *writer)
{
	json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(document, "cells"), i, cell)
	{
		g_autofree char *subject = g_strdup_printf(
			"%s in %s",
			summary_get(cell, sides) ? "What differs" : "Where the time goes",
			summary_get(cell, label));

		report_explanation(summary_get(cell, explanation), subject, writer);
	}
}
