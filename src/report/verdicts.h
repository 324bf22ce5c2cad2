/*
 * verdicts.h
 *	  A comparison's table of verdicts, and the headlines that sum it up.
 */
#ifndef REPORT_VERDICTS_H
#define REPORT_VERDICTS_H

#include "report/writer.h"

/* One for each B, with the geometric mean of its queries */
extern void report_headlines(const json_t *document, Writer *writer);

extern void report_verdicts(const json_t *document, const char *heading,
							Writer *writer);

/* Says what the ratios in that table are. */
extern char *report_ratio_legend(const json_t *document);

#endif /* REPORT_VERDICTS_H */
