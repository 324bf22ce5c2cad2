/*
 * warnings.h
 *	  The warnings of a result: reasons to doubt its verdicts.
 */
#ifndef ANALYSIS_WARNINGS_H
#define ANALYSIS_WARNINGS_H

#include "common/base.h"

/* Returns an array of objects, each with a "kind" and a sentence in "text". */
extern json_t *warnings_of(const json_t *result);

/*
 * The same for a result that compares its cells with each other, and whose
 * report marks the cells that have more clients than CPUs.
 */
extern json_t *warnings_across_cells(const json_t *result);

#endif /* ANALYSIS_WARNINGS_H */
