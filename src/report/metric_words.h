/*
 * metric_words.h
 *	  The words for a verdict, which depend on the metric that decided it.
 */
#ifndef REPORT_METRIC_WORDS_H
#define REPORT_METRIC_WORDS_H

#include "common/base.h"
#include "stats/intervals.h"

/*
 * A "document" names its metric, or has tps.  A "test" is a cell's summary or a
 * step of a bisect.
 */

/* As in "wal_bytes per transaction" */
extern char *metric_label(const json_t *document);

extern bool metric_is_tps(const json_t *document);
extern bool metric_is_counted(const json_t *document);

/* The verdict, with "higher" and "lower" for a metric that is not a speed */
extern const char *metric_verdict(const json_t *document, const char *verdict);

/* "is slower than", or as in "has higher wal_bytes per transaction than" */
extern char *metric_relation(const json_t *document, const char *verdict);

/*
 * B's value of the metric over A's.  A test has a speed ratio, which is the
 * inverse if lower is better.  NAN if a value is zero.
 */
extern Estimate metric_ratio(const json_t *document, const json_t *test);

#endif /* REPORT_METRIC_WORDS_H */
