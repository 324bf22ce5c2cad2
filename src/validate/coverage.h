/*
 * coverage.h
 *	  The functions and lines that a series changes, and which of them ran.
 */
#ifndef VALIDATE_COVERAGE_H
#define VALIDATE_COVERAGE_H

#include "validate/c_source.h"
#include "validate/changes.h"

typedef struct ChangedFunction
{
	char *name;
	char *path;

	/* It is known from the object code, and not from the series' own lines. */
	bool is_symbol;

	bool is_compiled;
	bool is_tested;
	bool has_object_code; /* in the build that is measured */
	json_t *workloads;	  /* the names of those that ran it */
	json_t *instructions; /* as in doc/coverage.md, or NULL */
} ChangedFunction;

/* A new or changed line that has code */
typedef struct ChangedLine
{
	int number;
	int built_number; /* in the build that is measured, which has our patches */
	ChangedFunction *function; /* or NULL */
	bool is_compiled;
	bool is_testable; /* gcov counts it */
	bool is_tested;
	bool is_runnable; /* it has object code, and not only for errors */
	bool is_measured;
} ChangedLine;

typedef struct ChangedFile
{
	const Change *change;
	CSource *source;
	GArray *lines; /* of ChangedLine, in order */
	bool changes_functions;

	/* In the two trees that are measured; NULL until coverage_set_trees() */
	CSource *built[2];
	GArray *built_hunks;
} ChangedFile;

typedef struct Coverage
{
	GPtrArray *files;	  /* of ChangedFile */
	GPtrArray *functions; /* of ChangedFunction */

	/* A macro, a type or a makefile, say, which can change any function */
	bool changes_more;

	bool is_identical; /* the object code, and all else that is installed */
	json_t *other_files;
	json_t *counted; /* these three are as in doc/coverage.md */
	json_t *failed_on_base;
	json_t *test_search; /* or NULL */

	/* If it is not known what the tests or the workloads ran, the reason */
	char *tests_unchecked;
	char *workloads_unchecked;
} Coverage;

/* The changes are those from the tree "since", and must outlive it. */
extern Coverage *coverage_new(const GitTree *git_tree, const char *since,
							  const GPtrArray *changes, GError **error);
extern void coverage_free(Coverage *coverage);

/* These return NULL if it is not changed. */
extern ChangedFile *coverage_file(const Coverage *coverage, const char *path);
extern ChangedLine *coverage_line(const ChangedFile *file, int number);
extern ChangedFunction *coverage_function(const Coverage *coverage,
										  const char *path, const char *name);

/* Takes "build.not_compiled" of doc/validate.md. */
extern void coverage_set_compiled(Coverage *coverage,
								  const json_t *not_compiled);

/*
 * Takes the trees of the base and the series as they were built for measuring.
 * "series" is the latter without our patches.
 */
extern bool coverage_set_trees(Coverage *coverage, const GitTree *git_tree,
							   const char *series, const char *const *built,
							   GError **error);

/* Then takes an ObjectCodeRecord. */
extern void coverage_set_object_code(Coverage *coverage,
									 const json_t *object_code);

/* Has it object code that no workload is known to have run? */
extern bool coverage_misses(const Coverage *coverage,
							const ChangedFunction *function);

/* Returns "coverage" of doc/coverage.md. */
extern json_t *coverage_describe(const Coverage *coverage, bool has_tests);

#endif /* VALIDATE_COVERAGE_H */
