/*
 * metrics.c
 *	  The names of metrics, and those that a workload defines for itself.
 */
#include "samples/metrics.h"

#include <math.h>

#include "common/command.h"
#include "common/ini.h"
#include "common/json.h"
#include "common/text.h"

/* What a server's sample may have, whatever the workload */
static const char *const standard_metrics[] = {
	/* From the driver */
	"seconds", "transactions", "tps", "p50_ms", "p99_ms", "max_ms",
	"driver_seconds", "driver_share",
	/* From the kernel and the log */
	"cpu_seconds", "cpu_us_per_transaction", "user_seconds", "system_seconds",
	"background_seconds", "io_wait_share", "other_load_share",
	"context_switches", "storage_read_bytes", "checkpoints", "vacuums",
	/* From the server */
	"rows_read", "non_hot_updates", "index_buffer_requests", "temp_bytes",
	"write_transactions", "wal_bytes", "wal_bytes_per_transaction",
	"wal_records", "data_bytes", "written_bytes", "buffer_requests",
	"buffer_hits", "buffer_reads", "evictions", "eviction_write_seconds",
	/* From pg_dyno */
	"forced_wal_flushes", "forced_wal_flush_seconds", "lwlock_waits",
	"lwlock_wait_seconds", "wal_insert_wait_seconds",
	"buffer_mapping_wait_seconds", "procarray_wait_seconds", NULL};

static void
add_keys(GPtrArray *names, json_t *section)
{
	const char *name;
	json_t *value;

	json_object_foreach(section, name, value)
		args_add(names, ARGV(name));
}

static GPtrArray *
measured_names(const Workload *workload)
{
	GPtrArray *names = args_new(standard_metrics);

	add_keys(names, workload->metrics);
	return names;
}

GPtrArray *
metrics_names(const Workload *workload)
{
	GPtrArray *names = measured_names(workload);

	add_keys(names, workload->ratios);
	return names;
}

bool
metrics_check_name(GPtrArray *names, const char *name, const char *where,
				   GError **error)
{
	g_autofree char *hint = NULL;

	if (g_strv_contains(args_end(names), name))
		return true;
	hint = text_suggest(name, args_end(names));
	return refuse(error, "%s: there is no metric \"%s\"%s", where, name,
				  *hint ? hint
						: HINT "use one from the manual's results.md, or "
							   "define it in the workload's [metrics]");
}

static char **
terms_of(const json_t *formula)
{
	g_autofree char *lower = g_ascii_strdown(json_string_value(formula), -1);
	char **terms = g_strsplit(lower, "/", -1);

	for (char **term = terms; *term; term++)
		g_strstrip(*term);
	return terms;
}

/* NAN unless the whole term is a number */
static double
constant_of(const char *term)
{
	char *end;
	double number = g_ascii_strtod(term, &end);

	return *term && !*end && isfinite(number) ? number : NAN;
}

bool
metrics_check(const Workload *workload, const char *path, GError **error)
{
	g_autoptr(GPtrArray) known = measured_names(workload);
	const char *name;
	json_t *value;

	/* A ratio may use those before it. */
	json_object_foreach(workload->ratios, name, value)
	{
		g_auto(GStrv) terms = terms_of(value);

		if (g_strv_length(terms) < 2)
			return refuse(error, "%s: the ratio \"%s\" is not METRIC / METRIC",
						  path, name);
		for (char **term = terms; *term; term++)
			if (isnan(constant_of(*term)) &&
				!metrics_check_name(known, *term, path, error))
				return false;
		args_add(known, ARGV(name));
	}
	json_object_foreach(workload->expect, name, value)
	{
		if (!metrics_check_name(known, name, path, error) ||
			(*json_string_value(value) != ':' &&
			 !ini_check_numbers(path, workload->expect, ARGV(name), error)))
			return false;
	}
	return true;
}

static bool
run_queries(const Workload *workload, PGconn *conn, json_t *metrics,
			GError **error)
{
	const char *name;
	json_t *query;

	json_object_foreach(workload->metrics, name, query)
	{
		double number;

		if (!sql_number(conn, json_string_value(query), &number, error))
			return false;
		json_put_number(metrics, name, number);
	}
	return true;
}

static double
value_of(const char *term, const json_t *metrics)
{
	double constant = constant_of(term);

	return isnan(constant) ? json_number_at(metrics, term) : constant;
}

static void
add_ratios(const Workload *workload, json_t *metrics)
{
	const char *name;
	json_t *formula;

	json_object_foreach(workload->ratios, name, formula)
	{
		g_auto(GStrv) terms = terms_of(formula);
		double quotient = value_of(terms[0], metrics);

		for (char **term = terms + 1; *term; term++)
			quotient /= value_of(*term, metrics);
		json_put_number(metrics, name, quotient);
	}
}

static bool
check_expectations(const Cell *cell, const json_t *metrics, GError **error)
{
	const Workload *workload = cell->workload;
	const char *name;
	json_t *value;

	json_object_foreach(workload->expect, name, value)
	{
		const char *written = json_string_value(value);
		g_autofree char *lower = g_ascii_strdown(written, -1);
		const char *text =
			*written && json_object_get(cell->variables, written + 1) ? written
																	  : lower;
		double expected = text[0] == ':' ? ini_number(cell->variables, text + 1)
										 : ini_number(workload->expect, name);

		if (json_number_at(metrics, name) != expected)
			return fail(error, "%s ended with %s = %.15g, not %.15g",
						workload->name, name, json_number_at(metrics, name),
						expected);
	}
	return true;
}

bool
metrics_complete(const Cell *cell, PGconn *conn, json_t *metrics,
				 GError **error)
{
	double transactions = json_number_at(metrics, "transactions");

	json_put_number(metrics, "cpu_us_per_transaction",
					1e6 * json_number_at(metrics, "cpu_seconds") /
						transactions);
	json_put_number(metrics, "wal_bytes_per_transaction",
					json_number_at(metrics, "wal_bytes") / transactions);
	if (!run_queries(cell->workload, conn, metrics, error))
		return false;
	add_ratios(cell->workload, metrics);
	return check_expectations(cell, metrics, error);
}
