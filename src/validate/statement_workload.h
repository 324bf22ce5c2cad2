/*
 * statement_workload.h
 *	  A workload that repeats one statement of a regression test.
 */
#ifndef VALIDATE_STATEMENT_WORKLOAD_H
#define VALIDATE_STATEMENT_WORKLOAD_H

#include "source/git_tree.h"
#include "validate/statement_log.h"
#include "workload/workload.h"

/* One run of the tests of a directory */
typedef struct TestRun
{
	const GitTree *git_tree;
	const char *tree;
	char *dir;
	GPtrArray *statements; /* of LoggedStatement */
} TestRun;

/* The path of the test's script in the tree */
extern char *test_run_path(const TestRun *run,
						   const LoggedStatement *statement);

/* Could it do the same again and again, in a session of its own? */
extern bool statement_can_repeat(const LoggedStatement *statement);

/* The SQL that makes what a statement needs, or NULL if that cannot be had */
extern char *statement_setup(const TestRun *run, guint position);

/* Writes the folder "dir", and loads it.  Unusable SQL is a usage error. */
extern Workload *statement_workload(const TestRun *run, guint position,
									const char *setup, const char *dir,
									GError **error);

#endif /* VALIDATE_STATEMENT_WORKLOAD_H */
