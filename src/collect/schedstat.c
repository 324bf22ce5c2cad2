/*
 * schedstat.c
 *	  The time that backends have spent on a CPU, and waiting for one.
 *
 * Sampling cannot tell these apart: whoever looks has just taken a CPU from
 * one of them.  The kernel keeps both times for each process.
 */
#include "collect/schedstat.h"

#include "common/interrupt.h"
#include "common/json.h"
#include "common/process.h"
#include "common/sandbox.h"

struct Schedstat
{
	pid_t postmaster;
	bool has_own_pids;
	GHashTable *readings; /* by the pid that the server gives */
};

typedef struct Reading
{
	pid_t pid;
	double time;
	double on_cpu;
	double awaiting_cpu;
} Reading;

static GHashTable *
new_readings(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

Schedstat *
schedstat_new(pid_t postmaster)
{
	Schedstat *schedstat = g_new(Schedstat, 1);
	pid_t inner = process_inner_pid(postmaster);

	*schedstat = (Schedstat){postmaster, inner != 0 && inner != postmaster,
							 new_readings()};
	return schedstat;
}

void
schedstat_free(Schedstat *schedstat)
{
	g_hash_table_unref(schedstat->readings);
	g_free(schedstat);
}

/* A kernel that keeps no such times shows zeros, or has no file. */
static bool
read_times(Reading *reading)
{
	g_autofree char *text = process_file(reading->pid, "schedstat");
	char *rest;

	if (!text)
		return false;
	reading->time = clock_seconds();
	reading->on_cpu = g_ascii_strtod(text, &rest) / 1e9;
	reading->awaiting_cpu = g_ascii_strtod(rest, NULL) / 1e9;
	return reading->on_cpu > 0;
}

void
schedstat_read(Schedstat *schedstat, const json_t *sessions, WaitTally *tally)
{
	g_autoptr(GHashTable) earlier = schedstat->readings;
	json_t *session;
	size_t i;

	schedstat->readings = new_readings();
	json_array_foreach(sessions, i, session)
	{
		pid_t pid = (pid_t) json_number_at(session, "pid");
		const Reading *last =
			g_hash_table_lookup(earlier, GINT_TO_POINTER(pid));
		Reading now = {.pid = last ? last->pid
							  : schedstat->has_own_pids
								  ? sandbox_child(schedstat->postmaster, pid)
								  : pid};

		if (!read_times(&now))
			continue;
		g_hash_table_insert(schedstat->readings, GINT_TO_POINTER(pid),
							g_memdup2(&now, sizeof(now)));
		if (!last)
			continue;
		tally->accounted += now.time - last->time;
		tally->on_cpu += now.on_cpu - last->on_cpu;
		tally->awaiting_cpu += now.awaiting_cpu - last->awaiting_cpu;
	}
}
