/*
 * meson_tests.h
 *	  Running upstream's tests with "meson test", and reading its log.
 */
#ifndef VALIDATE_MESON_TESTS_H
#define VALIDATE_MESON_TESTS_H

#include "build/build_dirs.h"
#include "validate/check_output.h"

/*
 * Runs the tests of the source directory "suite", or all if that is NULL,
 * but for the output's "left_out".  Fails as "make check" would.
 */
extern bool meson_tests_run(const BuildDirs *build_dirs, const char *suite,
							double timeout, CheckOutput *output,
							GError **error);

/*
 * Runs one directory's SQL tests with more configuration.  Whether they pass or
 * not, returns the directory of their output, or NULL if there are none.
 */
extern char *meson_tests_run_sql(const BuildDirs *build_dirs, const char *suite,
								 const char *config, double timeout);

/* Adds to "output" what meson's log, of one JSON object to a line, says. */
extern void meson_tests_read_log(const char *log, CheckOutput *output);

#endif /* VALIDATE_MESON_TESTS_H */
