/*
 * os_stats.h
 *	  What the kernel has charged to a server, to us, and to everyone.
 */
#ifndef COLLECT_OS_STATS_H
#define COLLECT_OS_STATS_H

#include <sys/types.h>

#include "common/base.h"

/* Running totals, in seconds */
typedef struct OsStats
{
	double clock;
	double user;	   /* of the postmaster and its children, living and dead */
	double system;	   /* likewise; these two are only as fine as the tick */
	double server;	   /* their sum, but exact for the living */
	double background; /* of processes that no client is waiting for */
	double read_bytes; /* from storage, by the server; NAN if we may not know */
	double switches;   /* of context, by the server's living processes */
	double own;		   /* of pgdyno and the programs that it has run */
	double idle;	   /* of the CPUs that we may use */
	double io_wait;	   /* the part of that with I/O outstanding */
} OsStats;

extern OsStats os_stats_now(pid_t postmaster, const char *log);

/* Adds the idle time that the text of /proc/stat tells of. */
extern void os_stats_read_idle(OsStats *os_stats, const char *stat);

/* Adds the server's CPU times between two readings to "metrics". */
extern void os_stats_report(const OsStats *before, const OsStats *after,
							json_t *metrics);

/*
 * Adds the shares of the CPUs' time that went to I/O wait and to others.
 * "servers" is the CPU time of all our servers meanwhile.
 */
extern void os_stats_report_machine(const OsStats *before, const OsStats *after,
									double servers, json_t *metrics);

#endif /* COLLECT_OS_STATS_H */
