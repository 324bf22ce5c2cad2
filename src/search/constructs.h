/*
 * constructs.h
 *	  The features of SQL that a case uses, whatever their spelling.
 */
#ifndef SEARCH_CONSTRUCTS_H
#define SEARCH_CONSTRUCTS_H

#include "common/base.h"

/*
 * Returns an object whose keys are names of constructs.  The array "setup" may
 * be NULL.  "with_calls" adds the query's functions and operators.
 */
extern json_t *constructs_of(const char *query, const json_t *setup,
							 bool with_calls);

#endif /* SEARCH_CONSTRUCTS_H */
