/*
 * work_record.h
 *	  The command, files and settings that a result keeps, so it can be
 *repeated.
 */
#ifndef WORKLOAD_WORK_RECORD_H
#define WORKLOAD_WORK_RECORD_H

#include "common/record.h"
#include "workload/workload.h"

/* It is "work" in a result's definition.  doc/results.md describes it. */
typedef struct WorkRecord
{
	json_t *command;
	const char *directory; /* in which that was run */
	json_t *files;		   /* of FileRecord, by name */
	json_t *workloads;	   /* of WorkloadRecord */
	json_t *patches;	   /* for each SPEC, the names of its patches */
} WorkRecord;

typedef struct FileRecord
{
	const char
		*role; /* workload, set-up, before, input, script, job or patch */
	const char *text; /* NULL if it is too large, or is not text */
	const char *sha256;
	bool built_in;
} FileRecord;

typedef struct WorkloadRecord
{
	const char *name;
	const char *digest;
	bool pgbench_tables;
	bool is_job;
	bool copies;
	bool plans_only;
	json_t *setup; /* names of files */
	json_t *before;
	json_t *scripts; /* each with its "weight", and a "file" or a "builtin" */
	json_t *program; /* its words */
	json_t *pgbench_options;
	json_t *settings; /* for all sides */
	json_t *variables;
} WorkloadRecord;

#define work_get(work, field) RECORD_GET(WorkRecord, work, field)
#define work_put(work, field, value) RECORD_PUT(WorkRecord, work, field, value)
#define file_get(file, field) RECORD_GET(FileRecord, file, field)
#define file_put(file, field, value) RECORD_PUT(FileRecord, file, field, value)
#define workload_get(workload, field)                                          \
	RECORD_GET(WorkloadRecord, workload, field)
#define workload_put(workload, field, value)                                   \
	RECORD_PUT(WorkloadRecord, workload, field, value)

/* "argv" starts with the subcommand. */
extern json_t *work_record_new(char *const *argv);

/* "settings" are those of --set. */
extern void work_record_add_workloads(json_t *work, const GPtrArray *workloads,
									  json_t *settings);

/* Adds the next SPEC's patches: a NULL-terminated list of paths, or NULL. */
extern void work_record_add_patches(json_t *work, const char *const *paths);

/* A copy of an array of a command's words, less some options */
extern json_t *command_without(const json_t *command, const char *const *flags,
							   const char *const *with_values);

#endif /* WORKLOAD_WORK_RECORD_H */
