/*
 * test_search.h
 *	  Searching the regression tests for statements that run what the suite
 *misses.
 */
#ifndef VALIDATE_TEST_SEARCH_H
#define VALIDATE_TEST_SEARCH_H

#include "validate/builds.h"

typedef struct TestSearch TestSearch;

/* "tree" is the series as it was built for measuring.  This does no work yet.
 */
extern TestSearch *test_search_new(ValidateState *state, const char *tree);
extern void test_search_free(TestSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestSearch, test_search_free)

/*
 * Returns workloads to try for the functions that the coverage still misses,
 * and in the end an empty array.  They last as long as the search.  The first
 * call may make a build and run tests.
 */
extern GPtrArray *test_search_next(TestSearch *search, GError **error);

/* The script that a workload is from, or NULL if it is not the search's */
extern const char *test_search_origin(const TestSearch *search,
									  const Workload *workload);

/* Tells the search that one of its workloads does not run. */
extern void test_search_reject(TestSearch *search, const Workload *workload);

#endif /* VALIDATE_TEST_SEARCH_H */
