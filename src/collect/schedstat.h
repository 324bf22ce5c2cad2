/*
 * schedstat.h
 *	  The time that backends have spent on a CPU, and waiting for one.
 */
#ifndef COLLECT_SCHEDSTAT_H
#define COLLECT_SCHEDSTAT_H

#include <sys/types.h>

#include "collect/wait_tally.h"

typedef struct Schedstat Schedstat;

/* "postmaster" is its pid as we see it, which in a sandbox is not its own. */
extern Schedstat *schedstat_new(pid_t postmaster);
extern void schedstat_free(Schedstat *schedstat);

/*
 * "sessions" are objects with a "pid".  For those that the last call had too,
 * adds the time since then to the tally.
 */
extern void schedstat_read(Schedstat *schedstat, const json_t *sessions,
						   WaitTally *tally);

#endif /* COLLECT_SCHEDSTAT_H */
