/*
 * nodes.h
 *	  Whether the cells of a result were measured on comparable machines.
 */
#ifndef ANALYSIS_NODES_H
#define ANALYSIS_NODES_H

#include "common/base.h"

/*
 * Was a cell measured on another kind of node than most of the result's?  Its
 * ratios hold, but its absolute figures cannot be joined with the others'.
 */
extern bool nodes_cell_is_apart(const json_t *result, const json_t *cell);

/* Those of the machine that measured a cell */
extern double nodes_cpus(const json_t *result, const json_t *cell);

/* Does the result rest on times that were taken under software emulation? */
extern bool nodes_times_are_meaningless(const json_t *result);

#endif /* ANALYSIS_NODES_H */
