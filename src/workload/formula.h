/*
 * formula.h
 *	  Arithmetic in braces, for the values of a key file.
 */
#ifndef WORKLOAD_FORMULA_H
#define WORKLOAD_FORMULA_H

#include "common/base.h"

/*
 * Replaces each {EXPRESSION} in a text by its value.  Expressions are those of
 * scripts, and "variables" is an object of strings.  Errors start with "where".
 */
extern char *formula_expand(const char *text, const json_t *variables,
							const char *where, GError **error);

#endif /* WORKLOAD_FORMULA_H */
