/*
 * probe.h
 *	  Finding the workloads that a build cannot run.
 */
#ifndef MEASURE_PROBE_H
#define MEASURE_PROBE_H

#include "workload/workload.h"

/*
 * Returns those of the workloads that all the builds can run.  For each other,
 * appends its "name", "area", "needs" and the "build" that lacks this to the
 * array "skipped" of "definition".  One that was asked for by name is refused.
 */
extern GPtrArray *probe_workloads(const GPtrArray *workloads, int nbuilds,
								  Build *const *builds, json_t *definition,
								  GError **error);

/* Has any of them a probe? */
extern bool probe_is_needed(const GPtrArray *workloads);

/* Starts a server, and returns an object whose keys are the probes that fail.
 */
extern json_t *probe_failing(const GPtrArray *workloads, Build *build,
							 GError **error);

#endif /* MEASURE_PROBE_H */
