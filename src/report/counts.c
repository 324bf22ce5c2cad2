/*
 * counts.c
 *	  Instruction counts in a report: functions, lines, and what a count omits.
 */
#include "report/counts.h"

#include <math.h>

#include "analysis/counts.h"
#include "analysis/records.h"
#include "common/text.h"
#include "report/mail.h"
#include "report/parts.h"
#include "workload/metric_table.h"

/* The JSON has more of each. */
#define SHOWN_FUNCTIONS 10
#define SHOWN_MOVES 5
#define FUNCTIONS_WITH_LINES 3

/* As a share of all instructions */
#define LEAST_SHOWN_SHARE 0.0001

/* As a share of its function's difference */
#define LEAST_LINE_SHARE 0.02

static double
net_difference(const json_t *function)
{
	return json_number_at(function, "difference") -
		   json_number_at(function, "moved");
}

static char *
signed_number(double value)
{
	g_autofree char *digits = text_number(fabs(value));

	return g_strconcat(value > 0 ? "+" : value < 0 ? "-" : "", digits, NULL);
}

static void
add_change(Table *table, double difference, double whole)
{
	g_autofree char *text = signed_number(difference);

	table_text(table, isnan(difference) ? NULL : text);
	if (whole > 0 && difference != 0 && !isnan(difference))
		table_printf(table, "%+.2f%%", 100 * difference / whole);
}

static void
add_lines(const json_t *function, Writer *writer)
{
	json_t *line;
	size_t i;

	json_array_foreach(json_object_get(function, "lines"), i, line)
	{
		double difference =
			json_number_at(line, "b") - json_number_at(line, "a");
		g_autofree char *change = signed_number(difference);
		g_autofree char *place = g_strdup_printf(
			"%8s  %s:%.0f%s", change, json_text_at(line, "file"),
			json_number_at(line, "line"),
			json_flag_at(line, "only_a") ? " (in A's source)" : "");
		g_autofree char *text =
			text_shorten(json_text_at(line, "text"), writer->width - 14);

		if (i > 0 && difference / net_difference(function) < LEAST_LINE_SHARE)
			break;
		if (i == 0)
		{
			writer_section(writer, NULL);
			paragraph(writer, "", "The lines that differ most in %s:",
					  json_text_at(function, "name"));
		}
		verbatim(writer, "", place);
		verbatim(writer, "            ", text);
	}
}

static void
add_moves(const json_t *counts, Writer *writer)
{
	const json_t *moves = counts_get(counts, moves);
	g_autoptr(json_t) largest =
		json_largest(moves, "instructions", SHOWN_MOVES);
	json_t *move;
	size_t i;

	if (json_array_size(moves) == 0)
		return;
	writer_section(writer, NULL);
	paragraph(writer, "",
			  "Some instructions seem only to have moved to another function, "
			  "by inlining or renaming. They do not count as differences.%s",
			  json_array_size(moves) > SHOWN_MOVES ? " The largest moves are:"
												   : "");
	json_array_foreach(largest, i, move)
	{
		g_autofree char *amount =
			text_number(json_number_at(move, "instructions"));

		paragraph(writer, "- ", "%s moved from %s to %s.", amount,
				  json_text_at(move, "from"), json_text_at(move, "to"));
	}
}

void
report_count_functions(const json_t *counts, Writer *writer)
{
	const json_t *functions = counts_get(counts, functions);
	double total = counts_get(counts, a);
	g_autoptr(Table) table = table_new("lr");
	bool has_lines = false;
	size_t shown;

	table_head(table, ARGV("instructions per transaction", "A", "B",
						   "difference", "of A's total"));
	for (shown = 0; shown < MIN(json_array_size(functions), SHOWN_FUNCTIONS);
		 shown++)
	{
		const json_t *function = json_array_get(functions, shown);

		if (fabs(net_difference(function)) < LEAST_SHOWN_SHARE * total)
			break;
		has_lines |= json_array_size(json_object_get(function, "lines")) > 0;
		table_row(table, ARGV(json_text_at(function, "name")));
		table_number(table, json_number_at(function, "a"));
		table_number(table, json_number_at(function, "b"));
		add_change(table, net_difference(function), total);
		table_style(table,
					net_difference(function) > 0 ? STYLE_WORSE : STYLE_BETTER);
	}
	if (shown > 0)
	{
		writer_section(writer, NULL);
		table_render(table, writer);
	}
	if (shown > 0 && !has_lines)
		paragraph(writer, "",
				  "No lines are shown, because that needs the source of both "
				  "builds on the machine that counts.");
	for (size_t i = 0; i < MIN(shown, FUNCTIONS_WITH_LINES); i++)
		add_lines(json_array_get(functions, i), writer);
	add_moves(counts, writer);
}

static void
add_totals(const json_t *cell, Writer *writer)
{
	const char *const rows[][2] = {
		{"instructions", METRIC(instructions)},
		{"system calls", METRIC(system_calls_per_transaction)},
		{"bytes from malloc", METRIC(allocated_bytes_per_transaction)},
		{"buffer accesses", METRIC(buffer_requests)},
		{"buffers read", METRIC(buffer_reads)},
		{"WAL bytes", METRIC(wal_bytes)}};
	g_autoptr(Table) table = table_new("lr");

	table_head(table,
			   ARGV("per transaction", "A", "B", "difference", "change"));
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
	{
		const Metric *metric = metric_standard(rows[i][1]);
		double a =
			metric_value(metric, side_get(report_side(cell, 0), metrics));
		double b =
			metric_value(metric, side_get(report_side(cell, 1), metrics));

		table_row(table, ARGV(rows[i][0]));
		table_number(table, a);
		table_number(table, b);
		add_change(table, b - a, a);
	}
	table_render(table, writer);
}

void
report_counted_cell(const json_t *cell, Writer *writer)
{
	const json_t *counts = summary_get(cell, counts);
	double transactions = counts_get(counts, transactions);
	bool cached_a = json_is_true(json_array_get(counts_get(counts, cached), 0));
	bool cached_b = json_is_true(json_array_get(counts_get(counts, cached), 1));

	if (!counts)
		return;
	paragraph(
		writer, "",
		"%s: Each side was counted %.0f time%s, on new data each time. A "
		"count covers %.0f transaction%s.%s",
		summary_get(cell, label), verdict_get(cell, rounds),
		plural(verdict_get(cell, rounds)), transactions, plural(transactions),
		cached_a && cached_b ? " Earlier counts of both sides were reused."
		: cached_a			 ? " Earlier counts of A were reused."
		: cached_b			 ? " Earlier counts of B were reused."
							 : "");
	add_totals(cell, writer);
	report_count_functions(counts, writer);
}

static const char *
first_counter(const json_t *tests)
{
	json_t *test;
	size_t i;

	json_array_foreach(tests, i, test)
	{
		if (summary_get(test, counts))
			return counts_get(summary_get(test, counts), counter);
	}
	return NULL;
}

void
report_count_caveat(const json_t *tests, const json_t *command, Writer *writer)
{
	const char *counter = first_counter(tests);
	bool is_callgrind = streq(counter, "callgrind");

	if (!counter)
		return;
	writer_section(writer, NULL);
	paragraph(
		writer, "",
		"The counts come from %s. They cover the user-space instructions of "
		"the backend, its parallel workers and checkpoints. They leave out the "
		"kernel, the client%s. fsync and autovacuum were off unless you set "
		"them.%s",
		is_callgrind				 ? "callgrind"
		: streq(counter, "hardware") ? "the CPU's own counters"
									 : "task-clock, which is only for testing",
		is_callgrind ? ", other background processes and pgstat_report_stat()"
					 : " and other background processes",
		is_callgrind ? "" : " Only callgrind can name functions.");
	writer_section(writer, NULL);
	paragraph(writer, "",
			  "A count is not a time: it does not show cache misses, waits for "
			  "locks, or I/O.%s",
			  command ? " To time the same work, run:" : "");
	report_command(command, writer);
}
