/*
 * figures.h
 *	  The charts that suit a result.
 *
 * Each takes a result from store_load(), and its document.
 */
#ifndef REPORT_FIGURES_H
#define REPORT_FIGURES_H

#include "report/chart.h"

/* Across the cells: sweeps, curves over clients, and the path of a bisect */
extern void figures_of_result(const json_t *result, const json_t *document,
							  Charts *charts);

/* Within a cell: its rounds, its seconds and its waits */
extern void figures_of_cell(const json_t *cell, const json_t *summary,
							Charts *charts);

#endif /* REPORT_FIGURES_H */
