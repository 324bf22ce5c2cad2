/*
 * work.c
 *	  The options that say what to measure, and how.
 */
#include "cmd/work.h"

#include "cmd/option_entry.h"
#include "common/json.h"
#include "common/text.h"
#include "explain/explanation.h"
#include "measure/counter.h"
#include "workload/own_metrics.h"
#include "workload/workload_read.h"

/*
 * With stock settings, a round would take ten minutes to see two checkpoints.
 * Long rounds are no less noisy than short ones, so many short rounds reach a
 * verdict sooner.
 */
static const char *const steady_settings[] = {"max_wal_size=32MB",
											  "checkpoint_timeout=30s",
											  "autovacuum_naptime=1s", NULL};

void
work_options_add(GOptionContext *context, WorkOptions *options)
{
	const GOptionEntry entries[] = {
		{"workload", 'w', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->names,
		 "A workload's name or folder (repeatable)", "NAME"},
		OPTION("script", FILENAME_ARRAY, &options->scripts, "FILE[@WEIGHT]",
			   "A pgbench script, or builtin:NAME (repeatable)"),
		OPTION("setup", FILENAME_ARRAY, &options->setups, "FILE",
			   "A psql script or a dump to load (repeatable)"),
		OPTION("clients", FILENAME, &options->clients, "N[,N...]",
			   "Numbers of clients to try"),
		OPTION("protocol", FILENAME, &options->protocol, "NAME",
			   "Query protocol: simple, extended or prepared"),
		{"define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->definitions,
		 "Set a variable, such as scale (repeatable)", "NAME=VALUE"},
		OPTION("sweep", FILENAME_ARRAY, &options->sweeps, "NAME=V,V...",
			   "Try a setting at each value (repeatable)"),
		OPTION("explain", NONE, &options->explain, NULL,
			   "Also collect profiles, query plans and counters"),
		OPTION("steady", NONE, &options->steady, NULL,
			   "Make each round span two checkpoints"),
		OPTION("method", FILENAME, &options->method_name, "NAME",
			   "How A and B alternate: auto, slices or whole"),
		OPTION("driver", FILENAME, &options->driver, "NAME",
			   "The load driver: pgdyno or pgbench"),
		OPTION("pin", FILENAME, &options->pin, "HOW",
			   "Pin clients and backends to CPUs: auto or none"),
		OPTION("no-relink", NONE, &options->no_relink, NULL,
			   "Do not randomise the link order in each round"),
		OPTION("round", FILENAME, &options->round, "TIME",
			   "How long each server is measured in a round"),
		OPTION("timeout", FILENAME, &options->timeout, "TIME",
			   "Fail after this long without progress (default: 60s)"),
		{0}};
	const GOptionEntry metric[] = {
		OPTION("metric", FILENAME, &options->metric_name, "NAME",
			   "What to compare: tps (default), instructions, ..."),
		{0}};

	if (options->compares)
		g_option_context_add_main_entries(context, metric, NULL);
	g_option_context_add_main_entries(context, entries, NULL);
}

bool
parse_assignments(json_t *object, char **assignments, const char *option,
				  GError **error)
{
	for (; assignments && *assignments; assignments++)
	{
		g_auto(GStrv) parts = g_strsplit(*assignments, "=", 2);
		g_autofree char *value = NULL;

		if (g_strv_length(parts) != 2 || !*g_strstrip(parts[0]) ||
			!g_utf8_validate(parts[0], -1, NULL))
			return refuse(error, "%s takes NAME=VALUE, not \"%s\"", option,
						  *assignments);
		json_put_text(object, parts[0], value = text_recode(parts[1]));
	}
	return true;
}

/* Leaves *choice as it is if the option was not given. */
static bool
choose(const char *word, const char *const *choices, const char *what,
	   int *choice, GError **error)
{
	return !word || (*choice = text_choose(word, choices, what, error)) >= 0;
}

static bool
read_method(const WorkOptions *options, Method *method, GError **error)
{
	int kind = METHOD_AUTO;
	int pgbench = false;
	int pin = true;

	if (!choose(options->method_name,
				ARGV(method_names[METHOD_AUTO], method_names[METHOD_SLICES],
					 method_names[METHOD_WHOLE]),
				"method", &kind, error) ||
		!choose(options->driver, ARGV("pgdyno", "pgbench"), "driver", &pgbench,
				error) ||
		!choose(options->pin, ARGV("none", "auto"), "kind of pinning", &pin,
				error))
		return false;
	if (pgbench && kind == METHOD_SLICES)
		return refuse(error,
					  "--driver pgbench cannot be used with --method slices") ||
			   error_hint(error, "leave out --method or --driver");
	*method = (Method){.kind = kind,
					   .pgbench = pgbench,
					   .pin = pin,
					   .relink = !options->no_relink,
					   .steady = options->steady};
	return (!options->round ||
			text_to_seconds(options->round, &method->seconds, error)) &&
		   (!options->timeout ||
			text_to_seconds(options->timeout, &method->timeout, error));
}

/* Takes over the workload, which is NULL if it could not be read. */
static bool
add_workload(WorkOptions *options, Workload *workload, GError **error)
{
	g_autoptr(json_t) steady = json_object();

	if (!workload)
		return false;
	g_ptr_array_add(options->workloads, workload);
	if (options->steady &&
		settings_parse(steady, (char **) steady_settings, NULL))
		json_object_update_missing(workload->settings, steady);
	return (!options->clients ||
			workload_set_clients(workload, options->clients, error)) &&
		   (!options->protocol ||
			workload_set_protocol(workload, options->protocol, error)) &&
		   parse_assignments(workload->sweep, options->sweeps, "--sweep",
							 error) &&
		   experiment_check_sweep(workload, error);
}

/* The workload's own variables may be named in any letter case. */
static void
define_for(Workload *workload, json_t *variables, json_t *unused)
{
	g_autoptr(json_t) defined = json_object();
	const char *name;
	json_t *value;

	json_object_foreach(variables, name, value)
	{
		g_autofree char *lower = g_ascii_strdown(name, -1);
		const char *key =
			json_object_get(workload->variables, lower) ? lower : name;

		json_object_set(defined, key, value);
		if (workload_reads(workload, key))
			json_object_del(unused, name);
	}
	json_object_update(workload->variables, defined);
}

/* A misspelt name would quietly measure the default. */
static bool
define_variables(const WorkOptions *options, GError **error)
{
	g_autoptr(json_t) variables = json_object();
	g_autoptr(json_t) unused = NULL;

	if (!parse_assignments(variables, options->definitions, "--define", error))
		return false;
	unused = json_copy(variables);
	for (guint i = 0; i < options->workloads->len; i++)
		define_for(options->workloads->pdata[i], variables, unused);
	return json_object_size(unused) == 0 ||
		   refuse(error,
				  "no workload, script or set-up uses the variable \"%s\"",
				  json_object_iter_key(json_object_iter(unused))) ||
		   error_hint(error, "check its spelling, or leave out that --define");
}

/* One verdict rule covers all the cells, so all must mean one thing by it. */
static bool
read_metric(WorkOptions *options, GError **error)
{
	g_autofree char *given = options->metric_name;
	const char *name = options->metric_name =
		g_ascii_strdown(given ? given : METRIC(tps), -1);

	options->metric = metric_named(name);
	for (guint i = 0; i < options->workloads->len; i++)
	{
		g_autoptr(GPtrArray) names =
			metrics_names(options->workloads->pdata[i]);
		Metric metric;

		if (!metrics_check_name(names, name, "--metric", error))
			return false;
		metric = metrics_describe(options->workloads->pdata[i], name);
		if (i > 0 && (metric.flags != options->metric.flags ||
					  g_strcmp0(metric.per, options->metric.per) != 0))
			return refuse(error,
						  "the workloads define the metric \"%s\" differently",
						  name) ||
				   error_hint(error,
							  "give each workload to a command of its own");
		options->metric = metric;
	}
	return true;
}

static bool
check_counting(WorkOptions *options, GError **error)
{
	if (!(options->metric.flags & METRIC_COUNTED))
		return true;
	if (options->method.kind != METHOD_AUTO)
		return refuse(
				   error,
				   "--method cannot be used when instructions are counted") ||
			   error_hint(error, "leave it out");
	options->method.kind = METHOD_COUNTS;
	for (guint i = 0; i < options->workloads->len; i++)
	{
		const Workload *workload = options->workloads->pdata[i];
		int most_clients =
			g_array_index(workload->clients, int, workload->clients->len - 1);

		if (!counter_check_work(workload, most_clients, &options->method,
								error))
			return false;
	}
	return true;
}

bool
work_options_check(WorkOptions *options, GError **error)
{
	options->workloads =
		g_ptr_array_new_with_free_func((GDestroyNotify) workload_unref);
	if (options->setups && !options->scripts)
		return refuse(error, "--setup can only be used with --script");
	if (!options->names && !options->scripts)
		options->names = g_strdupv((char **) options->defaults);
	if (!options->names && !options->scripts && !options->optional)
		return refuse(error, "no workload or script was given") ||
			   error_hint(error, "add -w select-only, or --script FILE");

	for (char **name = options->names; name && *name; name++)
		if (!add_workload(options, workload_load(*name, error), error))
			return false;
	return (!options->scripts ||
			add_workload(
				options,
				workload_from_scripts(options->scripts, options->setups, error),
				error)) &&
		   define_variables(options, error) &&
		   read_method(options, &options->method, error) &&
		   read_metric(options, error) && check_counting(options, error);
}

void
work_options_clear(WorkOptions *options)
{
	g_strfreev(options->names);
	g_strfreev(options->scripts);
	g_strfreev(options->setups);
	g_free(options->clients);
	g_free(options->protocol);
	g_strfreev(options->definitions);
	g_strfreev(options->sweeps);
	g_free(options->metric_name);
	g_free(options->method_name);
	g_free(options->driver);
	g_free(options->pin);
	g_free(options->round);
	g_free(options->timeout);
	g_clear_pointer(&options->workloads, g_ptr_array_unref);
}

/* Pinning is off by default here: it would hide changes in the scheduler. */
bool
work_alternate(WorkOptions *options, GError **error)
{
	if (options->method.kind == METHOD_COUNTS)
		return refuse(error, "instructions cannot be counted when each side "
							 "needs its own kernel or --prepare command") ||
			   error_detail(error, "a count leaves out the kernel") ||
			   error_hint(error, "leave out --metric to compare times");
	options->method.pin &= options->pin != NULL;
	return options->method.kind != METHOD_SLICES ||
		   refuse(error, "--method slices cannot be used when each side needs "
						 "its own kernel or --prepare command") ||
		   error_hint(error, "leave out --method");
}

void
work_configure(const WorkOptions *options, Experiment *experiment)
{
	experiment->method = options->method;
	experiment->explains = options->explain;
	experiment->needs_counts = explanation_needs_counts;
	if (options->compares)
		metric_put_in_definition(experiment->definition, &options->metric);
}

Experiment *
work_experiment(const WorkOptions *options, const char *kind, int nsides,
				Build *const *builds, json_t *const *settings, GError **error)
{
	g_autoptr(Experiment) experiment = experiment_new(kind);

	work_configure(options, experiment);
	for (guint i = 0; i < options->workloads->len; i++)
		if (!experiment_add_sweep(experiment, options->workloads->pdata[i],
								  nsides, builds, settings, error))
			return NULL;
	return g_steal_pointer(&experiment);
}
