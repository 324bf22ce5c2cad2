/*
 * work.h
 *	  The options that say what to measure, and how.
 */
#ifndef CMD_WORK_H
#define CMD_WORK_H

#include "workload/experiment.h"
#include "workload/metric_table.h"

typedef struct WorkOptions
{
	bool optional;				 /* the command can do without any */
	bool compares;				 /* it takes --metric */
	const char *const *defaults; /* the workloads if none is given, or NULL */
	char **names;
	char **scripts;
	char **setups;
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
	gboolean explain;

	/* The same, once work_options_check() has read them */
	GPtrArray *workloads;
	Method method;
	Metric metric;
} WorkOptions;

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

/* Gives an experiment the method, the metric and --explain. */
extern void work_configure(const WorkOptions *options, Experiment *experiment);

/* "builds" and "settings" have an entry for each side. */
extern Experiment *work_experiment(const WorkOptions *options, const char *kind,
								   int nsides, Build *const *builds,
								   json_t *const *settings, GError **error);

#endif /* CMD_WORK_H */
