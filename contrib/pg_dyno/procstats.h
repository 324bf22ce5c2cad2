/*
 * procstats.h
 *	  Contention on ProcArrayLock, and the view pg_dyno_procarray.
 */
#ifndef PG_DYNO_PROCSTATS_H
#define PG_DYNO_PROCSTATS_H

#include "lockwait.h"

extern void procstats_init(void);

/* Counts a request for ProcArrayLock, if it is from outside procarray.c. */
extern void procstats_count_request(void);

/* Counts a wait for ProcArrayLock under what the lock was wanted for. */
extern void procstats_count_wait(const Wait *wait);

#endif /* PG_DYNO_PROCSTATS_H */
