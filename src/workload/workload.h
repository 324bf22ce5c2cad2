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

/* What the kernel has cached of the data as a round starts */
typedef enum Cache
{
	CACHE_ANY,
	CACHE_COLD,
	CACHE_WARM,
} Cache;

typedef struct Workload
{
	char *name;
	bool pgbench_tables; /* made before the set-up, at the variable "scale" */
	bool from_options;	 /* made of --script, and not of a folder */
	Setup *setup;		 /* may be NULL */
	Setup *before;		 /* likewise, but run on every new server */
	GPtrArray *scripts;	 /* of Script; a built-in one has no text until bound */
	Program *program;	 /* those that have text, compiled */
	bool is_job;		 /* each client runs the script once a round */
	Protocol protocol;
	Cache cache;
	GArray *clients; /* of int */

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

/* A bound workload as data, for another pgdyno to make it again from */
extern json_t *workload_pack(const Workload *workload);
extern Workload *workload_unpack(json_t *packed, GError **error);

extern Workload *workload_ref(Workload *workload);
extern void workload_unref(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_unref)

/* These take what a user wrote: "1,8,32", and "prepared". */
extern bool workload_set_clients(Workload *workload, const char *list,
								 GError **error);
extern bool workload_set_protocol(Workload *workload, const char *name,
								  GError **error);

/* An array of int, rising, and with no number twice */
extern GArray *clients_parse(const char *list, GError **error);

extern bool cache_parse(const char *name, Cache *cache, GError **error);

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
