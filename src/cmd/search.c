/*
 * search.c
 *	  pgdyno search
 */
#include "build/contender.h"
#include "cmd/sides.h"
#include "result/document.h"
#include "result/redact.h"
#include "search/finding.h"
#include "search/run.h"
#include "workload/work_record.h"
#include "workload/workload_options.h"

#define DEFAULT_BUDGET 600.0

typedef struct Request
{
	BuildOptions build;
	MeasureOptions measure;
	WorkOptions work; /* only for its record */
	SideOptions sides;
	char *seed;
	char *output;
	gboolean restart;
} Request;

static void
request_clear(Request *request)
{
	build_options_clear(&request->build);
	measure_options_clear(&request->measure);
	work_options_clear(&request->work);
	side_options_clear(&request->sides);
	g_free(request->seed);
	g_free(request->output);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static json_t *
make_definition(const Request *request, const ServerPlan *sides)
{
	json_t *command = command_without(
		work_get(request->work.record, command), ARGV("--restart"),
		ARGV("--budget", "--seed", "-o", "--output"));
	json_t *definition = json_pack("{s:O, s:o}", "work", request->work.record,
								   "compare_command", command);

	json_array_set_new(command, 1, json_string("compare"));
	for (int side = 0; side < MAX_SIDES; side++)
		json_append_at(definition, "sides",
					   json_pack("{s:O, s:O, s:O}", "build",
								 sides[side].build->facts, "settings",
								 sides[side].settings, "initdb_args",
								 sides[side].initdb_args));
	return definition;
}

/* A mail must not have the user's paths. */
static bool
write_findings(const json_t *result, GError **error)
{
	g_autoptr(json_t) document = document_of(result, error);
	g_autoptr(json_t) shown = document ? redact(result, document) : NULL;
	json_t *finding;
	size_t i;

	json_array_foreach(json_object_get(document, "findings"), i, finding)
	{
		if (!finding_write(shown, finding, error))
			return false;
	}
	return document != NULL;
}

static bool
search(const Request *request, guint32 seed, GError **error)
{
	const SideOptions *options = &request->sides;
	Search plan = {.options = &request->build,
				   .seed = seed,
				   .budget = request->measure.budget > 0
								 ? request->measure.budget
								 : DEFAULT_BUDGET,
				   .output = request->output,
				   .restarts = request->restart,
				   .write_findings = write_findings};
	g_autoptr(json_t) definition = NULL;
	g_autoptr(json_t) result = NULL;
	g_autoptr(json_t) document = NULL;

	for (int side = 0; side < MAX_SIDES; side++)
	{
		plan.sides[side] = (ServerPlan){
			((const Contender *) options->contenders->pdata[side])->build,
			options->settings[side], options->initdb_args[side]};
		if (!initdb_args_add(options->initdb_args[side],
							 request->work.initdb_args, error))
			return false;
	}
	plan.definition = definition = make_definition(request, plan.sides);
	return (result = search_run(&plan, error)) &&
		   (document = print_result(result, request->measure.json, error));
}

bool
cmd_search(char **argv, GError **error)
{
	g_auto(Request) request = {.measure.sequential = true};
	const GOptionEntry options[] = {
		OPTION("seed", FILENAME, &request.seed, "N",
			   "Choose other statements and data (default: 1)"),
		{"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.output,
		 "Write the findings here (default: pgdyno-ID)", "DIR"},
		OPTION("restart", NONE, &request.restart, NULL,
			   "Do not resume an interrupted search"),
		OPTION("initdb-arg", FILENAME_ARRAY, &request.work.initdb_args, "ARG",
			   "Pass this argument to initdb (repeatable)"),
		{0}};
	Syntax syntax = {
		.usage = "search SPEC_A SPEC_B",
		.summary = "Looks for statements that server B runs much slower than "
				   "server A, "
				   "or on which\nit fails. Each is reduced, confirmed, and "
				   "written to a "
				   "folder. The default\nbudget is ten minutes.",
		.example = "pgdyno search stock stock+my.patch --budget 20min -o found",
		.min_args = 2,
		.max_args = 2,
		.own_options = options,
		.build = &request.build,
		.measure = &request.measure,
		.sides = &request.sides};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	guint64 seed = 1;

	if (!args)
		return false;
	if (request.seed && !g_ascii_string_to_unsigned(request.seed, 10, 0,
													G_MAXUINT32, &seed, NULL))
		return refuse(error, "the seed \"%s\" is not a number from 0 to %u",
					  request.seed, G_MAXUINT32);
	if (request.measure.where.host)
		return refuse(error, "a search cannot use --host") ||
			   error_hint(error,
						  "give --host to compare, with a finding's folder");
	if (request.output && !g_utf8_validate(request.output, -1, NULL))
		return refuse(error, "the directory of -o must have a name in UTF-8");
	request.work.record = work_record_new(argv);
	syntax.work = &request.work;
	return sides_build(&syntax, args, false, error) &&
		   search(&request, (guint32) seed, error);
}
