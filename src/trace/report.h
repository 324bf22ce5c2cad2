/*
 * report.h
 *	  The report of pgdyno trace.
 */
#ifndef TRACE_REPORT_H
#define TRACE_REPORT_H

#include "report/writer.h"

extern void report_trace(const json_t *document, Writer *writer);

#endif /* TRACE_REPORT_H */
