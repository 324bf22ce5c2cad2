/*
 * workload.h
 *	  What a server is asked to do; doc/workloads.md gives the file format.
 */
#ifndef WORKLOAD_WORKLOAD_H
#define WORKLOAD_WORKLOAD_H

#include "driver/load.h"
#include "workload/setup.h"

#define WORKLOAD_FILE "workload.ini"
#define BUILTIN_PREFIX "builtin:"
#define MAX_CLIENTS 10000
#define MAX_CELLS 1000

/* The name of a script whose text was given on the command line */
#define INLINE_SCRIPT "-c"

/* What the kernel has cached of the data as a round starts */
typedef enum Cache
{
	CACHE_ANY,
	CACHE_COLD,
	CACHE_WARM,
} Cache;

/* What is timed: the load itself, or what a server does with its WAL */
typedef enum Measured
{
	MEASURED_LOAD,
	MEASURED_RECOVERY,
	MEASURED_REPLAY,
	MEASURED_DECODING,
	MEASURED_APPLY,
} Measured;

extern const char *const measured_names[];

typedef enum Standby
{
	STANDBY_NONE,
	STANDBY_ASYNC,
	STANDBY_SYNC,
} Standby;

typedef struct Workload
{
	char *name;
	char *file;			 /* its workload.ini, or NULL */
	bool pgbench_tables; /* made before the set-up, at the variable "scale" */
	bool from_options;	 /* made of --script or the like, and not of a folder */
	bool is_built_in;
	Setup *setup;		 /* may be NULL */
	Setup *before;		 /* likewise, but run on every new server */
	GPtrArray *scripts;	 /* of Script; a built-in one has no text until bound */
	Program *program;	 /* those that have text, compiled */
	bool is_job;		 /* each client runs the script once a round */
	bool is_query;		 /* it is reported as a time, and not as a rate */
	bool shares_servers; /* with other such workloads, within a round */
	Protocol protocol;
	Cache cache;
	GArray *clients; /* of int */

	/* For choosing among workloads.  The strings may be NULL. */
	char *title;
	char *area;		   /* in the suite */
	char *needs;	   /* what a build lacks if it fails the probe */
	char *probe;	   /* a query */
	bool may_skip;	   /* it was chosen with its area, and not by name */
	bool always_timed; /* counts cannot see its cost */

	/* Those of workload_set_option(): as they were given, and then as read */
	json_t *options;
	ClientOptions client_options;
	char **client_program; /* runs in place of scripts, if not NULL */
	Measured measured;
	int load_transactions; /* for each client, or 0 to have it chosen */
	Standby standby;
	json_t *initdb_args; /* an array */

	/* Sections of workload.ini, as objects of strings */
	json_t *variables;
	json_t *settings;
	json_t *sweep;
	json_t *metrics;
	json_t *ratios;
	json_t *expect;
} Workload;

/*
 * A workload with no scripts yet, named after the last part of "path".  It
 * takes its variables, sweep and metrics from "ini", which may be NULL.
 */
extern Workload *workload_new(const char *path, const json_t *ini);

extern Workload *workload_ref(Workload *workload);
extern void workload_unref(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_unref)

/* An array that holds references: to those of "others", if that is not NULL */
extern GPtrArray *workloads_new(const GPtrArray *others);

/* These take what a user wrote: "1,8,32", and "prepared". */
extern bool workload_set_clients(Workload *workload, const char *list,
								 GError **error);
extern bool workload_set_protocol(Workload *workload, const char *name,
								  GError **error);

/* An array of int, rising, and with no number twice */
extern GArray *clients_parse(const char *list, GError **error);

extern bool cache_parse(const char *name, Cache *cache, GError **error);

/* What one run of it is, if reports give a time for that; otherwise NULL */
extern const char *workload_timed_unit(const Workload *workload);

/* Can a server do what is timed only once? */
extern bool workload_runs_once(const Workload *workload);

/* Why one side would work on in the other's slices; NULL if it would not */
extern const char *workload_would_run_on(const Workload *workload);

/* Might anything in it use this variable? */
extern bool workload_reads(const Workload *workload, const char *variable);

/* A key file's names are in lower case.  This adds the scripts' spellings. */
extern json_t *workload_spell(const Workload *workload, json_t *variables);

/* A checksum of its SQL and the files it reads, to tell its versions apart */
extern char *workload_digest(const Workload *workload);

/* Takes the text of any built-in scripts from a build's pgbench. */
extern bool workload_bind(Workload *workload, const Build *build,
						  GError **error);

#endif /* WORKLOAD_WORKLOAD_H */
