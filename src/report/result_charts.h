/*
 * result_charts.h
 *	  Charts across the cells of a result: sweeps, and curves over clients.
 */
#ifndef REPORT_RESULT_CHARTS_H
#define REPORT_RESULT_CHARTS_H

#include "report/chart.h"

extern void result_charts_draw(const json_t *result, const json_t *document,
							   Charts *charts);

#endif /* REPORT_RESULT_CHARTS_H */
