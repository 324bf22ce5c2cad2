/*
 * bisection.h
 *	  A stored bisect, as a document.
 */
#ifndef BISECTION_H
#define BISECTION_H

#include "common/base.h"

/* Adds the fields that doc/bisect.md lists. */
extern void bisection_analyse(const json_t *result, json_t *document);

#endif /* BISECTION_H */
