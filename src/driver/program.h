/*
 * program.h
 *	  pgbench scripts, compiled into steps.
 *
 * A program does not change once it is compiled, so threads can share it.
 */
#ifndef DRIVER_PROGRAM_H
#define DRIVER_PROGRAM_H

#include "driver/expr.h"

/* A file's text, and the name to give it in messages */
typedef struct Script
{
	char *name;
	char *text;
	int weight;
} Script;

typedef enum StepKind
{
	STEP_SQL,
	STEP_SET,
	STEP_SLEEP,
	STEP_JUMP,
	STEP_JUMP_UNLESS,
	STEP_PIPELINE_START,
	STEP_PIPELINE_SYNC,
	STEP_PIPELINE_END,
	STEP_END, /* of the script, and so of a transaction */
} StepKind;

/* Where ":name" stands in a statement's text */
typedef struct Placeholder
{
	int variable;
	size_t start;
	size_t end;
} Placeholder;

typedef struct Step
{
	StepKind kind;
	const char *script;
	int line;

	const Expr *expr; /* to assign, to test, or of the time to sleep */
	int target;		  /* the variable to assign, or the step to jump to */
	double unit;	  /* of the time to sleep, in seconds */

	const char *sql;
	const char *numbered_sql;	/* with $1... for the placeholders */
	const char *statement_name; /* to prepare it under */
	const Placeholder *placeholders;
	int nplaceholders;
	const char *capture; /* the prefix of \gset or \aset, or NULL */
	bool capture_all;	 /* \aset */

	/* What COPY FROM STDIN is sent: at most one of these */
	const char *copy_rows;
	const char *copy_file;
} Step;

typedef struct Entry
{
	int first_step;
	int weight;
} Entry;

typedef struct Program
{
	GArray *steps;	 /* of Step */
	GArray *entries; /* of Entry, one for each script */
	uint64_t total_weight;
	GHashTable *variables; /* from name to index + 1 */
	char *unsupported;	   /* what only pgbench can run, or NULL */
	bool uses_shell;
	bool copies;	   /* through the client, which pgbench cannot do */
	GPtrArray *memory; /* all that steps point to */

	/* These apply to the scripts that are added while they are set. */
	bool plans_only; /* their queries are planned, and not run */
	bool in_turn;	 /* each continues the one before */
} Program;

extern Program *program_new(void);
extern void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* An error names the script and the line. */
extern bool program_add(Program *program, const Script *script, GError **error);

/* The index of a variable that some script mentions, or -1. */
extern int program_variable(const Program *program, const char *name);

#endif /* DRIVER_PROGRAM_H */
