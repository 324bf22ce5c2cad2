/*
 * cell_summary.h
 *	  A stored cell, with its samples reduced to means and intervals.
 */
#ifndef ANALYSIS_CELL_SUMMARY_H
#define ANALYSIS_CELL_SUMMARY_H

#include "analysis/records.h"

/* If the cell has one side, the summary has that side's fields itself. */
extern json_t *cell_summarise(const json_t *result, const json_t *cell);

#endif /* ANALYSIS_CELL_SUMMARY_H */
