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

#endif /* COMMON_SUBPROCESS_H */
