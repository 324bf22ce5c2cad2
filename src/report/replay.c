/*
 * replay.c
 *	  A replay as text: today's figures beside the published ones.
 */
#include <math.h>

#include "common/json.h"
#include "common/text.h"
#include "report/report.h"
#include "report/table.h"

static const char *
text_or_empty(const json_t *object, const char *key)
{
	const char *text = json_text_at(object, key);

	return text ? text : "";
}

static void
add_headings(Table *table, const json_t *document, const char *first,
			 const char *key)
{
	json_t *column;
	size_t i;

	table_row(table, NULL);
	table_text(table, first);
	json_array_foreach(json_object_get(document, "columns"), i, column)
		table_text(table, text_or_empty(column, key));
	table_text(table,
			   text_or_empty(json_object_get(document, "published"), key));
}

static void
add_metric(Table *table, const json_t *cell, const json_t *column)
{
	const char *metric = json_text_at(column, "metric");
	double mean = json_number_at(json_object_get(cell, "metrics"), metric);
	const json_t *high = json_array_get(
		json_object_get(json_object_get(cell, "intervals"), metric), 1);
	const char *digits = json_text_at(column, "decimals");
	int decimals =
		digits ? (int) CLAMP(g_ascii_strtoll(digits, NULL, 10), 0, 9) : 0;

	if (isnan(mean) || decimals == 0)
		table_number(table, round(mean));
	else if (streq(json_text_at(column, "interval"), "yes") &&
			 json_is_number(high))
		table_printf(table, "%.*f +-%.*f", decimals, mean, decimals,
					 json_number_value(high) - mean);
	else
		table_printf(table, "%.*f", decimals, mean);
}

static void
add_published(Table *table, const json_t *figures)
{
	g_autoptr(GString) range = g_string_new(NULL);
	json_t *figure;
	size_t i;

	json_array_foreach(figures, i, figure)
	{
		g_autofree char *number = text_number(json_number_value(figure));

		g_string_append_printf(range, "%s%s", i > 0 ? "-" : "", number);
	}
	table_text(table, range->str);
}

void
report_replay(const json_t *document, GString *out)
{
	const json_t *cells = json_object_get(document, "cells");
	const json_t *published = json_object_get(document, "published");
	g_autoptr(Table) table = table_new("lr");
	double rounds = INFINITY;
	json_t *item;
	json_t *column;
	size_t i;
	size_t j;

	add_headings(table, document, text_or_empty(document, "cell_heading"),
				 "heading");
	add_headings(table, document, "", "unit");
	json_array_foreach(cells, i, item)
	{
		table_row(table, NULL);
		table_text(table, json_text_at(item, "label"));
		json_array_foreach(json_object_get(document, "columns"), j, column)
			add_metric(table, item, column);
		add_published(table, json_object_get(item, "published"));
		rounds = MIN(rounds, json_number_at(item, "rounds"));
	}

	paragraph(out, "", "%s: %s", json_text_at(document, "name"),
			  text_or_empty(document, "title"));
	report_conditions(document, json_array_get(cells, 0), out);
	g_string_append_c(out, '\n');
	table_render(table, out);
	g_string_append_c(out, '\n');
	json_array_foreach(json_object_get(document, "findings"), i, item)
		paragraph(out, "- ", "%s", json_text_at(item, "text"));
	g_string_append_c(out, '\n');
	paragraph(out, "",
			  "Means of %.0f shuffled rounds, with 95%% intervals. %s %s",
			  rounds, text_or_empty(published, "credit"),
			  text_or_empty(published, "note"));
}
