/*
 * subprocess.h
 *	  Running functions side by side, each in a forked copy of pgdyno.
 */
#ifndef COMMON_SUBPROCESS_H
#define COMMON_SUBPROCESS_H

#include "common/files.h"

typedef struct Subprocess
{
	json_t *(*function)(void *arg, GError **error);
	void *arg;

	/* Afterwards one of these is set, and is the caller's to free. */
	json_t *answer;
	GError *error;

	/* The rest is subprocess.c's. */
	pid_t pid;
	Fd reply;
} Subprocess;

/*
 * Runs those that have a function, and waits for all of them.  An interrupt is
 * passed on to them, and only that makes this fail.
 */
extern bool subprocess_run_all(Subprocess *subprocesses, int count,
							   GError **error);

/* The same, with a limit.  "on_poll" is called often meanwhile, or is NULL. */
extern bool subprocess_run_pool(Subprocess *subprocesses, int count,
								int at_once, void (*on_poll)(void *arg),
								void *arg, GError **error);

/*
 * Frees the answers and errors once they have been read.  If "success" is true
 * and one of them failed, gives the first error and returns false.
 */
extern bool subprocess_finish_all(Subprocess *subprocesses, int count,
								  bool success, GError **error);

#endif /* COMMON_SUBPROCESS_H */
