/*
 * report.h
 *	  The document and the report of "pgdyno search", and a finding's mail.
 */
#ifndef SEARCH_REPORT_H
#define SEARCH_REPORT_H

#include "report/chart.h"

extern void search_summarise(const json_t *result, json_t *document);
extern json_t *search_csv_rows(const json_t *result);

extern void report_search(const json_t *document, Writer *writer);
extern void search_draw(const json_t *result, const json_t *document,
						Charts *charts);

/* These take a finding of the document. */
extern char *report_finding_mail(const json_t *document, const json_t *finding);
extern char *report_finding_plans(const json_t *finding);

#endif /* SEARCH_REPORT_H */
