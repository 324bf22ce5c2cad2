/*
 * suites.h
 *	  Running upstream's tests in a built tree.
 */
#ifndef SUITES_H
#define SUITES_H

#include "build/compile.h"
#include "source/snapshot.h"

typedef enum Suites
{
	SUITES_STANDARD,
	SUITES_WORLD,
	SUITES_NONE,
} Suites;

extern const char *const suites_names[];

/*
 * Returns "tests" as doc/validate.md has it.  The site holds a build of the
 * snapshot.  An error is never a test's fault.
 */
extern json_t *suites_run(Suites suites, const Site *site,
						  const Snapshot *snapshot, GError **error);

/* Marks each failure with what the same test did on the base. */
extern bool suites_compare(json_t *tests, const json_t *on_base,
						   GError **error);

#endif /* SUITES_H */
