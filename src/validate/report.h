/*
 * report.h
 *	  The report of pgdyno validate.
 */
#ifndef VALIDATE_REPORT_H
#define VALIDATE_REPORT_H

#include "report/writer.h"

extern void report_validate(const json_t *document, Writer *writer);

#endif /* VALIDATE_REPORT_H */
