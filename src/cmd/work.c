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
#include "measure/probe.h"
#include "measure/screen.h"
#include "workload/own_metrics.h"
#include "workload/suite.h"
#include "workload/workload_options.h"

/*
 * With stock settings, a round would take ten minutes to see two checkpoints.
 * Long rounds are no less noisy than short ones, so many short rounds reach a
 * verdict sooner.
 */
static const char *const steady_settings[] = {"max_wal_size=32MB",
											  "checkpoint_timeout=30s",
											  "autovacuum_naptime=1s", NULL};

const char *const work_standard_set[] = {"select-only", "tpcb-like", "analytic",
										 NULL};

void
work_options_add(GOptionContext *context, WorkOptions *options)
{
	WorkSources *sources = &options->sources;
	const GOptionEntry named[] = {
		{"workload", 'w', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->names,
		 "A workload's name, area or folder (repeatable)", "NAME"},
		OPTION("suite", FILENAME_ARRAY, &options->suites, "DIR",
			   "Add these workloads to the suite (repeatable)"),
		{0}};
	const GOptionEntry areas[] = {
		OPTION("area", FILENAME_ARRAY, &options->areas, "NAME",
			   "Use only this area of the suite (repeatable)"),
		{0}};
	const GOptionEntry entries[] = {
		OPTION("script", FILENAME_ARRAY, &sources->scripts, "FILE[@WEIGHT]",
			   "A pgbench script, or builtin:NAME (repeatable)"),
		{"query", 'c', 0, G_OPTION_ARG_FILENAME_ARRAY, &sources->queries,
		 "A query to time (repeatable)", "SQL"},
		OPTION("queries", FILENAME_ARRAY, &sources->query_dirs, "DIR",
			   "Time each .sql file in this directory"),
		OPTION("job", FILENAME_ARRAY, &sources->jobs, "FILE",
			   "A script to time once per round (repeatable)"),
		OPTION("program", FILENAME_ARRAY, &sources->programs, "COMMAND",
			   "Time each build's own pg_dump, psql or the like"),
		OPTION("setup", FILENAME_ARRAY, &sources->setups, "FILE",
			   "A psql script or a dump to load (repeatable)"),
		OPTION("before", FILENAME_ARRAY, &sources->befores, "FILE",
			   "A psql script to run, untimed, in each round"),
		OPTION("plan-only", NONE, &options->plan_only, NULL,
			   "Only plan the queries, and time the planner"),
		{"connect", 'C', 0, G_OPTION_ARG_NONE, &options->connect,
		 "Connect anew for each transaction", NULL},
		OPTION("auth", FILENAME, &options->auth, "METHOD",
			   "How clients log in: trust or scram-sha-256"),
		{"rate", 'R', 0, G_OPTION_ARG_FILENAME, &options->rate,
		 "Start this many transactions per second", "N"},
		{"latency-limit", 'L', 0, G_OPTION_ARG_FILENAME,
		 &options->latency_limit, "Count slower transactions as late", "MS"},
		OPTION("max-tries", FILENAME, &options->max_tries, "N",
			   "Tries after a serialization failure or deadlock"),
		OPTION("measure", FILENAME, &options->measured, "WHAT",
			   "Time recovery, replay, decoding or apply of its WAL"),
		{"transactions", 't', 0, G_OPTION_ARG_FILENAME, &options->transactions,
		 "How many each client runs to write that WAL", "N"},
		OPTION("standby", FILENAME, &options->standby, "HOW",
			   "Stream to a standby meanwhile: async or sync"),
		OPTION("clients", FILENAME, &options->clients, "N[,N...]",
			   "Numbers of clients to try"),
		OPTION("protocol", FILENAME, &options->protocol, "NAME",
			   "Query protocol: simple, extended or prepared"),
		{"define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->definitions,
		 "Set a variable, such as scale (repeatable)", "NAME=VALUE"},
		OPTION("sweep", FILENAME_ARRAY, &options->sweeps, "NAME=V,V...",
			   "Try a setting at each value (repeatable)"),
		OPTION("steady", NONE, &options->steady, NULL,
			   "Make each round span two checkpoints"),
		OPTION("method", FILENAME, &options->method_name, "NAME",
			   "How A and B alternate: auto, slices or whole"),
		OPTION("driver", FILENAME, &options->driver, "NAME",
			   "The load driver: pgdyno or pgbench"),
		{0}};
	const GOptionEntry common[] = {
		OPTION("initdb-arg", FILENAME_ARRAY, &options->initdb_args, "ARG",
			   "Pass this argument to initdb (repeatable)"),
		OPTION("explain", NONE, &options->explain, NULL,
			   "Also collect profiles, query plans and counters"),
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

	if (options->compares && !options->suite_only)
		g_option_context_add_main_entries(context, metric, NULL);
	if (options->suite_only || options->defaults)
		g_option_context_add_main_entries(context, areas, NULL);
	g_option_context_add_main_entries(context, named, NULL);
	if (!options->suite_only)
		g_option_context_add_main_entries(context, entries, NULL);
	g_option_context_add_main_entries(context, common, NULL);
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

static bool
asks_for_planning(const WorkOptions *options, const Workload *workload)
{
	const char *name = METRIC(planning_ms);

	return options->plan_only ||
		   (options->metric_name &&
			g_ascii_strcasecmp(options->metric_name, name) == 0 &&
			!json_object_get(workload->metrics, name) &&
			!json_object_get(workload->ratios, name));
}

static bool
set_options(const WorkOptions *options, Workload *workload, GError **error)
{
	g_autoptr(json_t) given = json_object();

	json_put_text(given, "connect", options->connect ? "yes" : NULL);
	json_put_text(given, "plan_only",
				  asks_for_planning(options, workload) ? "yes" : NULL);
	json_put_text(given, "auth", options->auth);
	json_put_text(given, "rate", options->rate);
	json_put_text(given, "latency_limit", options->latency_limit);
	json_put_text(given, "max_tries", options->max_tries);
	json_put_text(given, "measure", options->measured);
	json_put_text(given, "transactions", options->transactions);
	json_put_text(given, "standby", options->standby);
	return workload_set_options(workload, given, error) &&
		   initdb_args_add(workload->initdb_args, options->initdb_args,
						   error) &&
		   workload_settle_options(workload, options->method.pgbench, error);
}

static bool
adjust_workload(const WorkOptions *options, Workload *workload, GError **error)
{
	g_autoptr(json_t) steady = json_object();

	/* A steady round is there to include vacuums, and shares no servers. */
	if (options->steady && workload->shares_servers)
	{
		workload->shares_servers = false;
		json_object_del(workload->settings, "autovacuum");
	}
	if (options->steady &&
		settings_parse(steady, (char **) steady_settings, NULL))
		json_object_update_missing(workload->settings, steady);
	return (!options->clients ||
			workload_set_clients(workload, options->clients, error)) &&
		   (!options->protocol ||
			workload_set_protocol(workload, options->protocol, error)) &&
		   parse_assignments(workload->sweep, options->sweeps, "--sweep",
							 error) &&
		   set_options(options, workload, error) &&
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

/*
 * At a fixed rate, a slower server has the same throughput.  The mean latency
 * follows every stall of the machine, and is far noisier than the median.
 */
static const char *
default_metric(const GPtrArray *workloads)
{
	guint planned = 0;

	for (guint i = 0; i < workloads->len; i++)
		planned +=
			((const Workload *) workloads->pdata[i])->program->plans_only;
	if (planned > 0 && planned == workloads->len)
		return METRIC(planning_ms);
	for (guint i = 0; i < workloads->len; i++)
		if (((const Workload *) workloads->pdata[i])->client_options.rate > 0)
			return METRIC(p50_ms);
	return METRIC(tps);
}

static bool
check_metric_at_rate(const Workload *workload, const char *name, GError **error)
{
	return workload->client_options.rate == 0 ||
		   !g_strv_contains(
			   ARGV(METRIC(tps), METRIC(transactions), METRIC(seconds)),
			   name) ||
		   refuse(error, "--rate fixes the metric \"%s\" of %s", name,
				  workload->name) ||
		   error_hint(error, "compare mean_ms, p50_ms or p99_ms");
}

/* One verdict rule covers all the cells, so all must mean one thing by it. */
static bool
read_metric(WorkOptions *options, GError **error)
{
	g_autofree char *given = options->metric_name;
	const char *name = options->metric_name =
		g_ascii_strdown(given			   ? given
						: options->screens ? METRIC(tps)
										   : default_metric(options->workloads),
						-1);

	options->metric = metric_named(name);
	options->has_metric = given != NULL;
	for (guint i = 0; i < options->workloads->len; i++)
	{
		g_autoptr(GPtrArray) names =
			metrics_names(options->workloads->pdata[i]);
		Metric metric;

		if (!metrics_check_name(names, name, "--metric", error) ||
			!check_metric_at_rate(options->workloads->pdata[i], name, error))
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

		if (options->screens &&
			(most_clients > 1 || !counter_can_count(workload)))
			g_ptr_array_remove_index(options->workloads, i--);
		else if (!counter_check_work(workload, most_clients, &options->method,
									 error))
			return false;
	}
	return true;
}

/* The suite's scripts were not written for these. */
static bool
changes_the_work(const WorkOptions *options)
{
	return options->connect || options->plan_only || options->auth ||
		   options->rate || options->latency_limit || options->max_tries ||
		   options->measured || options->transactions || options->standby ||
		   options->clients || options->protocol || options->definitions ||
		   options->sweeps || options->steady || options->driver ||
		   text_matches("(?i)^planning_ms$", options->metric_name);
}

static bool
check_sources(WorkOptions *options, GError **error)
{
	const WorkSources *sources = &options->sources;
	bool has_own = work_sources_have_work(sources);

	for (char **query = sources->queries; query && *query; query++)
		if (text_matches("^[\\d,]+$", *query))
			return refuse(error, "-c takes SQL, as in psql, and not \"%s\"",
						  *query) ||
				   error_hint(error,
							  "give the number of clients with --clients");
	if ((sources->setups || sources->befores) && !has_own)
		return refuse(error,
					  "%s can only be used with --script, -c, --queries, --job "
					  "or --program",
					  sources->setups ? "--setup" : "--before");
	if (options->areas && !screen_check(error))
		return false;
	if (!options->suite_only && !options->names && !has_own &&
		(changes_the_work(options) || options->no_coverage ||
		 !screen_check(NULL)))
		options->names = g_strdupv((char **) options->defaults);
	options->screens = options->suite_only ||
					   (options->defaults && !options->names && !has_own);
	if (options->areas && !options->screens)
		return refuse(error,
					  "--area cannot be used with --no-coverage, or with "
					  "options that name or change the work") ||
			   error_hint(error, "-w takes an area too");
	return options->names || has_own || options->optional || options->screens ||
		   refuse(error, "no workload or script was given") ||
		   error_hint(error, "add -w select-only, --script FILE or -c SQL") ||
		   error_hint(error, "\"pgdyno survey A B\" finds what to measure");
}

static bool
read_workloads(WorkOptions *options, GError **error)
{
	g_autoptr(Suite) suite = suite_open(options->suites, error);

	if (!suite)
		return false;
	for (char **name = options->names; name && *name; name++)
		if (!suite_load_named(suite, *name, options->workloads, error))
			return false;
	if (options->screens && (options->areas || !options->names) &&
		!suite_load_areas(suite, options->areas, options->workloads, error))
		return false;
	if (!workloads_from_sources(&options->sources, options->workloads, error))
		return false;
	for (guint i = 0; i < options->workloads->len; i++)
		if (!adjust_workload(options, options->workloads->pdata[i], error))
			return false;
	return true;
}

bool
work_options_check(WorkOptions *options, GError **error)
{
	options->workloads = workloads_new(NULL);
	return check_sources(options, error) &&
		   read_method(options, &options->method, error) &&
		   read_workloads(options, error) && define_variables(options, error) &&
		   read_metric(options, error) && check_counting(options, error);
}

void
work_options_clear(WorkOptions *options)
{
	g_strfreev(options->names);
	g_strfreev(options->areas);
	g_strfreev(options->suites);
	g_strfreev(options->sources.setups);
	g_strfreev(options->sources.befores);
	g_strfreev(options->sources.scripts);
	g_strfreev(options->sources.query_dirs);
	g_strfreev(options->sources.queries);
	g_strfreev(options->sources.jobs);
	g_strfreev(options->sources.programs);
	g_strfreev(options->initdb_args);
	g_free(options->auth);
	g_free(options->rate);
	g_free(options->latency_limit);
	g_free(options->max_tries);
	g_free(options->measured);
	g_free(options->transactions);
	g_free(options->standby);
	json_decref(options->record);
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
	json_object_set(experiment->definition, "work", options->record);
	if (options->compares)
		metric_put_in_definition(experiment->definition, &options->metric);
}

bool
work_add_cells(const WorkOptions *options, Experiment *experiment, int nsides,
			   Build *const *builds, json_t *const *settings, GError **error)
{
	g_autoptr(GPtrArray) workloads = probe_workloads(
		options->workloads, nsides, builds, experiment->definition, error);

	for (guint i = 0; workloads && i < workloads->len; i++)
		if (!experiment_add_sweep(experiment, workloads->pdata[i], nsides,
								  builds, settings, error))
			return false;
	return workloads != NULL;
}
