/*
 * backend_clock.c
 *	  Timing a backend's work, whatever else the machine is doing.
 */
#include "search/backend_clock.h"

#include <math.h>

#include "common/files.h"

#define SLEEPS_FIELD "\nvoluntary_ctxt_switches:"

static char *
peek_at(pid_t backend, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", (int) backend, name);

	return file_peek(path);
}

/* The sleeps are read first, since they tell whether the times are complete. */
BackendClock
backend_clock_read(pid_t backend)
{
	g_autofree char *status = peek_at(backend, "status");
	g_autofree char *times = peek_at(backend, "schedstat");
	const char *sleeps = status ? strstr(status, SLEEPS_FIELD) : NULL;
	BackendClock clock = {NAN, NAN, NAN};
	char *rest;

	if (!sleeps || !times)
		return clock;
	clock.sleeps = g_ascii_strtod(sleeps + strlen(SLEEPS_FIELD), NULL);
	clock.running = g_ascii_strtod(times, &rest) / 1e9;
	clock.queued = g_ascii_strtod(rest, NULL) / 1e9;
	return clock;
}

/*
 * The kernel adds up CPU time at each tick and when a process leaves its CPU.
 * So the total is exact only once the backend sleeps until the next statement.
 */
double
backend_clock_work(BackendClock before, BackendClock after, double elapsed)
{
	double running = after.running - before.running;
	double unqueued = elapsed - (after.queued - before.queued);

	if (after.sleeps - before.sleeps == 1 && running > 0)
		return running;
	return unqueued > 0 ? fmax(unqueued, running) : elapsed;
}
