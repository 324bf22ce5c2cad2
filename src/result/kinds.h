/*
 * kinds.h
 *	  The kinds of result, one for each command that stores one.
 */
#ifndef RESULT_KINDS_H
#define RESULT_KINDS_H

#include "report/chart.h"

/* "result" is what the store holds, and "document" is what --json prints. */
typedef struct ResultKind
{
	const char *name;

	/* Adds this kind's fields to the document. */
	void (*summarise)(const json_t *result, json_t *document);
	void (*report)(const json_t *document, Writer *writer);
	void (*draw)(const json_t *result, const json_t *document, Charts *charts);

	/* The rest may be NULL or false. */
	void (*report_in_html)(const json_t *document, Writer *writer);
	bool (*check_outcome)(const json_t *document, GError **error);
	json_t *(*csv_rows)(const json_t *result); /* in place of the samples */
	bool is_mail; /* its text is formatted as a mail, wherever it is shown */

	/* If it stores more than samples: the field of its definition that has the
	 * version */
	const char *format_key;
	int format;
} ResultKind;

/* For a result or a document.  Fails for a kind that a later pgdyno made. */
extern const ResultKind *result_kind(const json_t *result, GError **error);

/* Fails if the document is one for which pgdyno exits with status 1. */
extern bool result_check_outcome(const json_t *document, GError **error);

#endif /* RESULT_KINDS_H */
