/*
 * repeat.h
 *	  What a reader needs to repeat a result: its command, settings and files.
 */
#ifndef REPORT_REPEAT_H
#define REPORT_REPEAT_H

#include "report/writer.h"

/* Results from before there was a record of the work have none of this. */
extern void report_repeat(const json_t *document, Writer *writer);

/* The same, for a report that gives the command itself */
extern void report_work(const json_t *document, Writer *writer);

/*
 * Appends what a side's build has beside its version: its commit, patches and
 * extensions.  "number" is the place of its SPEC, from 0.
 */
extern void report_additions(const json_t *document, const json_t *side,
							 size_t number, GString *text);

#endif /* REPORT_REPEAT_H */
