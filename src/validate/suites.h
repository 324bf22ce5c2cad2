/*
 * suites.h
 *	  Running upstream's tests in a built tree.
 */
#ifndef VALIDATE_SUITES_H
#define VALIDATE_SUITES_H

#include "build/compile.h"
#include "source/git_tree.h"

typedef enum Suites
{
	SUITES_STANDARD,
	SUITES_WORLD,
	SUITES_NONE,
} Suites;

extern const char *const suites_names[];

/*
 * Runs the tests in a finished build of "git_tree", and returns "tests" as
 * described in doc/validate.md.  The suites of the failures "to_retry" are run
 * a second time; NULL means the failures of this run.  A failing test is not
 * an error.
 */
extern json_t *suites_run(Suites suites, const BuildDirs *build_dirs,
						  const GitTree *git_tree, const json_t *to_retry,
						  GError **error);

/*
 * Runs the SQL tests of one directory with more lines in postgresql.conf, and
 * returns the server's log, which is empty if there is none.
 */
extern char *suites_log(const BuildDirs *build_dirs, const char *dir,
						const char *settings, GError **error);

/*
 * Finds the nearest directory with tests above each of the paths, and lists in
 * "not_run" those whose tests did not run.
 */
extern void suites_find_unrun(json_t *tests, const BuildDirs *build_dirs,
							  const char *const *paths);

/* Marks each failure with what the same test did on the base. */
extern bool suites_compare(json_t *tests, const json_t *on_base,
						   GError **error);

#endif /* VALIDATE_SUITES_H */
