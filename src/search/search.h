/*
 * search.h
 *	  What "pgdyno search" was asked to do, and the state of its work.
 */
#ifndef SEARCH_SEARCH_H
#define SEARCH_SEARCH_H

#include "search/promising.h"
#include "search/scripts.h"
#include "search/servers.h"

/* B's time over A's.  With a patch, a small worst case is reported too. */
#define LARGE_SLOWDOWN 2.0
#define SMALL_SLOWDOWN 1.05

/* In the screen, B is cut off at this slowdown, which is enough to rank it. */
#define MOST_SLOWDOWN 50

typedef enum Steering
{
	STEERING_NONE,
	STEERING_PATCH,	 /* B is A with a patch, but has no markers */
	STEERING_PARTLY, /* the patch also changes what has none, such as a macro */
	STEERING_WHOLLY,
} Steering;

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
	json_t *calls; /* see calls.h */
	Promising *promising;
	Steering steering;
	json_t *block_places; /* see markers.h */

	/* These are in the stored definition. */
	json_t *tried; /* numbers, which doc/search.md lists */
	json_t *leads;
	json_t *findings;
	json_t *crashes_of_a;
	json_t *reached; /* by changed function, the statements that ran it */
	json_t *reached_blocks; /* the same, by place */
} Searcher;

#endif /* SEARCH_SEARCH_H */
