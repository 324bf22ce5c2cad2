/*
 * wait_tally.h
 *	  Samples of what sessions were doing, added up into shares of their time.
 */
#ifndef COLLECT_WAIT_TALLY_H
#define COLLECT_WAIT_TALLY_H

#include "common/base.h"

/* The states that are not wait events */
#define ON_CPU "on a CPU"
#define AWAITING_CPU "waiting for a CPU"
#define UNREPORTED_SLEEP "asleep with no wait event"
#define NO_WAIT_EVENT "no wait event" /* any of those three */

/* All in seconds */
typedef struct WaitTally
{
	double elapsed;
	json_t *states; /* by NO_WAIT_EVENT or "TYPE:EVENT", summed over sessions */

	/* The kernel's own account of the sessions that it could be asked about */
	double accounted;
	double on_cpu;
	double awaiting_cpu;
} WaitTally;

extern void wait_tally_add(WaitTally *to, const WaitTally *from);
extern double wait_tally_session_seconds(const WaitTally *tally);

/* By state, largest first.  They add up to 1, unless there are none. */
extern json_t *wait_tally_shares(const WaitTally *tally);

#endif /* COLLECT_WAIT_TALLY_H */
