/*
 * measurements.c
 *	  What was measured in a cell, and the tables of its metrics.
 */
#include "report/measurements.h"

#include "analysis/records.h"
#include "common/text.h"
#include "workload/metric_table.h"

#define RATE_COLUMNS                                                           \
	ARGV("tps", "p50_ms", "p99_ms", "max_ms", "cpu_us_per_transaction",        \
		 "wal_bytes_per_transaction")

/* These exist only if an option asked for them. */
#define OPTIONAL_METRICS                                                       \
	ARGV("planning_ms", "connect_ms", "lag_ms", "retried_transactions",        \
		 "retries", "late_transactions", "skipped_transactions",               \
		 "load_wal_bytes", "standby_lag_bytes", "standby_cpu_seconds")

static const char *const stages[][2] = {
	{"recovery", "crash recovery, from the start of redo to its end"},
	{"replay", "a hot standby's replay, from WAL files that it already has"},
	{"decoding", "decoding with pgoutput, through SQL"},
	{"apply", "a subscriber's apply, from the first transaction to the last"}};

static const json_t *
metrics_of(const json_t *cell, int side)
{
	const json_t *sides = summary_get(cell, sides);

	return side_get(sides ? json_array_get(sides, side) : cell, metrics);
}

static const char *
option_of(const json_t *cell, const char *key)
{
	return json_text_at(json_object_get(summary_get(cell, workload), "options"),
						key);
}

void
measurements_describe(const json_t *cell, GString *text)
{
	const json_t *metrics = metrics_of(cell, 0);
	g_autofree char *load = text_number(summary_get(cell, load_transactions));

	for (size_t i = 0; i < G_N_ELEMENTS(stages); i++)
		if (streq(summary_get(cell, timed), stages[i][0]) &&
			summary_has(cell, load_transactions))
			g_string_append_printf(
				text,
				" The time is that of %s, for the WAL of %s run%s of the "
				"work.",
				stages[i][1], load,
				plural(summary_get(cell, load_transactions)));
	if (text_matches("(?i)^(yes|on|true)$", option_of(cell, "plan_only")))
		g_string_append(text, " The queries were planned with EXPLAIN, and "
							  "were not executed.");
	if (text_matches("(?i)^(yes|on|true)$", option_of(cell, "connect")))
		g_string_append(text, " Each transaction had a new connection.");
	if (option_of(cell, "rate"))
		g_string_append_printf(text,
							   " Transactions arrived at %s per second, and "
							   "their latency includes the lag behind that "
							   "schedule.",
							   option_of(cell, "rate"));
	if (option_of(cell, "standby") && metrics_has(metrics, standby_lag_bytes))
		g_string_append(text, " A standby on the same machine streamed and "
							  "replayed the WAL.");
}

/* A job lasts until its last client ends. */
double
measurements_time_ms(const json_t *cell, int side)
{
	const json_t *metrics = metrics_of(cell, side);

	return streq(summary_get(cell, timed), "job")
			   ? 1000 * metrics_get(metrics, seconds)
			   : metrics_get(metrics, mean_ms);
}

Table *
measurements_table(bool is_timed)
{
	Table *table = table_new("lr");

	table_head(table, is_timed ? ARGV("", "mean ms", "max ms", "CPU ms", "WAL",
									  "peak memory")
							   : ARGV("", "tps", "p50 ms", "p99 ms", "max ms",
									  "CPU us/tx", "WAL bytes/tx"));
	return table;
}

void
measurements_add_row(Table *table, const char *label, const json_t *cell,
					 int side)
{
	const json_t *metrics = metrics_of(cell, side);
	double time = measurements_time_ms(cell, side);

	/* The time of a job is for all of its clients, so the rest must be too. */
	double runs =
		streq(summary_get(cell, timed), "job") ? summary_get(cell, clients) : 1;

	table_row(table, ARGV(label));
	if (!summary_get(cell, timed))
	{
		for (const char *const *metric = RATE_COLUMNS; *metric; metric++)
			table_number(table, json_number_at(metrics, *metric));
		table_plot(table, PLOT_BAR, (double[]){metrics_get(metrics, tps)}, 1);
		return;
	}
	table_number(table, time);
	table_number(table, metrics_get(metrics, max_ms));
	table_number(table,
				 runs * metrics_get(metrics, cpu_us_per_transaction) / 1000);
	table_amount(table, runs * metrics_get(metrics, wal_bytes_per_transaction),
				 "bytes");
	table_amount(table, metrics_get(metrics, peak_memory_bytes), "bytes");
}

static bool
is_other(const json_t *document, const json_t *cell, const char *name)
{
	bool is_timed = summary_get(cell, timed) != NULL;

	if (streq(name, METRIC(failed_transactions)))
		return metrics_get(metrics_of(cell, 0), failed_transactions) > 0 ||
			   metrics_get(metrics_of(cell, 1), failed_transactions) > 0;
	if (streq(name, METRIC(mean_ms)) && option_of(cell, "rate"))
		return !is_timed;
	if (!metric_standard(name) || g_strv_contains(OPTIONAL_METRICS, name))
		return true;
	return streq(name, json_text_at(document, "metric")) &&
		   !g_strv_contains(
			   is_timed ? ARGV("tps", "mean_ms", "max_ms", "peak_memory_bytes")
						: RATE_COLUMNS,
			   name);
}

void
measurements_render_others(const json_t *document, const json_t *cell,
						   Writer *writer)
{
	g_autoptr(Table) table = table_new("lr");
	int nsides = summary_get(cell, sides) ? 2 : 1;
	bool any = false;
	const char *name;
	json_t *value;

	table_head(table, nsides == 2 ? ARGV("per round", "A", "B")
								  : ARGV("per round", "value"));
	json_object_foreach((json_t *) metrics_of(cell, 0), name, value)
	{
		if (!is_other(document, cell, name))
			continue;
		table_row(table, ARGV(name));
		for (int side = 0; side < nsides; side++)
			table_amount(table, json_number_at(metrics_of(cell, side), name),
						 metric_named(name).unit);
		any = true;
	}
	if (!any)
		return;
	writer_section(writer, NULL);
	table_render(table, writer);
}
