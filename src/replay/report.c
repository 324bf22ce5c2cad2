/*
 * report.c
 *	  A replay as text: today's figures beside the published ones.
 */
#include "replay/report.h"

#include <math.h>

#include "common/json.h"
#include "common/text.h"
#include "report/parts.h"

static const char *
text_or_empty(const json_t *object, const char *key)
{
	const char *text = json_text_at(object, key);

	return text ? text : "";
}

static bool
has_series(const json_t *document)
{
	json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(document, "cells"), i, cell)
	{
		if (json_object_get(cell, "series"))
			return true;
	}
	return false;
}

static void
add_headings(Table *table, const json_t *document, const char *const *first,
			 const char *key)
{
	json_t *column;
	size_t i;

	table_head(table, ARGV(first[0], has_series(document) ? first[1] : NULL));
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
	double factor = streq(json_text_at(column, "unit"), "%") ? 100 : 1;
	const char *digits = json_text_at(column, "decimals");
	int decimals =
		digits ? (int) CLAMP(g_ascii_strtoll(digits, NULL, 10), 0, 9) : 0;

	mean *= factor;
	if (streq(metric, "top_lock"))
		table_text(table, json_text_at(
							  json_array_get(json_object_get(cell, "locks"), 0),
							  "lock"));
	else if (isnan(mean) || decimals == 0)
		table_number(table, round(mean));
	else if (streq(json_text_at(column, "interval"), "yes") &&
			 json_is_number(high))
		table_printf(table, "%.*f +-%.*f", decimals, mean, decimals,
					 json_number_value(high) * factor - mean);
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

/* A series is named once, on its first row. */
static void
add_label(Table *table, const json_t *cell, const json_t *previous,
		  bool with_clients)
{
	const char *series = json_text_at(cell, "series");

	table_row(table,
			  ARGV(!series ? json_text_at(cell, "label")
				   : streq(series, json_text_at(previous, "series")) ? ""
																	 : series));
	if (with_clients)
		table_printf(
			table, "%.0f%s", json_number_at(cell, "clients"),
			json_is_true(json_object_get(cell, "oversubscribed")) ? "*" : " ");
}

void
report_replay(const json_t *document, Writer *writer)
{
	const json_t *cells = json_object_get(document, "cells");
	const json_t *published = json_object_get(document, "published");
	g_autoptr(Table) table = table_new("lr");
	bool with_clients = has_series(document);
	bool oversubscribed = false;
	double rounds = INFINITY;
	json_t *item;
	json_t *column;
	size_t i;
	size_t j;

	add_headings(table, document,
				 ARGV(text_or_empty(document, "cell_heading"), "clients"),
				 "heading");
	add_headings(table, document, ARGV("", ""), "unit");
	json_array_foreach(cells, i, item)
	{
		add_label(table, item, i > 0 ? json_array_get(cells, i - 1) : NULL,
				  with_clients);
		json_array_foreach(json_object_get(document, "columns"), j, column)
			add_metric(table, item, column);
		add_published(table, json_object_get(item, "published"));
		rounds = MIN(rounds, json_number_at(item, "rounds"));
		oversubscribed |= json_is_true(json_object_get(item, "oversubscribed"));
	}

	writer_headline(writer, STYLE_PLAIN, "%s: %s",
					json_text_at(document, "name"),
					text_or_empty(document, "title"));
	report_conditions(document, json_array_get(cells, 0), writer);
	writer_section(writer, NULL);
	table_render(table, writer);
	if (oversubscribed)
		paragraph(writer, with_clients ? "* " : "",
				  "More clients than CPUs: this shows queuing, not scaling to "
				  "more cores.");
	writer_section(writer, NULL);
	json_array_foreach(json_object_get(document, "findings"), i, item)
		paragraph(writer, "- ", "%s", json_text_at(item, "text"));
	report_stalls(document, writer);
	report_warnings(document, writer);
	writer_section(writer, NULL);
	paragraph(
		writer, "", "Means of %.0f shuffled round%s; intervals are 95%%. %s %s",
		rounds, rounds == 1 ? "" : "s", text_or_empty(published, "credit"),
		text_or_empty(published, "note"));
}
