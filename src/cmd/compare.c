/*
 * compare.c
 *	  pgdyno compare
 */
#include <math.h>

#include "analysis/cell_summary.h"
#include "analysis/comparison.h"
#include "cmd/sides.h"
#include "workload/work_record.h"

#define MOST_SPECS 26

typedef struct Request
{
	BuildOptions build;
	MeasureOptions measure;
	WorkOptions work;
	SideOptions sides;
	char *kernels[MAX_SIDES];
	char *preparations[MAX_SIDES];
	char *margin_text;
	gboolean check;

	double margin;
} Request;

static void
request_clear(Request *request)
{
	build_options_clear(&request->build);
	measure_options_clear(&request->measure);
	work_options_clear(&request->work);
	g_free(request->margin_text);
	side_options_clear(&request->sides);
	for (int side = 0; side < MAX_SIDES; side++)
	{
		g_free(request->kernels[side]);
		g_free(request->preparations[side]);
	}
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool
check_states(Request *request, GError **error)
{
	char *const *kernels = request->kernels;
	char *const *preparations = request->preparations;
	const HostOptions *where = &request->measure.where;

	if (!preparations[0] != !preparations[1])
		return refuse(error, "--prepare-a and --prepare-b go together") ||
			   error_hint(error, "each command must undo what the other does");
	if (!kernels[0] != !kernels[1] || !kernels[0] != !where->boot_hook)
		return refuse(error,
					  "--kernel-a, --kernel-b and --boot-hook go together");
	if (request->check && where->detach)
		return refuse(error, "--check needs the verdict, and cannot --detach");
	if (!kernels[0] && !preparations[0])
		return true;
	for (int side = 0; side < MAX_SIDES; side++)
		if ((kernels[side] && !g_utf8_validate(kernels[side], -1, NULL)) ||
			(preparations[side] &&
			 !g_utf8_validate(preparations[side], -1, NULL)))
			return refuse(error, "kernels and commands must be given in UTF-8");
	return work_alternate(&request->work, error);
}

static int
check_status(const json_t *document)
{
	double floor = 1 - json_number_at(document, "margin") / 100;
	bool bad = false;
	bool unsure = false;
	json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(document, "cells"), i, cell)
	{
		const char *verdict = verdict_get(cell, verdict);

		if (streq(verdict_get(cell, failed_side), "A"))
			return CHECK_ABORT;

		/* A metric that is zero on a side has a verdict, but no ratio. */
		if (isnan(verdict_get(cell, speed_ratio)))
		{
			bad |= streq(verdict, "slower");
			unsure |= !streq(verdict, "same") && !streq(verdict, "faster");
			continue;
		}
		bad |= verdict_get(cell, high) < floor;
		unsure |= !(verdict_get(cell, low) > floor) ||
				  verdict_has(cell, rounds_for_same);
	}
	if (json_is_true(json_object_get(document, "meaningless")))
		return CHECK_SKIP;
	return bad ? CHECK_BAD : unsure ? CHECK_SKIP : CHECK_GOOD;
}

static bool
compare(const Request *request, GError **error)
{
	g_autoptr(Experiment) experiment = experiment_new("compare");
	g_autoptr(json_t) document = NULL;

	work_configure(&request->work, experiment);
	put_time_command(experiment, work_get(request->work.record, command));
	if (!sides_add_cells(&request->sides, &request->work, experiment, error))
		return false;
	for (guint i = 0; i < experiment->cells->len; i++)
		for (int side = 0; side < MAX_SIDES; side++)
		{
			Cell *cell = experiment->cells->pdata[i];

			cell->sides[side].kernel = request->kernels[side];
			cell->sides[side].prepare = request->preparations[side];
		}
	comparison_configure(experiment, request->margin, request->measure.budget);
	if (!(document = measure_and_print(experiment, &request->measure, error)))
		return false;
	if (request->check)
		exit_with(check_status(document));
	return result_check_outcome(document, error);
}

bool
cmd_compare(char **argv, GError **error)
{
	g_auto(Request) request = {.measure.boots = true, .work.compares = true};
	const GOptionEntry options[] = {
		OPTION("kernel-a", FILENAME, &request.kernels[0], "REV",
			   "Run A on this kernel (needs --boot-hook)"),
		OPTION("kernel-b", FILENAME, &request.kernels[1], "REV",
			   "Run B on this kernel (needs --boot-hook)"),
		OPTION("prepare-a", FILENAME, &request.preparations[0], "CMD",
			   "Run this command before each run of A"),
		OPTION("prepare-b", FILENAME, &request.preparations[1], "CMD",
			   "Run this command before each run of B"),
		OPTION("margin", FILENAME, &request.margin_text, "PCT",
			   "Call smaller changes \"same\" (default: 2, or 0.1)"),
		OPTION("check", NONE, &request.check, NULL,
			   "Set the exit status for git bisect run"),
		{0}};
	const Syntax syntax = {
		.usage =
			"compare SPEC_A SPEC_B... (-w NAME | --script FILE | -c SQL | ...)",
		.summary =
			"Says whether server B is faster than server A, slower, or "
			"the same. It stops\nas soon as it has a verdict. A SPEC "
			"names a build: stock, dyno, git:REV,\nrelease:X.Y, or the "
			"directory of an installed server. Each SPEC after the\n"
			"first is a B. NAME=SPEC names one, and SPEC+FILE patches it.",
		.example =
			"pgdyno compare stock stock --patch-b my.patch -w select-only",
		.min_args = 2,
		.max_args = MOST_SPECS,
		.own_options = options,
		.build = &request.build,
		.measure = &request.measure,
		.work = &request.work,
		.sides = &request.sides};
	g_auto(GStrv) args = NULL;

	/* Before parsing: a mistyped option must not have git blame a commit. */
	if (g_strv_contains((const char *const *) argv, "--check"))
		exit_with(CHECK_ABORT);
	return (args = parse_arguments(argv, &syntax, error)) &&
		   parse_margin(request.margin_text, &request.work.metric,
						&request.margin, error) &&
		   check_states(&request, error) &&
		   check_host(&request.measure, error) &&
		   sides_build(&syntax, args, request.check, error) &&
		   compare(&request, error);
}
