/*
 * redact.h
 *	  Taking local paths and the names of hosts out of what a report shows.
 */
#ifndef RESULT_REDACT_H
#define RESULT_REDACT_H

#include "common/base.h"

/* Returns a copy of "value", which is a stored result or its document. */
extern json_t *redact(const json_t *result, const json_t *value);

#endif /* RESULT_REDACT_H */
