/*
 * variation.h
 *	  Batches that try a promising statement again, mutated or on other data.
 */
#ifndef SEARCH_VARIATION_H
#define SEARCH_VARIATION_H

#include "search/search.h"

/* Is there such a statement, and have they had less than their share of time?
 */
extern bool variation_is_due(const Searcher *searcher);

/* If one is due, this is as batch_next(). */
extern json_t *variation_next(Searcher *searcher, Source *source,
							  GError **error);

#endif /* SEARCH_VARIATION_H */
