/*
 * run.h
 *	  Running a search: screening and following leads, until its budget ends.
 */
#ifndef SEARCH_RUN_H
#define SEARCH_RUN_H

#include "search/search.h"

/* Returns the stored result. */
extern json_t *search_run(const Search *search, GError **error);

#endif /* SEARCH_RUN_H */
