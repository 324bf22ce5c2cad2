/*
 * differences.h
 *	  What differs between the sides in a cell's evidence, in order.
 */
#ifndef EXPLAIN_DIFFERENCES_H
#define EXPLAIN_DIFFERENCES_H

#include "common/base.h"

/* doc/explain.md lists the fields.  They have no "text" yet. */
extern json_t *differences_of(const json_t *cell);

#endif /* EXPLAIN_DIFFERENCES_H */
