/*
 * grammar.h
 *	  Random text from the rules of a file; doc/search.md gives its format.
 */
#ifndef SEARCH_GRAMMAR_H
#define SEARCH_GRAMMAR_H

#include "common/base.h"

/* By rule, an array of its alternatives, each as often as its weight says */
extern json_t *grammar_read(const char *path, const char *const *needed,
							GError **error);

/* NULL if there is no such rule.  "argument", if any, stands for each "$". */
extern char *grammar_expand(const json_t *grammar, const char *rule,
							const char *argument, GRand *random);

#endif /* SEARCH_GRAMMAR_H */
