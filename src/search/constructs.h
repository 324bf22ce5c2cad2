/*
 * constructs.h
 *	  The features of SQL that a case uses, whatever their spelling.
 */
#ifndef SEARCH_CONSTRUCTS_H
#define SEARCH_CONSTRUCTS_H

#include "common/base.h"

/*
 * Takes a CaseRecord with a query, and returns an object whose keys are names
 * of constructs.  "with_calls" adds the query's functions and operators.
 */
extern json_t *constructs_of(const json_t *record, bool with_calls);

#endif /* SEARCH_CONSTRUCTS_H */
