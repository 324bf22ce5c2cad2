/*
 * report.h
 *	  The report of pgdyno bisect.
 */
#ifndef BISECT_REPORT_H
#define BISECT_REPORT_H

#include "report/writer.h"

extern void report_bisect(const json_t *document, Writer *writer);

/* A table of every step of the search */
extern void report_path(const json_t *document, Writer *writer);

#endif /* BISECT_REPORT_H */
