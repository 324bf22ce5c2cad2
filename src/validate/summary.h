/*
 * summary.h
 *	  The verdict and JSON fields of a stored result of "pgdyno validate".
 */
#ifndef VALIDATE_SUMMARY_H
#define VALIDATE_SUMMARY_H

#include "common/base.h"

/* Adds the fields of doc/validate.md to a document that has its cells. */
extern void validate_summarise(const json_t *result, json_t *document);

/* Fails if the series did not apply, build, pass its tests or run. */
extern bool validate_check_outcome(const json_t *document, GError **error);

#endif /* VALIDATE_SUMMARY_H */
