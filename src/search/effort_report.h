/*
 * effort_report.h
 *	  The part of a search's report that says what was tried, and what was not.
 */
#ifndef SEARCH_EFFORT_REPORT_H
#define SEARCH_EFFORT_REPORT_H

#include "report/writer.h"

extern void report_search_effort(const json_t *document, Writer *writer);

#endif /* SEARCH_EFFORT_REPORT_H */
