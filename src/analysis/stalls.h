/*
 * stalls.h
 *	  The seconds in which a cell nearly stopped, and what else went on then.
 */
#ifndef ANALYSIS_STALLS_H
#define ANALYSIS_STALLS_H

#include "common/base.h"

/*
 * Adds to a cell's summary "timelines", one for each round, and "stalls"; see
 * doc/results.md.
 */
extern void stalls_summarise(const json_t *cell, json_t *summary);

/*
 * A finding on the stalls of all stored cells; NULL if they have no timeline.
 */
extern char *stalls_describe(const json_t *cells, json_t *finding);

#endif /* ANALYSIS_STALLS_H */
