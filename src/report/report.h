/*
 * report.h
 *	  Showing a result.
 */
#ifndef REPORT_H
#define REPORT_H

#include "report/table.h"

typedef enum ReportFormat
{
	REPORT_TEXT,
	REPORT_MAIL,
	REPORT_JSON,
} ReportFormat;

extern bool report_parse_format(const char *name, ReportFormat *format,
								GError **error);

/* Takes a document from document_of(). */
extern char *report_render(const json_t *document, ReportFormat format);

/* For the files that render one kind of result as text */
extern void report_bisect(const json_t *document, GString *out);
extern void report_compare(const json_t *document, GString *out);
extern void report_run(const json_t *document, GString *out);
extern void report_replay(const json_t *document, GString *out);
extern void report_trace(const json_t *document, GString *out);
extern void report_validate(const json_t *document, GString *out);
extern void report_verdicts(const json_t *cells, const char *heading,
							GString *out);
extern void report_doubt(const json_t *cell, double margin, GString *text);
extern void report_warnings(const json_t *document, GString *out);
extern void report_stalls(const json_t *document, GString *out);
extern void report_method(const json_t *cell, GString *text);
extern Table *report_speed_table(void);
extern void report_speed_row(Table *table, const char *label,
							 const json_t *side);
extern void report_locks(const json_t *locks, GString *out);
extern void report_conditions(const json_t *document, const json_t *cell,
							  GString *out);

#endif /* REPORT_H */
