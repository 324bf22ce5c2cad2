/*
 * suite.h
 *	  The suite: small workloads, sorted into areas.
 */
#ifndef WORKLOAD_SUITE_H
#define WORKLOAD_SUITE_H

#include "workload/workload.h"

typedef struct Suite Suite;

/* Finds our workloads, and those under "dirs", which may be NULL. */
extern Suite *suite_open(char *const *dirs, GError **error);
extern void suite_free(Suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

/*
 * These append to an array of Workload, and leave out those of the suite that
 * it has already.  The first takes what -w does: a folder, or the name of a
 * workload or an area.  The second takes areas, or NULL for all.
 */
extern bool suite_load_named(const Suite *suite, const char *name,
							 GPtrArray *workloads, GError **error);
extern bool suite_load_areas(const Suite *suite, char *const *areas,
							 GPtrArray *workloads, GError **error);

#endif /* WORKLOAD_SUITE_H */
