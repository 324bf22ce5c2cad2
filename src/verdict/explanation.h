/*
 * explanation.h
 *	  What a stored cell's evidence says, in plain sentences.
 */
#ifndef EXPLANATION_H
#define EXPLANATION_H

#include "common/base.h"

/* As doc/explain.md gives it; NULL if none was asked for. */
extern json_t *explanation_of(const json_t *cell);

#endif /* EXPLANATION_H */
