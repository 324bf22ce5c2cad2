/*
 * document.h
 *	  A stored result, analysed: what --json prints and all reports show.
 */
#ifndef RESULT_DOCUMENT_H
#define RESULT_DOCUMENT_H

#include "common/base.h"

/* What all documents start with, and then "fields", which it takes over */
extern json_t *document_new(json_t *fields);

/* Takes a result from store_load().  doc/results.md lists the fields. */
extern json_t *document_of(const json_t *result, GError **error);

#endif /* RESULT_DOCUMENT_H */
