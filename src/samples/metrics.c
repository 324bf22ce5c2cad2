/*
 * metrics.c
 *	  The metrics and checks that a workload defines for itself.
 */
#include "samples/metrics.h"

#include "common/ini.h"
#include "common/json.h"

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
value_of(char *term, const json_t *metrics)
{
	return g_ascii_isdigit(*g_strstrip(term)) ? g_ascii_strtod(term, NULL)
											  : json_number_at(metrics, term);
}

static void
add_ratios(const Workload *workload, json_t *metrics)
{
	const char *name;
	json_t *formula;

	json_object_foreach(workload->ratios, name, formula)
	{
		g_autofree char *lower =
			g_ascii_strdown(json_string_value(formula), -1);
		g_auto(GStrv) terms = g_strsplit(lower, "/", -1);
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
