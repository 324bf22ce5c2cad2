/*
 * own_metrics.c
 *	  The metrics and ratios that a workload defines for itself.
 */
#include "workload/own_metrics.h"

#include <math.h>

#include "common/ini.h"
#include "common/json.h"
#include "common/text.h"
#include "workload/metric_table.h"

static void
add_keys(GPtrArray *names, json_t *section)
{
	const char *name;
	json_t *value;

	json_object_foreach(section, name, value)
		strlist_add(names, ARGV(name));
}

static GPtrArray *
names_before_ratios(const Workload *workload)
{
	GPtrArray *names = strlist_new(NULL);

	for (const Metric *metric = standard_metrics; metric->name; metric++)
		strlist_add(names, ARGV(metric->name));
	add_keys(names, workload->metrics);
	return names;
}

GPtrArray *
metrics_names(const Workload *workload)
{
	GPtrArray *names = names_before_ratios(workload);

	add_keys(names, workload->ratios);
	return names;
}

bool
metrics_check_name(GPtrArray *names, const char *name, const char *where,
				   GError **error)
{

	if (g_strv_contains(strlist_vector(names), name))
		return true;
	return refuse(error, "%s: there is no metric \"%s\"", where, name) ||
		   text_suggest(error, name, strlist_vector(names),
						"use one from the manual's results.md, or "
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

/* A total over a constant is still a total; over another total, it is not. */
Metric
metrics_describe(const Workload *workload, const char *name)
{
	const json_t *formula = json_object_get(workload->ratios, name);
	g_auto(GStrv) terms = formula ? terms_of(formula) : NULL;
	Metric metric = metric_named(name);
	int totals = 0;

	if (!terms && !json_object_get(workload->metrics, name))
	{
		if (streq(name, METRIC(instructions)))
			metric.flags |= METRIC_COUNTED;
		return metric;
	}
	for (char **term = terms; term && *term; term++)
	{
		/* The name can only be that of a standard metric, which it replaces. */
		Metric part = streq(*term, name) ? metric_named(name)
										 : metrics_describe(workload, *term);

		if (part.per)
			totals += term == terms ? 1 : -1;
	}
	metric.per = totals == 1 ? "transactions" : NULL;
	return metric;
}

/* It would replace the other's value, and so decide verdicts unnoticed. */
static bool
check_new_name(const Workload *workload, const char *name, const char *path,
			   GError **error)
{
	const Metric *standard = metric_standard(name);

	if (standard && !(standard->flags & METRIC_UNRESERVED))
		return refuse(error, "%s: \"%s\" is the name of a standard metric",
					  path, name) ||
			   error_hint(error, "give yours another name, such as my_%s",
						  name);
	return !json_object_get(workload->metrics, name) ||
		   !json_object_get(workload->ratios, name) ||
		   refuse(error, "%s: \"%s\" is in both [metrics] and [ratios]", path,
				  name) ||
		   error_hint(error, "give one of them another name");
}

bool
metrics_check(const Workload *workload, const char *path, GError **error)
{
	g_autoptr(GPtrArray) known = names_before_ratios(workload);
	const char *name;
	json_t *value;

	json_object_foreach(workload->metrics, name, value)
	{
		if (!check_new_name(workload, name, path, error))
			return false;
	}

	/* A ratio may use those before it. */
	json_object_foreach(workload->ratios, name, value)
	{
		g_auto(GStrv) terms = terms_of(value);

		if (!check_new_name(workload, name, path, error))
			return false;
		if (g_strv_length(terms) < 2)
			return refuse(error, "%s: the ratio \"%s\" is not METRIC / METRIC",
						  path, name);
		for (char **term = terms; *term; term++)
			if (isnan(constant_of(*term)) &&
				!metrics_check_name(known, *term, path, error))
				return false;
		strlist_add(known, ARGV(name));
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
	double transactions = metrics_get(metrics, transactions);

	metrics_put(metrics, cpu_us_per_transaction,
				1e6 * metrics_get(metrics, cpu_seconds) / transactions);
	metrics_put(metrics, wal_bytes_per_transaction,
				metrics_get(metrics, wal_bytes) / transactions);
	if (!run_queries(cell->workload, conn, metrics, error))
		return false;
	add_ratios(cell->workload, metrics);
	return check_expectations(cell, metrics, error);
}
