/*
 * coverage_report.h
 *	  What the reply says about which of the changed code ran.
 */
#ifndef VALIDATE_COVERAGE_REPORT_H
#define VALIDATE_COVERAGE_REPORT_H

#include "report/writer.h"

/* The headline if the coverage decides the verdict, or else NULL */
extern char *coverage_headline(const json_t *document);

/* Sentences to follow any headline, each after a space, or "" */
extern char *coverage_caveat(const json_t *document);

extern void report_coverage(const json_t *document, Writer *writer);

#endif /* VALIDATE_COVERAGE_REPORT_H */
