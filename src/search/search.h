/*
 * search.h
 *	  What "pgdyno search" was asked to do, and the state of its work.
 */
#ifndef SEARCH_SEARCH_H
#define SEARCH_SEARCH_H

#include "search/scripts.h"
#include "search/servers.h"

/* B's time over A's.  With a patch, the worst case is reported however small.
 */
#define LARGE_SLOWDOWN 2.0
#define SMALL_SLOWDOWN 1.05

typedef struct Search
{
	ServerPlan sides[2];
	const BuildOptions *options;

	json_t *definition; /* it has "work", "sides" and "compare_command" */
	guint32 seed;
	double budget;
	const char *output; /* may be NULL */
	bool restarts;

	/* Called with the result as it stands, whenever it has a new finding */
	bool (*write_findings)(const json_t *result, GError **error);
} Search;

typedef struct Searcher
{
	const Search *search;
	json_t *grammar;
	Scripts *scripts;
	Servers *servers;
	bool is_steered;

	/* These are in the stored definition. */
	json_t *tried; /* numbers, which doc/search.md lists */
	json_t *leads;
	json_t *findings;
	json_t *reached; /* by changed function, the statements that ran it */

	/* What to try again: of generated CaseRecords, and of batches' numbers */
	json_t *promising;
	GArray *promising_scripts;
} Searcher;

#endif /* SEARCH_SEARCH_H */
