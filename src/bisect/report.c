/*
 * report.c
 *	  A bisect as text, fit for a bug report.
 */
#include "bisect/report.h"

#include <math.h>

#include "common/json.h"
#include "common/text.h"
#include "report/mail.h"
#include "report/parts.h"
#include "workload/metric_table.h"

#define PATH_NAME_WIDTH 48

/*
 * A SPEC or a kernel as it is; a commit by the start of its id, and its subject
 * if wanted.
 */
static char *
name_of(const json_t *document, const char *id, bool with_subject)
{
	const char *subject = json_text_at(
		json_object_get(json_object_get(document, "commits"), id), "subject");

	return with_subject && subject
			   ? g_strdup_printf("%.12s \"%s\"", id, subject)
			   : text_short_id(id);
}

/* As in "wal_bytes per transaction" */
static char *
metric_label(const json_t *document)
{
	Metric metric = metric_of_definition(document);

	return g_strconcat(metric.name,
					   !metric.per					  ? NULL
					   : streq(metric.per, "seconds") ? " per second"
													  : " per transaction",
					   NULL);
}

/* Only wall-clock time says that a server is slower; WAL volume does not. */
static bool
is_speed(const json_t *document)
{
	return metric_of_definition(document).flags & METRIC_ELAPSED;
}

/* "Slower", or as in "Higher wal_bytes per transaction" */
static char *
direction_of(const json_t *document, bool is_worse)
{
	bool higher_is_better =
		metric_of_definition(document).flags & METRIC_HIGHER_IS_BETTER;
	g_autofree char *metric = metric_label(document);

	if (is_speed(document))
		return g_strdup(is_worse ? "Slower" : "Faster");
	return g_strconcat(is_worse == higher_is_better ? "Lower " : "Higher ",
					   metric, NULL);
}

static char *
size_of(const json_t *document, const json_t *test)
{
	g_autofree char *before = text_number(json_number_at(test, "value_before"));
	g_autofree char *after = text_number(json_number_at(test, "value_after"));
	g_autofree char *metric = metric_label(document);
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s went from %s to %s", metric, before, after);
	if (!isnan(json_number_at(test, "high")))
		g_string_append_printf(
			text, ", %s %.4gx (95%% interval %.4g to %.4g)",
			is_speed(document) ? "a speed of" : "a ratio (below 1 is worse) of",
			json_number_at(test, "speed_ratio"), json_number_at(test, "low"),
			json_number_at(test, "high"));
	g_string_append_printf(text, ", in %.0f rounds",
						   json_number_at(test, "rounds"));
	return g_string_free(text, FALSE);
}

/* Folded like other text, a command would no longer run. */
static void
add_command(const char *command, Writer *writer)
{
	g_auto(GStrv) words = NULL;
	g_autoptr(json_t) array = NULL;
	g_autoptr(GString) folded = g_string_new(NULL);

	if (writer->format != WRITER_MAIL ||
		!g_shell_parse_argv(command, NULL, &words, NULL))
	{
		verbatim(writer, "    ", command);
		return;
	}
	array = json_from_strings((const char *const *) words);
	mail_command(array, folded);
	verbatim(writer, "", folded->str);
}

static void
add_change(const json_t *document, const json_t *change, Writer *writer)
{
	const char *kind = json_text_at(change, "kind");
	Style style = style_of(json_text_at(change, "verdict"));
	g_autofree char *way = direction_of(document, style == STYLE_WORSE);
	g_autofree char *before =
		name_of(document, json_text_at(change, "before"), false);
	g_autofree char *first =
		name_of(document, json_text_at(change, "first"), streq(kind, "step"));
	g_autofree char *size = size_of(document, change);

	if (streq(kind, "slide"))
		writer_headline(
			writer, style,
			"%s by degrees from %s to %s: no one step accounts for it.", way,
			before, first);
	else if (streq(kind, "range"))
		writer_headline(
			writer, style,
			"%s somewhere after %s, up to %s. What lies between could "
			"not be tested, or was not searched.",
			way, before, first);
	else
		writer_headline(writer, style, "%s at %s", way, first);
	if (streq(kind, "step") && json_text_at(change, "author"))
		paragraph(writer, "    ", "by %s, %s", json_text_at(change, "author"),
				  json_text_at(change, "date"));
	paragraph(writer, "    ", "against %s: %s", before, size);
	add_command(json_text_at(change, "reproduce"), writer);
	writer_section(writer, NULL);
}

static void
add_no_change(const json_t *document, Writer *writer)
{
	const char *verdict = json_text_at(document, "verdict");

	if (streq(verdict, "same"))
		writer_headline(
			writer, STYLE_PLAIN, "No change: %s within %g%% of each other.",
			json_object_get(document, "steps") ? "neighbours, and the ends, are"
											   : "the ends are",
			json_number_at(document, "margin"));
	else if (streq(verdict, "failed"))
		writer_headline(writer, STYLE_PLAIN, "The ends could not be compared.");
	else
		writer_headline(writer, STYLE_PLAIN,
						"The evidence is too weak to name a change.");
	writer_section(writer, NULL);
}

static void
add_ratio(Table *table, const json_t *test)
{
	if (isnan(json_number_at(test, "speed_ratio")))
		return;
	table_printf(table, "%.4gx", json_number_at(test, "speed_ratio"));
	if (isnan(json_number_at(test, "high")))
		table_text(table, NULL);
	else
		table_printf(table, "%.4g to %.4g", json_number_at(test, "low"),
					 json_number_at(test, "high"));
	table_number(table, json_number_at(test, "rounds"));
	table_plot_ratio(table, test);
}

void
report_path(const json_t *document, Writer *writer)
{
	g_autoptr(Table) table = table_new("lllr");
	json_t *step;
	size_t i;

	if (!json_object_get(document, "path"))
		return;
	table_head(table, ARGV("build", "against", "to test the", "speed",
						   "95% interval", "rounds"));
	json_array_foreach(json_object_get(document, "path"), i, step)
	{
		g_autofree char *a = name_of(document, json_text_at(step, "a"), false);
		g_autofree char *b = name_of(document, json_text_at(step, "b"), true);
		g_autofree char *brief = text_shorten(b, PATH_NAME_WIDTH);
		const char *purpose = json_text_at(step, "purpose");

		table_row(table, ARGV(brief, a,
							  streq(purpose, "search")	  ? "range"
							  : streq(purpose, "confirm") ? "suspect"
														  : "ends"));
		if (json_is_true(json_object_get(step, "failed")))
			table_text(table, "failed");
		else
			add_ratio(table, step);
	}
	writer_section(writer, "The search, step by step");
	table_render(table, writer);
}

static void
add_explanations(const json_t *document, Writer *writer)
{
	json_t *change;
	size_t i;

	json_array_foreach(json_object_get(document, "changes"), i, change)
	{
		g_autofree char *before =
			name_of(document, json_text_at(change, "before"), false);
		g_autofree char *first =
			name_of(document, json_text_at(change, "first"), false);
		g_autofree char *subject = g_strdup_printf(
			"What differs between %s (A) and %s (B)", before, first);

		report_explanation(json_object_get(change, "explanation"), subject,
						   writer);
	}
}

static void
add_steps(const json_t *document, Writer *writer)
{
	g_autoptr(Table) table = table_new("lllr");
	json_t *step;
	size_t i;

	table_head(table, ARGV("from", "to", "is", "speed", "95% interval",
						   "rounds", "transactions"));
	json_array_foreach(json_object_get(document, "steps"), i, step)
	{
		g_autofree char *before =
			name_of(document, json_text_at(step, "before"), false);
		g_autofree char *first =
			name_of(document, json_text_at(step, "first"), false);

		table_row(table, ARGV(before, first, json_text_at(step, "verdict")));
		table_style(table, style_of(json_text_at(step, "verdict")));
		add_ratio(table, step);
		if (!isnan(json_number_at(step, "speed_ratio")))
			table_number(table, json_number_at(step, "observed_transactions"));
	}
	table_render(table, writer);
	writer_section(writer, NULL);
}

static void
add_failures(const json_t *document, const char *list, const char *lead,
			 Writer *writer)
{
	json_t *build;
	size_t i;

	json_array_foreach(json_object_get(document, list), i, build)
	{
		g_autofree char *name =
			name_of(document, json_text_at(build, "id"), true);
		g_autofree char *cause =
			text_capture("(.*)", json_text_at(build, "error"));

		paragraph(writer, lead, "%s: %s", name, cause);
	}
}

void
report_bisect(const json_t *document, Writer *writer)
{
	const json_t *ends = json_object_get(document, "ends");
	const json_t *suspect = json_object_get(document, "suspect");
	g_autofree char *measuring =
		text_duration(json_number_at(document, "measuring_seconds"));
	g_autofree char *building =
		text_duration(json_number_at(document, "build_seconds"));
	json_t *item;
	size_t i;

	json_array_foreach(json_object_get(document, "changes"), i, item)
		add_change(document, item, writer);
	if (i == 0)
		add_no_change(document, writer);
	if (json_array_size(json_object_get(document, "steps")) > 0)
		add_steps(document, writer);

	if (json_object_get(ends, "value_before"))
	{
		g_autofree char *size = size_of(document, ends);
		g_autoptr(GString) observed = g_string_new(NULL);

		if (streq(json_text_at(ends, "verdict"), "same"))
			report_observed(ends, observed);
		paragraph(writer, "Ends: ", "%s: %s.%s", json_text_at(ends, "verdict"),
				  size, observed->str);
	}
	if (suspect)
	{
		g_autofree char *before =
			name_of(document, json_text_at(suspect, "before"), false);
		g_autofree char *first =
			name_of(document, json_text_at(suspect, "first"), false);

		paragraph(writer, "",
				  "Not confirmed: the search last leant to somewhere after %s, "
				  "up to %s.",
				  before, first);
	}
	add_failures(document, "untested", "Not tested: ", writer);
	add_failures(document, "unreliable",
				 "Failed in one comparison, but ran in another: ", writer);
	if (!json_is_true(json_object_get(document, "finished")))
		paragraph(writer, "",
				  "It was cut short. To go on: pgdyno bisect --resume %s",
				  json_text_at(document, "id"));
	report_warnings(document, writer);
	add_explanations(document, writer);

	writer_section(writer, NULL);
	paragraph(writer, "",
			  "%s: %.0f %s tried along a line of %.0f, in %.0f rounds; %s "
			  "measuring and "
			  "%s building.",
			  json_text_at(document, "label"),
			  json_number_at(document, "builds"),
			  json_text_at(document, "fixed_build") ? "kernels" : "builds",
			  json_number_at(document, "candidates") + 1,
			  json_number_at(document, "rounds"), measuring, building);
	report_conditions(document, NULL, writer);
}
