/*
 * bottleneck.h
 *	  Naming what holds a server's sessions back, from their wait events.
 */
#ifndef ANALYSIS_BOTTLENECK_H
#define ANALYSIS_BOTTLENECK_H

#include "common/base.h"

/*
 * Returns its "cause", its "share" and a sentence as "text".  "relations" are a
 * trace's totals of page locks, or NULL.
 */
extern json_t *bottleneck_of(const json_t *sampled, const json_t *relations);

#endif /* ANALYSIS_BOTTLENECK_H */
