/*
 * curve_finding.h
 *	  The sentences of a finding on how a rate grows with clients.
 */
#ifndef REPLAY_CURVE_FINDING_H
#define REPLAY_CURVE_FINDING_H

#include "common/base.h"

/*
 * Adds the figures of a curve, a GArray of Point, to "finding".  Returns the
 * first sentence, which starts with "topic", and adds the others to "detail".
 * Returns NULL if the curve has fewer than two points.
 */
extern char *curve_finding(const char *topic, const GArray *curve, double cpus,
						   json_t *finding, GString *detail);

#endif /* REPLAY_CURVE_FINDING_H */
