/*
 * cell_charts.h
 *	  Charts within a cell: its rounds, its seconds and its lock waits.
 */
#ifndef REPORT_CELL_CHARTS_H
#define REPORT_CELL_CHARTS_H

#include "report/chart.h"

extern void cell_charts_draw(const json_t *cell, const json_t *summary,
							 Charts *charts);

#endif /* REPORT_CELL_CHARTS_H */
