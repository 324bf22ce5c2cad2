/*
 * text.h
 *	  Showing a result.
 */
#ifndef RESULT_TEXT_H
#define RESULT_TEXT_H

#include "report/table.h"

/* These take a document from document_of(). */
extern char *report_json(const json_t *document);

/* A review is a mail, on whatever it is shown. */
extern char *report_text(const json_t *document, Medium medium);

/* The two parts of that: what was found, and how the measuring ended */
extern void report_findings(const json_t *document, Page *page);
extern void report_status(const json_t *document, Page *page);

#endif /* RESULT_TEXT_H */
