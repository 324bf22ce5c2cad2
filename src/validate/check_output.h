/*
 * check_output.h
 *	  What the output and the logs of "make check" say.
 */
#ifndef VALIDATE_CHECK_OUTPUT_H
#define VALIDATE_CHECK_OUTPUT_H

#include "common/base.h"

/* The names recorded for a failure that is not a test's */
#define MAKE_FAILURE "(make)"
#define MESON_FAILURE "(meson)"

typedef struct CheckOutput
{
	const char *tree;
	json_t *tests;	 /* gains "suites", "failures" and "skipped" */
	json_t *passes;	 /* gains the "suite" and "name" of each test that passes */
	json_t *places;	 /* under meson, gains each suite's directories of output */
	GPtrArray *dirs; /* that make has entered, below the tree */
	GString *recent; /* the last lines of output */
	bool is_installed; /* an earlier run has made the temporary installation */
	int count;
	int expected;
	double started; /* when the first test ended: installing comes before */
} CheckOutput;

/* "arg" is the CheckOutput. */
extern void check_output_line(const char *raw, void *arg);

/* These add to the suite that is last in "dirs". */
extern void check_output_add_pass(CheckOutput *output, const char *name);
extern void check_output_add_skip(const CheckOutput *output, const char *name);
extern void check_output_add_failure(CheckOutput *output, const char *name,
									 const char *diff);

/* A test's part of regression.diffs, without the headers' paths; or NULL */
extern char *check_output_diff(const char *all, const char *test);

/* The lines of a server's log that report a crash */
extern char **check_output_crash(const char *log);

#endif /* VALIDATE_CHECK_OUTPUT_H */
