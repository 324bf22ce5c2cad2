/*
 * parts.c
 *	  The paragraphs that several kinds of report share.
 */
#include "report/parts.h"

#include <math.h>

#include "analysis/cell_summary.h"
#include "common/json.h"
#include "common/text.h"
#include "report/mail.h"
#include "report/measurements.h"
#include "workload/metric_table.h"

/* The JSON has all of them. */
#define SHOWN_LINES 24

#define LISTED_STALLS 10

int
report_sides(const json_t *cell)
{
	return summary_get(cell, sides) ? 2 : 1;
}

/* A cell with one side has that side's fields itself. */
const json_t *
report_side(const json_t *cell, int side)
{
	return report_sides(cell) == 1
			   ? cell
			   : json_array_get(summary_get(cell, sides), side);
}

char *
report_side_title(const char *name, const json_t *cell, int side)
{
	return report_sides(cell) == 1
			   ? g_strdup(name)
			   : g_strdup_printf("%c: %s", 'A' + side, name);
}

const char *
report_side_name(const json_t *cell, int side)
{
	const char *name =
		json_string_value(json_array_get(summary_get(cell, names), side));

	return name ? name : side == 0 ? "A" : "B";
}

void
report_excerpt(const char *text, Writer *writer)
{
	g_autoptr(GString) spaced = g_string_new(text);
	g_auto(GStrv) lines = NULL;
	g_autofree char *rest = NULL;
	guint count;

	g_string_replace(spaced, "\t", "    ", 0);
	lines = g_strsplit(g_strchomp(spaced->str), "\n", -1);
	count = g_strv_length(lines);
	for (guint i = 0; i < MIN(count, SHOWN_LINES); i++)
		verbatim(writer, "    ", *lines[i] ? lines[i] : " ");
	if (count > SHOWN_LINES)
		verbatim(writer, "    ",
				 rest =
					 g_strdup_printf("[%u more lines]", count - SHOWN_LINES));
}

/* If a mail folded the command like other text, it would no longer run. */
void
report_command(const json_t *words, Writer *writer)
{
	g_autoptr(GString) text = g_string_new(NULL);
	json_t *word;
	size_t i;

	if (!words)
		return;
	if (writer->format == WRITER_MAIL)
		mail_command(words, text);
	else
		json_array_foreach(words, i, word)
		{
			g_autofree char *quoted = text_shell_word(json_string_value(word));

			g_string_append_printf(text, "%s%s", i > 0 ? " " : "    ", quoted);
		}
	verbatim(writer, "", text->str);
}

/* One paragraph on the build, the size of the work and the machine. */
void
report_conditions(const json_t *document, const json_t *cell, Writer *writer)
{
	const json_t *machine = json_object_get(document, "machine");
	const json_t *build = summary_get(cell, build);
	const char *cpu = json_text_at(machine, "cpu");
	const char *kernel = json_text_at(machine, "kernel");
	g_autoptr(GString) text = g_string_new(NULL);
	const char *name;
	json_t *value;

	if (build)
		g_string_printf(text, "PostgreSQL %s (%s); ",
						json_text_at(build, "version"),
						json_text_at(build, "spec"));
	json_object_foreach(
		json_object_get(summary_get(cell, workload), "variables"), name, value)
		g_string_append_printf(text, "%s=%s; ", name, json_string_value(value));
	if (json_text_at(machine, "host"))
		g_string_append_printf(text, "on %s; ", json_text_at(machine, "host"));
	if (!json_object_get(machine, "cpus"))
		g_string_append(text, "the machine is not known yet");
	else
		g_string_append_printf(
			text, "%s, %.0f CPU%s%s%s, %s",
			cpu ? cpu : json_text_at(machine, "architecture"),
			json_number_at(machine, "cpus"),
			plural(json_number_at(machine, "cpus")), kernel ? ", Linux " : "",
			kernel ? kernel : "", json_text_at(machine, "file_system"));
	paragraph(writer, "", "%s", text->str);
}

void
report_method(const json_t *cell, GString *text)
{
	const char *reason = summary_get(cell, reason);

	measurements_describe(cell, text);
	if (!summary_get(cell, method))
		g_string_append(text, " It was not measured.");
	else if (streq(summary_get(cell, method), "slices"))
		g_string_append_printf(text,
							   " A and B ran interleaved, in slices of at "
							   "least %.0f ms; %s.",
							   1000 * summary_get(cell, slice), reason);
	else if (report_sides(cell) == 2)
		g_string_append_printf(
			text, " A and B ran one after the other, because %s.", reason);
	else if (streq(summary_get(cell, driver), "pgbench"))
		g_string_append_printf(
			text, " pgdyno's own load driver was not used, because %s.",
			reason);

	if (summary_get(cell, foreground_only))
		g_string_append_printf(
			text,
			" No round included a complete checkpoint or vacuum, so their cost "
			"is left out.%s",
			streq(summary_get(cell, timed), "job")
				? ""
				: " Use --steady to include it.");
	else if (summary_get(cell, writes))
		g_string_append_printf(text,
							   " Complete checkpoints during the rounds: %.0f. "
							   "Complete vacuums: %.0f.",
							   summary_get(cell, checkpoints),
							   summary_get(cell, vacuums));
}

void
report_warnings(const json_t *document, Writer *writer)
{
	json_t *warning;
	size_t i;

	json_array_foreach(json_object_get(document, "warnings"), i, warning)
	{
		if (i == 0)
			writer_section(writer, NULL);
		paragraph(writer, "Warning: ", "%s", json_text_at(warning, "text"));
	}
}

void
report_stalls(const json_t *document, Writer *writer)
{
	g_autoptr(json_t) all = json_array();
	g_autoptr(json_t) longest = NULL;
	g_autoptr(Table) table = table_new("lrr|rrl");
	json_t *cell;
	json_t *stall;
	size_t i;
	size_t j;

	json_array_foreach(json_object_get(document, "cells"), i, cell)
		json_array_foreach(summary_get(cell, stalls), j, stall)
		{
			json_t *labelled = json_copy(stall);

			json_copy_fields(labelled, cell, ARGV("label"));
			json_array_append_new(all, labelled);
		}
	if (json_array_size(all) == 0)
		return;

	longest = json_largest(all, "seconds", LISTED_STALLS);
	table_head(table, ARGV("longest stalls", "round", "start s", "length s",
						   "tps", "during", "top lock"));
	json_array_foreach(longest, i, stall)
	{
		bool checkpoint = json_is_true(json_object_get(stall, "checkpoint"));
		bool vacuum = json_is_true(json_object_get(stall, "vacuum"));

		table_row(table, ARGV(json_text_at(stall, "label")));
		for (const char *const *key = ARGV("round", "start", "seconds", "tps");
			 *key; key++)
			table_number(table, json_number_at(stall, *key));
		table_text(table, checkpoint && vacuum ? "checkpoint, vacuum"
						  : checkpoint		   ? "checkpoint"
						  : vacuum			   ? "vacuum"
											   : NULL);
		table_text(table, json_text_at(stall, "top_lock"));
	}
	writer_section(writer, NULL);
	table_render(table, writer);
}

void
report_wait_totals(Table *table, const json_t *group)
{
	table_number(table, json_number_at(group, "waits"));
	table_number(table, json_number_at(group, "wait_time"));
	table_number(table, json_number_at(group, "max_wait_time"));
}

void
report_locks(const json_t *locks, Writer *writer)
{
	g_autoptr(Table) table = table_new("ll|r");
	json_t *lock;
	size_t i;

	table_head(table, ARGV("lock", "mode", "waits", "total ms", "longest ms"));
	json_array_foreach(locks, i, lock)
	{
		table_row(table,
				  ARGV(json_text_at(lock, "lock"), json_text_at(lock, "mode")));
		report_wait_totals(table, lock);
		table_plot(table, PLOT_BAR,
				   (double[]){json_number_at(lock, "wait_time")}, 1);
	}
	if (json_array_size(locks) > 0)
		table_render(table, writer);
	else
		paragraph(writer, "", "No process waited for an LWLock.");
}
