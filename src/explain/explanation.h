/*
 * explanation.h
 *	  What a stored cell's evidence says, in plain sentences.
 */
#ifndef EXPLAIN_EXPLANATION_H
#define EXPLAIN_EXPLANATION_H

#include "common/base.h"

/* As doc/explain.md gives it; NULL if none was asked for. */
extern json_t *explanation_of(const json_t *cell);

/* Does a cell's evidence name neither a function nor a plan as differing? */
extern bool explanation_needs_counts(const json_t *cell);

#endif /* EXPLAIN_EXPLANATION_H */
