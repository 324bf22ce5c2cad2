/*
 * report.h
 *	  The report of "pgdyno survey".
 */
#ifndef SURVEY_REPORT_H
#define SURVEY_REPORT_H

#include "report/chart.h"

extern void report_survey(const json_t *document, Writer *writer);
extern void survey_draw(const json_t *result, const json_t *document,
						Charts *charts);

#endif /* SURVEY_REPORT_H */
