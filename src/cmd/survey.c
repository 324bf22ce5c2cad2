/*
 * survey.c
 *	  pgdyno survey
 */
#include "survey/survey.h"
#include "cmd/sides.h"
#include "measure/screen.h"
#include "survey/summary.h"
#include "workload/work_record.h"

typedef struct Request
{
	BuildOptions build;
	MeasureOptions measure;
	WorkOptions work;
	SideOptions sides;
	char *margin_text;
	gboolean check;
	gboolean restart;

	double margin;
} Request;

static void
request_clear(Request *request)
{
	build_options_clear(&request->build);
	measure_options_clear(&request->measure);
	work_options_clear(&request->work);
	side_options_clear(&request->sides);
	g_free(request->margin_text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

/* The command that compares the same two servers, once it is given -w */
static json_t *
compare_command(const json_t *command)
{
	json_t *words =
		command_without(command, ARGV("--check", "--restart", "--detach"),
						ARGV("--area", "--budget", "-w", "--workload"));

	json_array_set_new(words, 1, json_string("compare"));
	return words;
}

/*
 * Workloads that are always timed are the noisiest, and would make nearly every
 * survey unsure.  So only a rise in instructions must be cleared by timing.
 */
static int
check_status(const json_t *document)
{
	double margin = json_number_at(document, "margin") / 100;
	bool bad = false;
	bool unsure = false;
	json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(document, "cells"), i, cell)
	{
		const char *verdict = verdict_get(cell, verdict);

		if (streq(verdict_get(cell, failed_side), "A"))
			return CHECK_ABORT;
		bad |= verdict_get(cell, high) < 1 - margin;
		unsure |= streq(verdict, "failed") || streq(verdict, "slower") ||
				  (surveyed_get(cell, instructions_ratio) > 1 + margin &&
				   !streq(verdict, "same") && !streq(verdict, "faster"));
	}
	if (json_flag_at(document, "meaningless"))
		return CHECK_SKIP;
	return bad ? CHECK_BAD : unsure ? CHECK_SKIP : CHECK_GOOD;
}

static bool
survey(const Request *request, GError **error)
{
	g_autoptr(Experiment) experiment = experiment_new("survey");
	const Survey plan = {.experiment = experiment,
						 .where = &request->measure.where,
						 .settings = request->measure.settings,
						 .margin = request->margin,
						 .budget = request->measure.budget};
	g_autoptr(json_t) result = NULL;
	g_autoptr(json_t) document = NULL;

	work_configure(&request->work, experiment);
	experiment->resumes = !request->restart;
	json_object_set_new(
		experiment->definition, "compare_command",
		compare_command(work_get(request->work.record, command)));
	if (!sides_add_cells(&request->sides, &request->work, experiment, error) ||
		!(result = survey_run(&plan, error)) ||
		!(document = print_result(result, request->measure.json, error)))
		return false;
	if (request->check)
		exit_with(check_status(document));
	return result_check_outcome(document, error);
}

bool
cmd_survey(char **argv, GError **error)
{
	g_auto(Request) request = {.work.compares = true, .work.suite_only = true};
	const GOptionEntry options[] = {
		OPTION("margin", FILENAME, &request.margin_text, "PCT",
			   "Call smaller changes \"same\" (default: 2)"),
		OPTION("check", NONE, &request.check, NULL,
			   "Set the exit status for git bisect run"),
		OPTION("restart", NONE, &request.restart, NULL,
			   "Do not resume the timing of an interrupted survey"),
		{0}};
	const Syntax syntax = {
		.usage = "survey SPEC_A SPEC_B",
		.summary = "Finds the workloads in which server B differs from server "
				   "A. It counts the\ninstructions of the whole suite on both. "
				   "It then times the workloads whose\ncounts moved most, and "
				   "those whose cost a count cannot see.",
		.example = "pgdyno survey stock stock+my.patch --area indexes",
		.min_args = 2,
		.max_args = 2,
		.own_options = options,
		.build = &request.build,
		.measure = &request.measure,
		.work = &request.work,
		.sides = &request.sides};
	g_auto(GStrv) args = NULL;

	/* Before parsing: a mistyped option must not have git blame a commit. */
	if (g_strv_contains((const char *const *) argv, "--check"))
		exit_with(CHECK_ABORT);
	if (!(args = parse_arguments(argv, &syntax, error)))
		return false;
	if (request.check && request.measure.where.detach)
		return refuse(error, "--check needs the verdict, and cannot --detach");
	return parse_margin(request.margin_text, &request.work.metric,
						&request.margin, error) &&
		   screen_check(error) && check_host(&request.measure, error) &&
		   sides_build(&syntax, args, request.check, error) &&
		   survey(&request, error);
}
