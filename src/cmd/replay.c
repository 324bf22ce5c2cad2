/*
 * replay.c
 *	  pgdyno replay
 */
#include "samples/replay.h"
#include "cmd/cmd.h"
#include "common/command.h"
#include "common/json.h"
#include "report/table.h"
#include "samples/bench.h"
#include "verdict/findings.h"

typedef struct Request
{
	char *size;
	char *spec;
	BuildOptions build;
	MeasureOptions measure;
} Request;

static void
request_clear(Request *request)
{
	g_free(request->size);
	g_free(request->spec);
	build_options_clear(&request->build);
	measure_options_clear(&request->measure);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static Replay *
load(const char *name, const Request *request, GError **error)
{
	g_autoptr(Replay) replay =
		replay_load(name, request->size ? request->size : "fit",
					request->measure.settings, error);

	return replay && findings_check(replay->ini, error)
			   ? g_steal_pointer(&replay)
			   : NULL;
}

static bool
list_replays(const GPtrArray *names, const Request *request, GError **error)
{
	g_autoptr(Table) table = table_new("l");
	g_autoptr(GString) out = g_string_new(NULL);

	for (guint i = 0; i < names->len; i++)
	{
		g_autoptr(Replay) replay = load(names->pdata[i], request, error);

		if (!replay)
			return false;
		table_row(table,
				  ARGV(replay->name,
					   json_text_at(json_object_get(replay->ini, "replay"),
									"title")));
	}
	table_render(table, out);
	return print_text(out->str, error);
}

static bool
run_replay(const char *name, const Request *request, GError **error)
{
	g_autoptr(Replay) replay = load(name, request, error);
	g_autoptr(Build) build = NULL;
	g_autoptr(Plan) plan = NULL;
	g_autoptr(json_t) document = NULL;

	if (!replay || !(build = build_get(request->spec ? request->spec : "dyno",
									   &request->build, error)))
		return false;
	plan = replay_plan(replay, build);
	if (request->measure.budget > 0)
	{
		plan->budget = request->measure.budget;
		plan->max_rounds = INT_MAX;
	}
	document = measure_and_print(plan, &request->measure, error);
	return document != NULL;
}

bool
cmd_replay(char **argv, GError **error)
{
	g_auto(Request) request = {0};
	const GOptionEntry options[] = {
		OPTION("size", FILENAME, &request.size, "SIZE",
			   "quick, fit (the default) or published"),
		OPTION("build", FILENAME, &request.spec, "SPEC",
			   "The build to run it on (default: dyno)"),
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
	g_autoptr(GPtrArray) names = bench_list(REPLAY_FILE);

	if (!args)
		return false;
	if (!args[0])
		return list_replays(names, &request, error);
	if (!streq(args[0], "all"))
		return run_replay(args[0], &request, error);
	for (guint i = 0; i < names->len; i++)
		if (!run_replay(names->pdata[i], &request, error))
			return false;
	return true;
}
