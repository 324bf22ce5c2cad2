/*
 * evidence.h
 *	  The rounds that explain a cell, and do not count toward its verdict.
 */
#ifndef EVIDENCE_H
#define EVIDENCE_H

#include "samples/station.h"

/*
 * Stores them as the "evidence" of a result's cell.  "method" is the cell's.
 * What cannot be had is noted in the cell, and is no error.
 */
extern bool evidence_gather(Station *station, const StoredCell *stored,
							const json_t *result, const Cell *cell,
							Method method, GError **error);

#endif /* EVIDENCE_H */
