/*
 * mutate.h
 *	  Making one random change in a statement.
 */
#ifndef SEARCH_MUTATE_H
#define SEARCH_MUTATE_H

#include "common/base.h"

/* The rules that a grammar must have for this */
#define MUTATION_RULES "wrapped", "number", "longer_list", "other_string"

/* The result need not be valid SQL.  NULL if no change was found. */
extern char *mutate(const char *query, const json_t *grammar, GRand *random);

#endif /* SEARCH_MUTATE_H */
