/*
 * summary.h
 *	  A stored bisect, as a document.
 */
#ifndef BISECT_SUMMARY_H
#define BISECT_SUMMARY_H

#include "common/base.h"

/* Adds the fields that doc/bisect.md lists. */
extern void bisect_summarise(const json_t *result, json_t *document);

/* Fails if the two ends could not be compared. */
extern bool bisect_check_outcome(const json_t *document, GError **error);

#endif /* BISECT_SUMMARY_H */
