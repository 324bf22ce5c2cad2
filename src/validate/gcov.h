/*
 * gcov.h
 *	  Which of a series' lines the tests run.
 */
#ifndef VALIDATE_GCOV_H
#define VALIDATE_GCOV_H

#include "build/compile.h"
#include "validate/coverage.h"

/*
 * Compiles the changed code of a finished build again, so that it counts its
 * lines.  Returns the objects that do, by directory.  If that does not work,
 * it restores the build, and gives the coverage the reason.
 */
extern json_t *gcov_instrument(const BuildDirs *build_dirs,
							   const GPtrArray *changes, Coverage *coverage,
							   GError **error);

/* Reads their counts after the tests.  Only an interrupt is an error. */
extern bool gcov_read(const BuildDirs *build_dirs, const char *compiler,
					  json_t *objects, Coverage *coverage, GError **error);

#endif /* VALIDATE_GCOV_H */
