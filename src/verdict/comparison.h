/*
 * comparison.h
 *	  The verdict on a stored cell that has two sides.
 */
#ifndef COMPARISON_H
#define COMPARISON_H

#include "common/base.h"

/* Returns the fields that doc/results.md lists for a cell of a comparison. */
extern json_t *comparison_of(const json_t *result, size_t cell);

/* A Judge for the measuring loop. */
extern bool comparison_is_settled(const json_t *result, size_t cell,
								  GString *status);

/* "-2.1%", for a ratio of 0.979 */
extern char *comparison_percent(double ratio);

#endif /* COMPARISON_H */
