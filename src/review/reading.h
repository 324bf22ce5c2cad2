/*
 * reading.h
 *	  What the output of "make check" says, line by line.
 */
#ifndef READING_H
#define READING_H

#include "common/base.h"

typedef struct Reading
{
	const char *tree;
	json_t *tests;	 /* gains "suites" and "failures" */
	GPtrArray *dirs; /* that make has entered, below the tree */
	GString *recent; /* the last lines of output */
	int count;
	int expected;
	double started; /* when the first test ended: installing comes before */
} Reading;

/* "arg" is the Reading. */
extern void reading_line(const char *raw, void *arg);

/* To the suite that make is in */
extern void reading_add_failure(Reading *reading, const char *name,
								const char *output);

#endif /* READING_H */
