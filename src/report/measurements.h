/*
 * measurements.h
 *	  What was measured in a cell, and the tables of its metrics.
 */
#ifndef REPORT_MEASUREMENTS_H
#define REPORT_MEASUREMENTS_H

#include "report/table.h"

/* Appends what the workload's options mean for the figures, in sentences. */
extern void measurements_describe(const json_t *cell, GString *text);

/* How long one run of a timed cell's work took on a side */
extern double measurements_time_ms(const json_t *cell, int side);

/* A table of rates, or for timed cells one of times */
extern Table *measurements_table(bool is_timed);
extern void measurements_add_row(Table *table, const char *label,
								 const json_t *cell, int side);

/*
 * Renders the metrics that those tables lack: the workload's own, those of its
 * options, and the one that decides the document's verdicts.
 */
extern void measurements_render_others(const json_t *document,
									   const json_t *cell, Writer *writer);

#endif /* REPORT_MEASUREMENTS_H */
