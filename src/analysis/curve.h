/*
 * curve.h
 *	  Throughput over clients: a series of stored cells, or a published table.
 */
#ifndef ANALYSIS_CURVE_H
#define ANALYSIS_CURVE_H

#include "common/base.h"
#include "stats/scaling.h"

/* What a result's curves are of: tps, unless its replay names another rate */
extern const char *curve_metric(const json_t *result);

/* Each gives a GArray of Point, which is empty if there is no such curve. */
extern GArray *curve_measured(const json_t *result, const char *series);
extern GArray *curve_published(const json_t *replay, const char *name);

/* NAN if the curve has no point there. */
extern double curve_speed_up(const GArray *curve, double clients);

/*
 * Adds the curve's peak, speed-up and fitted law to "facts", and says the same
 * in "text".  Points with more clients than "cpus" are not taken for scaling.
 */
extern void curve_describe(const GArray *curve, double cpus, json_t *facts,
						   GString *text);

#endif /* ANALYSIS_CURVE_H */
