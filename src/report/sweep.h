/*
 * sweep.h
 *	  How the cells of a result's document differ from each other.
 */
#ifndef REPORT_SWEEP_H
#define REPORT_SWEEP_H

#include "common/base.h"

/*
 * The settings of "cell" that have another value in some other cell of the
 * same workload.  A replay has none: its cells go by their labels.
 */
extern json_t *sweep_settings(const json_t *document, const json_t *cell);

/* The values of those settings, as in "4MB, jit=off"; NULL if there is none */
extern char *sweep_values(const json_t *document, const json_t *cell);

/*
 * The name that a cell shares with those that differ from it only in their
 * number of clients
 */
extern char *sweep_curve_name(const json_t *document, const json_t *cell);

#endif /* REPORT_SWEEP_H */
