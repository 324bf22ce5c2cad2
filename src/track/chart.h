/*
 * chart.h
 *	  The charts of a track's series.
 */
#ifndef TRACK_CHART_H
#define TRACK_CHART_H

#include "report/chart.h"

/* One for its counts and one for its times.  "changes" are its own. */
extern void track_draw_series(const json_t *document, const json_t *series,
							  const json_t *changes, Charts *charts);

/* For a report of one page: the first few series that have a change */
extern void track_draw(const json_t *result, const json_t *document,
					   Charts *charts);

#endif /* TRACK_CHART_H */
