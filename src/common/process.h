/*
 * process.h
 *	  Other processes, as /proc shows them.
 *
 * A process may end at any moment.  It then has no files and no arguments.
 */
#ifndef COMMON_PROCESS_H
#define COMMON_PROCESS_H

#include <signal.h>
#include <sys/types.h>

#include "common/base.h"

typedef struct ProcessStat
{
	bool is_zombie;
	bool is_sleeping; /* interruptibly, as in poll() */
	pid_t parent;
	pid_t group;
	double age; /* in seconds */

	/* CPU seconds, only as fine as the kernel's tick */
	double user;
	double system;
	double reaped_user; /* of the children that it has waited for */
	double reaped_system;
} ProcessStat;

/* Is the test true of any process?  It is put to all of them. */
typedef bool (*ProcessTest)(pid_t pid, void *arg);
extern bool process_any(ProcessTest test, void *arg);

/* An array of pid_t: a process, if it is there, and its children */
extern GArray *process_family(pid_t parent);

/* One of the files in /proc/PID, or NULL */
extern char *process_file(pid_t pid, const char *name);

/* The number after "label" in such a file, or NAN */
extern double process_counter(pid_t pid, const char *file, const char *label);

/* Exact, unlike the times of process_stat(); 0 if the process has gone */
extern double process_cpu_seconds(pid_t pid);

extern bool process_stat(pid_t pid, ProcessStat *stat);
extern bool process_read_stat(const char *text, ProcessStat *stat);
extern double process_tick_seconds(const char *ticks);

/* True also if the process has gone */
extern bool process_is_sleeping(pid_t pid);

extern char **process_arguments(pid_t pid);
extern bool process_works_in(pid_t pid, const char *dir);

/* The pid that it takes itself to have, as in a sandbox; or 0 */
extern pid_t process_inner_pid(pid_t pid);

/*
 * What to send a postmaster that was first asked to go so many seconds ago.  A
 * fast shutdown comes first, since a process that gets SIGQUIT while it makes a
 * segment of dynamic shared memory leaves that in /dev/shm for ever.
 */
static inline int
process_shutdown_signal(double waited)
{
	return waited < 1.0 ? SIGINT : SIGQUIT;
}

#endif /* COMMON_PROCESS_H */
