/*
 * backend_clock.h
 *	  Timing a backend's work, whatever else the machine is doing.
 */
#ifndef SEARCH_BACKEND_CLOCK_H
#define SEARCH_BACKEND_CLOCK_H

#include "common/base.h"

/* A backend's totals, which are NAN if the kernel does not give them */
typedef struct BackendClock
{
	double running; /* seconds */
	double queued;	/* seconds for which it waited for a CPU */
	double sleeps;
} BackendClock;

extern BackendClock backend_clock_read(pid_t backend);

/*
 * Takes a reading from while it was idle, and one from when it had answered
 * "elapsed" seconds later.  Returns its CPU time.  If it slept in between,
 * returns the elapsed time, less its waits for a CPU.
 */
extern double backend_clock_work(BackendClock before, BackendClock after,
								 double elapsed);

#endif /* SEARCH_BACKEND_CLOCK_H */
