/*
 * timeline.h
 *	  What happened in each second of a run.
 */
#ifndef DRIVER_TIMELINE_H
#define DRIVER_TIMELINE_H

#include "common/base.h"

/* A timeline is a GArray of these.  A transaction counts when it ends. */
typedef struct Second
{
	guint64 count;
	double total; /* of the latencies, in seconds */
	double longest;
} Second;

extern GArray *timeline_new(void);

/* "time" is in seconds from the start of the run. */
extern void timeline_add(GArray *timeline, double time, double latency);
extern void timeline_merge(GArray *into, const GArray *from);

/* {tps, mean_ms, max_ms} for each whole second of the run, even an empty one */
extern json_t *timeline_report(const GArray *timeline, double seconds);

#endif /* DRIVER_TIMELINE_H */
