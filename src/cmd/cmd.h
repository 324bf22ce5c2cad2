/*
 * cmd.h
 *	  The subcommands, and what they share.
 */
#ifndef CMD_CMD_H
#define CMD_CMD_H

#include "build/spec.h"
#include "cmd/option_entry.h"
#include "cmd/work.h"
#include "remote/host_options.h"
#include "result/kinds.h"
#include "result/text.h"

/* Each takes the arguments after "pgdyno", so argv[0] is its own name. */
extern bool cmd_agent(char **argv, GError **error);
extern bool cmd_bisect(char **argv, GError **error);
extern bool cmd_build(char **argv, GError **error);
extern bool cmd_cluster(char **argv, GError **error);
extern bool cmd_compare(char **argv, GError **error);
extern bool cmd_doctor(char **argv, GError **error);
extern bool cmd_gc(char **argv, GError **error);
extern bool cmd_export(char **argv, GError **error);
extern bool cmd_import(char **argv, GError **error);
extern bool cmd_list(char **argv, GError **error);
extern bool cmd_replay(char **argv, GError **error);
extern bool cmd_report(char **argv, GError **error);
extern bool cmd_run(char **argv, GError **error);
extern bool cmd_search(char **argv, GError **error);
extern bool cmd_slurm(char **argv, GError **error);
extern bool cmd_survey(char **argv, GError **error);
extern bool cmd_trace(char **argv, GError **error);
extern bool cmd_track(char **argv, GError **error);
extern bool cmd_tree(char **argv, GError **error);
extern bool cmd_validate(char **argv, GError **error);
extern bool cmd_workloads(char **argv, GError **error);

/* What git bisect run makes of an exit status */
enum
{
	CHECK_GOOD = 0,
	CHECK_BAD = 1,
	CHECK_SKIP = 125,
	CHECK_ABORT = 128,
};

/* Has pgdyno exit with this status, whether or not the command fails. */
extern void exit_with(int status);

typedef struct Syntax
{
	const char *usage; /* "build SPEC" */
	const char *summary;
	const char *example;
	int min_args;
	int max_args;
	const GOptionEntry *own_options;

	/* Shared groups of options; a command takes those that are not NULL. */
	FetchOptions *fetch;
	BuildOptions *build;
	struct MeasureOptions *measure;
	WorkOptions *work; /* needs "build" and "measure" */
	struct SideOptions *sides;
} Syntax;

/* Returns the arguments that are not options.  --help prints and exits. */
extern char **parse_arguments(char **argv, const Syntax *syntax,
							  GError **error);

/* Reads --margin, in percent.  "text" is NULL for the default. */
extern bool parse_margin(const char *text, const Metric *metric, double *margin,
						 GError **error);

/*
 * If instructions are to be counted, records the command that would time the
 * same work.  "command" is an array of our own command's words.
 */
extern void put_time_command(Experiment *experiment, const json_t *command);

typedef struct MeasureOptions
{
	bool boots;		 /* the command takes --boot-hook */
	bool sequential; /* its cells depend on each other, which rules out Slurm */
	char **assignments;
	char *budget_text;
	gboolean json;
	HostOptions where;

	/* The same, once parse_arguments() has checked them */
	json_t *settings;
	double budget; /* 0 if none was given */
} MeasureOptions;

extern void fetch_options_clear(FetchOptions *options);
extern void build_options_clear(BuildOptions *options);
extern void measure_options_clear(MeasureOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FetchOptions, fetch_options_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BuildOptions, build_options_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MeasureOptions, measure_options_clear)

/* Finds a host or a Slurm that cannot be used, before anything is built. */
extern bool check_host(const MeasureOptions *options, GError **error);

/* Writes to standard output, and notices a full disk or a closed pipe. */
extern bool print_text(const char *text, GError **error);

extern bool print_json(const json_t *document, GError **error);

/* The stored result whose id starts with "id", or the latest if it is NULL */
extern json_t *load_result(const char *id, GError **error);

/* Prints a result's report (or id, if jobs go on), and gives its document. */
extern json_t *print_result(const json_t *result, bool as_json, GError **error);

/* Carries out an experiment, prints its report, and returns its document. */
extern json_t *measure_and_print(const Experiment *experiment,
								 const MeasureOptions *options, GError **error);

#endif /* CMD_CMD_H */
