/*
 * lockwait.h
 *	  A process's wait for an LWLock.
 */
#ifndef PG_DYNO_LOCKWAIT_H
#define PG_DYNO_LOCKWAIT_H

#include "storage/lwlock.h"

typedef struct Wait
{
	LWLock *lock; /* NULL between waits */
	LWLockMode mode;
	int partition; /* see lock_partition() */
	uint32 sleeps;
	uint64 start;
	uint64 nanoseconds; /* set when it is over */
} Wait;

#endif /* PG_DYNO_LOCKWAIT_H */
