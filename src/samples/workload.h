/*
 * workload.h
 *	  What a server is asked to do; doc/workloads.md gives the file format.
 */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include "common/base.h"

/* A file's text, and the name to give it in messages */
typedef struct Script
{
	char *name;
	char *text;
} Script;

typedef struct Workload
{
	char *name;
	Script *setup; /* for psql; may be NULL */
	Script *job;   /* SQL that runs once a round, and is timed */

	/* Sections of workload.ini, as objects of strings */
	json_t *variables;
	json_t *settings;
	json_t *metrics;
	json_t *ratios;
	json_t *expect;
} Workload;

/*
 * Finds "file" in the folder "name", or in the folder of that name in bench/.
 * "kind" is what to call it if there is none.
 */
extern char *bench_find(const char *name, const char *file, const char *kind,
						GError **error);

/* The names of the folders in bench/ that hold "file". */
extern GPtrArray *bench_list(const char *file);

extern Workload *workload_load(const char *name, GError **error);
extern Workload *workload_ref(Workload *workload);
extern void workload_unref(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_unref)

/* What a result records of it. */
extern json_t *workload_describe(const Workload *workload);

#endif /* WORKLOAD_H */
