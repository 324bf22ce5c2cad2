/*
 * holds.h
 *	  Timing how long LWLocks are held, and the view pg_dyno_lwlock_holds.
 */
#ifndef PG_DYNO_HOLDS_H
#define PG_DYNO_HOLDS_H

#include "storage/lwlock.h"

extern void holds_init(void);
extern void holds_enable(bool enabled);

/* Takes a request to be granted at once... */
extern void holds_begin(LWLock *lock, LWLockMode mode, const void *caller);

/* ...unless it finds the lock busy, and this is called when it returns. */
extern void holds_settle(LWLock *lock, bool acquired);

#endif /* PG_DYNO_HOLDS_H */
