/*
 * run.c
 *	  pgdyno run
 */
#include "cmd/cmd.h"
#include "workload/work_record.h"

#define DEFAULT_ROUNDS 5

bool
cmd_run(char **argv, GError **error)
{
	g_auto(BuildOptions) options = {0};
	g_auto(MeasureOptions) measure = {0};
	g_auto(WorkOptions) work = {0};
	const Syntax syntax = {
		.usage = "run SPEC (-w NAME | --script FILE | -c SQL | ...)",
		.summary = "Measures one server. With the build \"dyno\", it also "
				   "shows the LWLocks that\nthe server waited for most.",
		.example = "pgdyno run dyno -w tpcb-like --clients 1,8",
		.min_args = 1,
		.max_args = 1,
		.build = &options,
		.measure = &measure,
		.work = &work};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	g_autoptr(Build) build = args && check_host(&measure, error)
								 ? build_get(args[0], &options, error)
								 : NULL;
	g_autoptr(Experiment) experiment = experiment_new("run");
	g_autoptr(json_t) document = NULL;

	if (!build ||
		!work_add_cells(&work, experiment, 1, &build, &measure.settings, error))
		return false;
	work_record_add_patches(work.record, (const char *const *) options.patches);
	work_configure(&work, experiment);
	if ((experiment->budget = measure.budget) > 0)
		json_put_number(experiment->definition, "budget", experiment->budget);
	experiment->max_rounds = measure.budget > 0 ? INT_MAX : DEFAULT_ROUNDS;
	document = measure_and_print(experiment, &measure, error);
	return document != NULL;
}
