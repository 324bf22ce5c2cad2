/*
 * chart.h
 *	  The chart of a bisect: the speed of each build that was measured.
 */
#ifndef BISECT_CHART_H
#define BISECT_CHART_H

#include "report/chart.h"

extern void bisect_draw(const json_t *result, const json_t *document,
						Charts *charts);

#endif /* BISECT_CHART_H */
