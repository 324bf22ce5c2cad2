/*
 * batch.h
 *	  Making the next batch of a search: data, settings and statements.
 */
#ifndef SEARCH_BATCH_H
#define SEARCH_BATCH_H

#include "search/search.h"

/* The rules that a grammar must have */
extern const char *const batch_rules[];

/*
 * Returns a CaseRecord with "queries", and may use the servers.  If the source
 * is the grammar, it generates so many statements.
 */
extern json_t *batch_draw(Searcher *searcher, Source source, int statements,
						  GError **error);

/* The same for the source whose turn it is */
extern json_t *batch_next(Searcher *searcher, Source *source, GError **error);

#endif /* SEARCH_BATCH_H */
