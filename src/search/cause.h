/*
 * cause.h
 *	  Telling whether two leads probably have the same cause.
 */
#ifndef SEARCH_CAUSE_H
#define SEARCH_CAUSE_H

#include "common/base.h"

extern bool cause_errors_are_alike(const char *one, const char *other);

/* Are they of one kind, with the same error or symptoms? */
extern bool cause_looks_same(const json_t *one, const json_t *other);

/* Is a lead probably another case of a finding, which has been reduced? */
extern bool cause_explains(const json_t *finding, const json_t *lead);

/*
 * Of an array of findings, the simplest that explains the one at "position".
 * That may be itself.
 */
extern const json_t *cause_simplest(const json_t *findings, size_t position);

#endif /* SEARCH_CAUSE_H */
