/*
 * finding.h
 *	  Following a lead until it is a finding, and writing that to a folder.
 */
#ifndef SEARCH_FINDING_H
#define SEARCH_FINDING_H

#include "search/search.h"

/*
 * Reduces a lead.  *is_new is false if it does not hold, or turns out to be
 * another case of a finding.
 */
extern bool finding_reduce(Searcher *searcher, json_t *lead, bool *is_new,
						   GError **error);

/*
 * Times a reduced lead as compare would, on new servers and data, and gives it
 * its verdict.  A lead of another kind needs no timing.
 */
extern bool finding_confirm(const Searcher *searcher, json_t *lead,
							bool *is_confirmed, GError **error);

/* Writes its "directory", unless that is whole: the user may have edited it. */
extern bool finding_write(const json_t *document, const json_t *finding,
						  GError **error);

#endif /* SEARCH_FINDING_H */
