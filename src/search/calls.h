/*
 * calls.h
 *	  Batches that call the server's own functions, operators and aggregates.
 */
#ifndef SEARCH_CALLS_H
#define SEARCH_CALLS_H

#include "search/servers.h"

/* The rules that a grammar must have for these */
#define CALL_RULES                                                             \
	"element", "column_index", "column_use", "call_of_function",               \
		"call_of_test", "call_of_set", "call_of_aggregate", "call_of_window"

/*
 * Asks A for the functions whose arguments the grammar has values for.  Returns
 * an array of groups, each of which makes a batch.
 */
extern json_t *calls_read(Servers *servers, const json_t *grammar,
						  GError **error);

/* A CaseRecord with "queries".  A group's table always has the same names. */
extern json_t *calls_batch(const json_t *group, const json_t *grammar,
						   GRand *random);

#endif /* SEARCH_CALLS_H */
