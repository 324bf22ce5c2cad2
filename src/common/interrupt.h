/*
 * interrupt.h
 *	  Ctrl-C and other requests to stop, turned into ordinary errors.
 */
#ifndef COMMON_INTERRUPT_H
#define COMMON_INTERRUPT_H

#include "common/base.h"

/* Also undoes what our parent may have done to the signals that we need. */
extern void interrupt_init(void);

/* For a forked child, whose signals must not wake its parent */
extern void interrupt_reinit_after_fork(void);

/* The signal that asked us to stop, or 0. */
extern int interrupt_signal(void);

/* Fails with DYNO_ERROR_INTERRUPTED once such a signal has come. */
extern bool interrupt_check(GError **error);

/*
 * Sleeps until fd is readable (never, if it is -1), the time is up (never, if
 * it is negative) or an interrupt comes.  Returns as interrupt_check() does.
 */
extern bool interrupt_wait(int fd, double seconds, GError **error);

/*
 * Lets clean-up that must wait for something go ahead after an interrupt.
 * interrupt_check() succeeds again, until a further signal comes.
 */
extern void interrupt_acknowledge(void);

/* Seconds on a clock that never steps. */
extern double clock_seconds(void);

#endif /* COMMON_INTERRUPT_H */
