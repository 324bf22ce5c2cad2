/*
 * report.c
 *	  A replay as text: its findings, then its figures beside the published.
 */
#include "replay/report.h"

#include <math.h>

#include "analysis/records.h"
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
has_client_sweep(const json_t *document)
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

	table_head(table,
			   ARGV(first[0], has_client_sweep(document) ? first[1] : NULL));
	json_array_foreach(json_object_get(document, "columns"), i, column)
		table_text(table, text_or_empty(column, key));
	table_text(table,
			   text_or_empty(json_object_get(document, "published"), key));
}

static void
add_metric(Table *table, const json_t *cell, const json_t *column)
{
	const char *metric = json_text_at(column, "metric");
	double mean = json_number_at(summary_get(cell, metrics), metric);
	const json_t *high = json_array_get(
		json_object_get(summary_get(cell, intervals), metric), 1);
	double factor = streq(json_text_at(column, "unit"), "%") ? 100 : 1;
	const char *digits = json_text_at(column, "decimals");
	int decimals =
		digits ? (int) CLAMP(g_ascii_strtoll(digits, NULL, 10), 0, 9) : 0;

	mean *= factor;
	if (streq(metric, "top_lock"))
		table_text(
			table,
			json_text_at(json_array_get(summary_get(cell, locks), 0), "lock"));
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

/* Cells that differ only in their clients are named once, on the first row. */
static void
add_label(Table *table, const json_t *cell, const json_t *previous,
		  bool with_clients)
{
	const char *series = summary_get(cell, series);

	table_row(table,
			  ARGV(!series ? summary_get(cell, label)
				   : streq(series, json_text_at(previous, "series")) ? ""
																	 : series));
	if (with_clients)
		table_printf(table, "%.0f%s", summary_get(cell, clients),
					 summary_get(cell, oversubscribed) ? "*" : " ");
}

/* The first finding is the replay's conclusion. */
static void
add_findings(const json_t *document, Writer *writer)
{
	const json_t *findings = json_object_get(document, "findings");
	const json_t *first = json_array_get(findings, 0);

	writer_headline(writer, STYLE_PLAIN, "%s: %s",
					json_text_at(document, "name"),
					first ? json_text_at(first, "conclusion")
						  : text_or_empty(document, "title"));
	if (*text_or_empty(first, "detail"))
		paragraph(writer, "", "%s", json_text_at(first, "detail"));
	if (json_array_size(findings) > 1)
		writer_section(writer, "Other findings");
	for (size_t i = 1; i < json_array_size(findings); i++)
		paragraph(writer, "- ", "%s",
				  json_text_at(json_array_get(findings, i), "text"));
}

static void
add_table(const json_t *document, Writer *writer)
{
	const json_t *cells = json_object_get(document, "cells");
	bool with_clients = has_client_sweep(document);
	g_autoptr(Table) table = table_new(with_clients ? "lr|r" : "lr");
	bool oversubscribed = false;
	json_t *cell;
	json_t *column;
	size_t i;
	size_t j;

	add_headings(table, document,
				 ARGV(text_or_empty(document, "cell_heading"), "clients"),
				 "heading");
	add_headings(table, document, ARGV("", ""), "unit");
	json_array_foreach(cells, i, cell)
	{
		add_label(table, cell, i > 0 ? json_array_get(cells, i - 1) : NULL,
				  with_clients);
		json_array_foreach(json_object_get(document, "columns"), j, column)
			add_metric(table, cell, column);
		add_published(table, summary_get(cell, published));
		oversubscribed |= summary_get(cell, oversubscribed);
	}
	table_render(table, writer);
	if (oversubscribed)
		paragraph(writer, with_clients ? "* " : "",
				  "There are more clients than CPUs, so clients queue for a "
				  "CPU. Such figures do not show scaling to more cores.");
}

static bool
shows_intervals(const json_t *document)
{
	json_t *column;
	size_t i;

	json_array_foreach(json_object_get(document, "columns"), i, column)
	{
		if (streq(json_text_at(column, "interval"), "yes"))
			return true;
	}
	return false;
}

static void
add_method(const json_t *document, Writer *writer)
{
	g_autoptr(GString) text = g_string_new(NULL);
	double fewest = INFINITY;
	double most = 0;
	bool ran_in_jobs = false;
	json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(document, "cells"), i, cell)
	{
		fewest = fmin(fewest, summary_get(cell, rounds));
		most = fmax(most, summary_get(cell, rounds));
		ran_in_jobs |= json_object_get(cell, "job") != NULL;
	}
	if (most == 0)
		return;
	g_string_append(text, "Each row of the table was measured in ");
	if (fewest < most)
		g_string_append_printf(text, "%.0f to ", fewest);
	g_string_append_printf(text, "%.0f round%s", most, plural(most));
	g_string_append(
		text,
		most > 1
			? ", and shows their means (or, for a maximum, the largest value)."
			: ".");
	if (!ran_in_jobs)
		g_string_append(text, " Each round took them in random order.");
	if (most > 1 && shows_intervals(document))
		g_string_append(text, " \"+-\" gives the 95% confidence interval.");
	paragraph(writer, "", "%s", text->str);
}

void
report_replay(const json_t *document, Writer *writer)
{
	const json_t *published = json_object_get(document, "published");

	add_findings(document, writer);
	writer_section(writer, "Measurements");
	if (json_text_at(document, "title"))
		paragraph(writer, "", "This replay, at size \"%s\", measures %s.",
				  json_text_at(document, "size"),
				  json_text_at(document, "title"));
	writer_section(writer, NULL);
	add_table(document, writer);
	report_stalls(document, writer);
	report_warnings(document, writer);

	writer_section(writer, NULL);
	add_method(document, writer);
	if (published)
		paragraph(writer, "", "%s %s", text_or_empty(published, "credit"),
				  text_or_empty(published, "note"));
	report_conditions(document,
					  json_array_get(json_object_get(document, "cells"), 0),
					  writer);
}
