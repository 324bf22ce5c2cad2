/*
 * text.h
 *	  Showing a result.
 */
#ifndef RESULT_TEXT_H
#define RESULT_TEXT_H

#include "report/table.h"

/* These take a document from document_of(). */
extern char *report_json(const json_t *document);

/* A validation is a mail, on whatever it is shown. */
extern char *report_text(const json_t *document, WriterFormat format);

/* The two parts of that: what was found, and how the measuring ended */
extern void report_findings(const json_t *document, Writer *writer);
extern void report_status(const json_t *document, Writer *writer);

#endif /* RESULT_TEXT_H */
