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
 * Returns "tests" as doc/validate.md has it.  The site holds a build of the
 * git tree.  The suites that hold one of the failures "suspects", or with NULL
 * one of this run's, are run twice.  An error is never a test's fault.
 */
extern json_t *suites_run(Suites suites, const BuildDirs *build_dirs,
						  const GitTree *git_tree, const json_t *to_retry,
						  GError **error);

/*
 * Lists in "not_run" the suites that did not run, of those that lie nearest
 * above each of some paths in the site's tree.
 */
extern void suites_find_unrun(json_t *tests, const BuildDirs *build_dirs,
							  const char *const *paths);

/* Marks each failure with what the same test did on the base. */
extern bool suites_compare(json_t *tests, const json_t *on_base,
						   GError **error);

#endif /* VALIDATE_SUITES_H */
