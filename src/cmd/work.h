/*
 * work.h
 *	  The options that say what to measure, and how.
 */
#ifndef CMD_WORK_H
#define CMD_WORK_H

#include "workload/experiment.h"
#include "workload/metric_table.h"
#include "workload/workload_read.h"

typedef struct WorkOptions
{
	bool optional; /* the command can do without any */
	bool compares; /* it takes --metric */

	/*
	 * If not NULL, the command chooses from the suite when no work is given.
	 * These take the suite's place if an option says how the work is to run.
	 */
	const char *const *defaults;

	bool suite_only; /* the suite is the default, and no option changes its work
					  */
	char **names;
	char **areas;
	char **suites;
	WorkSources sources;
	char **initdb_args;
	gboolean connect;
	gboolean plan_only;
	char *auth;
	char *rate;
	char *latency_limit;
	char *max_tries;
	char *measured;
	char *transactions;
	char *standby;
	char *clients;
	char *protocol;
	char **definitions;
	char **sweeps;
	char *metric_name;
	char *method_name;
	char *driver;
	char *pin;
	char *round;
	char *timeout;
	gboolean steady;
	gboolean no_relink;
	gboolean no_coverage;
	gboolean explain;

	/* The same, once work_options_check() has read them */
	GPtrArray *workloads;
	bool screens; /* they are the suite's, and the command will choose among
					 them */
	Method method;
	Metric metric;
	bool has_metric; /* it is the user's choice, and not the default */
	json_t *record;	 /* a WorkRecord, once parse_arguments() has returned */
} WorkOptions;

/* The usual "defaults" */
extern const char *const work_standard_set[];

extern void work_options_add(GOptionContext *context, WorkOptions *options);
extern bool work_options_check(WorkOptions *options, GError **error);
extern void work_options_clear(WorkOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkOptions, work_options_clear)

/*
 * Adds the NAME=VALUE arguments of an option, which may be NULL, to "object".
 */
extern bool parse_assignments(json_t *object, char **assignments,
							  const char *option, GError **error);

/* Adjusts the method for sides with their own kernel or --prepare command. */
extern bool work_alternate(WorkOptions *options, GError **error);

/* Gives an experiment the method, the metric, the record and --explain. */
extern void work_configure(const WorkOptions *options, Experiment *experiment);

/*
 * Adds the cells of all the work that the builds can run.  "builds" and
 * "settings" have an entry for each side.
 */
extern bool work_add_cells(const WorkOptions *options, Experiment *experiment,
						   int nsides, Build *const *builds,
						   json_t *const *settings, GError **error);

#endif /* CMD_WORK_H */
