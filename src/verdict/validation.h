/*
 * validation.h
 *	  What a stored review of a series comes to.
 */
#ifndef VALIDATION_H
#define VALIDATION_H

#include "common/base.h"

/* Adds the fields of doc/validate.md to a document that has its cells. */
extern void validation_analyse(const json_t *result, json_t *document);

#endif /* VALIDATION_H */
