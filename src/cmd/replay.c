/*
 * replay.c
 *	  pgdyno replay
 */
#include "replay/replay.h"
#include "cmd/cmd.h"
#include "common/console.h"
#include "common/json.h"
#include "common/text.h"
#include "replay/estimate.h"
#include "replay/findings.h"
#include "result/document.h"
#include "store/records.h"
#include "store/store.h"
#include "workload/lookup.h"

typedef struct Request
{
	char *size;
	char *spec;
	char *clients;
	char *timeout;
	char **definitions;
	gboolean dry_run;
	gboolean restart;
	BuildOptions build;
	MeasureOptions measure;

	json_t *variables;
	json_t *capacity;
	bool all;
} Request;

static void
request_clear(Request *request)
{
	g_free(request->size);
	g_free(request->spec);
	g_free(request->clients);
	g_free(request->timeout);
	g_strfreev(request->definitions);
	json_decref(request->variables);
	json_decref(request->capacity);
	build_options_clear(&request->build);
	measure_options_clear(&request->measure);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool
list_replays(GPtrArray *names, const Request *request, GError **error)
{
	g_autoptr(Writer) writer = writer_new(WRITER_STDOUT);
	g_autoptr(json_t) document = document_new(json_pack(
		"{s:o}", "replays", json_from_strings(strlist_vector(names))));

	for (guint i = 0; i < names->len; i++)
	{
		g_autoptr(Replay) replay = replay_load(names->pdata[i], request->size,
											   NULL, request->capacity, error);
		g_autofree char *lead = NULL;

		if (!replay)
			return false;
		lead = g_strdup_printf("%-15s ", replay->name);
		paragraph(
			writer, lead, "%s",
			json_text_at(json_object_get(replay->ini, "replay"), "title"));
	}
	return request->measure.json ? print_json(document, error)
								 : print_text(writer->text->str, error);
}

static bool
announce(const Request *request, const Experiment *experiment,
		 const ReplayEstimate *estimate, GError **error)
{
	g_autofree char *time = text_duration(estimate->seconds);
	g_autofree char *disk = text_bytes(estimate->disk);
	g_autofree char *memory = text_bytes(estimate->memory);
	g_autofree char *text = g_strdup_printf(
		"%s (%s): %u cells, about %s, %s of disk, %s of memory",
		json_text_at(experiment->definition, "name"), request->size,
		experiment->cells->len, time, disk, memory);
	g_autoptr(json_t) document =
		document_new(json_pack("{s:s}", "kind", "dry-run"));
	g_autofree char *output = NULL;

	if (!request->dry_run)
	{
		console_note("%s", text);
		return true;
	}
	json_copy_fields(document, experiment->definition, ARGV("name", "size"));
	json_put_number(document, "seconds", estimate->seconds);
	json_put_number(document, "disk_bytes", estimate->disk);
	json_put_number(document, "memory_bytes", estimate->memory);
	output = request->measure.json ? report_json(document)
								   : g_strconcat(text, "\n", NULL);
	return print_text(output, error);
}

static json_t *
describe_build(const BuildOptions *build)
{
	json_t *options = json_pack(
		"{s:b, s:b, s:o, s:o}", "assert", build->assertions, "instrument",
		build->instrument, "patches",
		json_from_strings((const char *const *) build->patches), "configure",
		json_from_strings((const char *const *) build->configure_args));

	if (build->leave_out)
		json_object_set_new(
			options, "leave_out",
			json_from_strings((const char *const *) build->leave_out));
	json_put_text(options, "cflags", build->cflags);
	json_put_text(options, "repo", build->repo);
	if (build->build_system)
		json_put_text(options, "build_system", build->build_system);
	return options;
}

/* The options by which an interrupted "replay all" is recognised */
static json_t *
describe_all(const Request *request)
{
	json_t *options =
		json_pack("{s:O, s:O}", "settings", request->measure.settings,
				  "variables", request->variables);

	json_put_text(options, "size", request->size);
	json_put_text(options, "build", request->spec);
	json_object_set_new(options, "build_options",
						describe_build(&request->build));
	json_put_text(options, "host", request->measure.where.host);
	return json_pack("{s:o}", "all", options);
}

/* In "all", --clients is for those that have a number of clients to set. */
static Replay *
load_replay(const char *name, const Request *request, GError **error)
{
	g_autoptr(json_t) chosen = json_copy(request->variables);

	if (request->all && request->clients)
	{
		g_autoptr(Replay) usual =
			replay_load(name, request->size, NULL, request->capacity, error);

		if (!usual)
			return NULL;
		if (!json_object_get(usual->variables, "clients"))
			json_object_del(chosen, "clients");
	}
	return replay_load(name, request->size, chosen, request->capacity, error);
}

/* Says what a replay needs, and returns its experiment if that fits. */
static Experiment *
make_experiment(const char *name, const Request *request, GError **error)
{
	g_autoptr(Replay) replay = load_replay(name, request, error);
	g_autoptr(Experiment) experiment = NULL;
	ReplayEstimate estimate;

	if (!replay || !findings_check(replay->ini, error) ||
		!(experiment =
			  replay_experiment(replay, request->measure.settings, error)))
		return NULL;
	if (request->timeout &&
		!text_to_seconds(request->timeout, &experiment->method.timeout, error))
		return NULL;
	if (request->all)
		json_object_update_new(experiment->definition, describe_all(request));
	experiment->resumes = !request->restart;
	if ((experiment->budget = request->measure.budget) > 0)
		experiment->max_rounds = INT_MAX;
	estimate = replay_estimate(replay, experiment);
	return announce(request, experiment, &estimate, error) &&
				   replay_check_capacity(replay, &estimate, error)
			   ? g_steal_pointer(&experiment)
			   : NULL;
}

/* Drops the replays that the same command finished before it was cut short. */
static bool
skip_finished(GPtrArray *names, const Request *request, GError **error)
{
	g_autoptr(json_t) like = describe_all(request);
	g_autoptr(Store) store = store_open(error);
	g_autoptr(json_t) stored = NULL;
	guint index;

	if (!store || !store_load_latest(store, "replay", like, &stored, error))
		return false;
	if (!stored || !g_ptr_array_find_with_equal_func(
					   names, json_text_at(result_get(stored, plan), "name"),
					   g_str_equal, &index))
		return true;
	index =
		(index + streq(result_get(stored, status), "complete")) % names->len;
	if (index > 0)
		console_note("resuming at %s, since the replays before it have "
					 "finished; --restart runs them again",
					 (char *) names->pdata[index]);
	g_ptr_array_remove_range(names, 0, index);
	return true;
}

/* All are checked before any starts: the last may be hours away. */
static bool
run_replays(const GPtrArray *names, const Request *request, GError **error)
{
	g_autoptr(GPtrArray) experiments =
		g_ptr_array_new_with_free_func((GDestroyNotify) experiment_free);
	g_autoptr(Build) build = NULL;

	for (guint i = 0; i < names->len; i++)
	{
		Experiment *experiment =
			make_experiment(names->pdata[i], request, error);

		if (!experiment)
			return false;
		g_ptr_array_add(experiments, experiment);
	}
	if (request->dry_run)
		return true;

	if (!(build = build_get(request->spec ? request->spec : "dyno",
							&request->build, error)))
		return false;
	for (guint i = 0; i < experiments->len; i++)
	{
		g_autoptr(json_t) document = NULL;

		if ((i > 0 && !request->measure.where.detach &&
			 !print_text("\n", error)) ||
			!replay_bind(experiments->pdata[i], build, error) ||
			!(document = measure_and_print(experiments->pdata[i],
										   &request->measure, error)))
			return false;
	}
	return true;
}

bool
cmd_replay(char **argv, GError **error)
{
	g_auto(Request) request = {.variables = json_object()};
	const GOptionEntry options[] = {
		OPTION("size", FILENAME, &request.size, "SIZE",
			   "quick, fit (the default) or published"),
		OPTION("build", FILENAME, &request.spec, "SPEC",
			   "The build to run it on (default: dyno)"),
		OPTION("clients", FILENAME, &request.clients, "N[,N...]",
			   "Numbers of clients to try"),
		{"define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &request.definitions,
		 "Set a variable, such as rounds (repeatable)", "NAME=VALUE"},
		OPTION("timeout", FILENAME, &request.timeout, "TIME",
			   "Treat a longer wait as a hang (default: 60s)"),
		OPTION("dry-run", NONE, &request.dry_run, NULL,
			   "Only print the time, disk and memory needed"),
		OPTION("restart", NONE, &request.restart, NULL,
			   "Do not resume an interrupted replay"),
		{0}};
	const Syntax syntax = {
		.usage = "replay [NAME|all]",
		.summary =
			"Runs a published test, and shows today's figures beside the "
			"published ones.\nWith no NAME, lists the replays.",
		.example = "pgdyno replay copy-ring --size quick",
		.max_args = 1,
		.own_options = options,
		.build = &request.build,
		.measure = &request.measure};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	g_autoptr(GPtrArray) names = NULL;

	if (!args ||
		!parse_assignments(request.variables, request.definitions, "--define",
						   error) ||
		!(request.capacity =
			  host_options_capacity(&request.measure.where, error)))
		return false;
	if (request.clients)
		json_put_text(request.variables, "clients", request.clients);
	if (!request.size)
		request.size = g_strdup("fit");

	request.all = text_matches("(?i)^all$", args[0]);
	names = !args[0] || request.all ? lookup_bench_names(REPLAY_FILE)
									: strlist_new(ARGV(args[0]));
	if (!args[0])
		return list_replays(names, &request, error);
	return (!request.all || request.restart || request.dry_run ||
			request.measure.where.slurm ||
			skip_finished(names, &request, error)) &&
		   run_replays(names, &request, error);
}
