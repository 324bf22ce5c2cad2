/*
 * reduce.h
 *	  Making a lead as short as it can be while B is still worse.
 *
 * Each function changes the lead in place, and leaves its data loaded.
 */
#ifndef SEARCH_REDUCE_H
#define SEARCH_REDUCE_H

#include "search/servers.h"

/* Loads its data anew, and gives whether B is still worse. */
extern bool reduce_check(Servers *servers, json_t *lead, bool *holds,
						 GError **error);

/* Its data must be loaded. */
extern bool reduce_rows(Servers *servers, json_t *lead, GError **error);
extern bool reduce_query(Servers *servers, json_t *lead, GError **error);
extern bool reduce_setup(Servers *servers, json_t *lead, GError **error);

#endif /* SEARCH_REDUCE_H */
