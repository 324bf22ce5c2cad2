/*
 * document.h
 *	  A stored result, analysed: what --json prints and all reports show.
 */
#ifndef DOCUMENT_H
#define DOCUMENT_H

#include "common/base.h"

#define DOCUMENT_FORMAT 1

/* Takes a result from store_load().  doc/results.md lists the fields. */
extern json_t *document_of(const json_t *result, GError **error);

#endif /* DOCUMENT_H */
