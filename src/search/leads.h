/*
 * leads.h
 *	  The statements on which B seemed worse, which wait to be followed.
 */
#ifndef SEARCH_LEADS_H
#define SEARCH_LEADS_H

#include "search/search.h"

/* Gives it the symptoms and costs of its plans, on the data that is loaded. */
extern bool lead_note_plans(const Searcher *searcher, json_t *lead,
							GError **error);

/* Is it of a size that is worth reporting only as the worst case of a patch? */
extern bool lead_is_small(const json_t *lead);

/* Counts a lead toward the finding that explains it, if there is one. */
extern bool lead_is_explained(Searcher *searcher, const json_t *lead);

/* Its data must be loaded.  It may turn out not to be worth keeping. */
extern bool leads_add(Searcher *searcher, json_t *lead, GError **error);

/* The position of the lead to follow next, or -1 if none waits */
extern int leads_best(const Searcher *searcher);

#endif /* SEARCH_LEADS_H */
