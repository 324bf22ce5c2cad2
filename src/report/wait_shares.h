/*
 * wait_shares.h
 *	  Where the sessions' time went, by the samples of their wait events.
 */
#ifndef REPORT_WAIT_SHARES_H
#define REPORT_WAIT_SHARES_H

#include "report/chart.h"

/*
 * A table with a column for each of the "sides", which is an array of one or
 * two "sampled" objects; how it was sampled; and who blocked whom.
 */
extern void report_wait_shares(const json_t *sides, Writer *writer);

extern void wait_shares_draw(const json_t *sampled, Charts *charts);

#endif /* REPORT_WAIT_SHARES_H */
