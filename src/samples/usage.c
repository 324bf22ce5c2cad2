/*
 * usage.c
 *	  What the kernel has charged to a server, to us, and to everyone.
 */
#include "samples/usage.h"

#include <math.h>
#include <sched.h>
#include <time.h>

#include "common/command.h"
#include "common/files.h"
#include "common/interrupt.h"
#include "common/json.h"

/* Fields of /proc/PID/stat, counted from the one after the command's name */
enum
{
	STAT_PPID = 1,
	STAT_UTIME = 11,
	STAT_STIME,
	STAT_CUTIME,
	STAT_CSTIME,
};

/* Fields of a CPU's line in /proc/stat */
enum
{
	CPU_IDLE = 4,
	CPU_IO_WAIT,
};

static double
seconds_of(const char *ticks)
{
	return g_ascii_strtod(ticks, NULL) / (double) sysconf(_SC_CLK_TCK);
}

static double
exact_cpu_seconds(pid_t pid)
{
	struct timespec used = {0};
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) == 0)
		clock_gettime(clock, &used);
	return (double) used.tv_sec + (double) used.tv_nsec / 1e9;
}

/* Clients wait for their backends, and those for parallel and I/O workers. */
static bool
is_background(const char *pid)
{
	g_autofree char *path = path_join("/proc", pid, "cmdline");
	g_autofree char *title = file_peek(path);

	return title && strstr(title, ": ") &&
		   !g_regex_match_simple("\\[local\\]|: (parallel|io) worker", title,
								 G_REGEX_RAW, 0);
}

static double
bytes_read(const char *pid)
{
	g_autofree char *path = path_join("/proc", pid, "io");
	g_autofree char *io = file_peek(path);
	const char *line = io ? strstr(io, "\nread_bytes:") : NULL;

	return line ? g_ascii_strtod(strchr(line, ':') + 1, NULL) : NAN;
}

static void
add_server(Usage *usage, pid_t postmaster)
{
	g_autoptr(GPtrArray) names = dir_list("/proc");
	g_autofree char *pid = g_strdup_printf("%d", postmaster);

	for (guint i = 0; i < names->len; i++)
	{
		const char *name = names->pdata[i];
		g_autofree char *path = path_join("/proc", name, "stat");
		g_autofree char *stat = g_ascii_isdigit(*name) ? file_peek(path) : NULL;
		const char *rest = stat ? strrchr(stat, ')') : NULL;
		g_auto(GStrv) fields = g_strsplit(rest ? rest + 2 : "", " ", -1);
		double own;

		if (g_strv_length(fields) <= STAT_CSTIME ||
			!(streq(name, pid) || streq(fields[STAT_PPID], pid)))
			continue;
		own = exact_cpu_seconds((pid_t) g_ascii_strtoll(name, NULL, 10));
		usage->user +=
			seconds_of(fields[STAT_UTIME]) + seconds_of(fields[STAT_CUTIME]);
		usage->system +=
			seconds_of(fields[STAT_STIME]) + seconds_of(fields[STAT_CSTIME]);
		usage->server += own + seconds_of(fields[STAT_CUTIME]) +
						 seconds_of(fields[STAT_CSTIME]);
		usage->read_bytes += bytes_read(name);
		usage->background += is_background(name) ? own : 0;
	}
}

/* Busy time is sampled at the tick, and misses bursts.  Idle time is exact. */
static void
add_idle(Usage *usage)
{
	g_autofree char *stat = file_peek("/proc/stat");
	g_auto(GStrv) lines = g_strsplit(stat ? stat : "", "\n", -1);
	cpu_set_t allowed;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (char **line = lines; *line && g_str_has_prefix(*line, "cpu"); line++)
	{
		g_auto(GStrv) fields = g_strsplit(*line + strlen("cpu"), " ", -1);

		if (g_strv_length(fields) > CPU_IO_WAIT && *fields[0] &&
			CPU_ISSET(g_ascii_strtoll(fields[0], NULL, 10), &allowed))
		{
			usage->idle +=
				seconds_of(fields[CPU_IDLE]) + seconds_of(fields[CPU_IO_WAIT]);
			usage->io_wait += seconds_of(fields[CPU_IO_WAIT]);
		}
	}
}

Usage
usage_now(pid_t postmaster)
{
	Usage usage = {0};

	add_server(&usage, postmaster);
	add_idle(&usage);
	usage.own = exact_cpu_seconds(getpid()) + command_cpu_seconds();
	usage.clock = clock_seconds();
	return usage;
}

void
usage_report(const Usage *before, const Usage *after, json_t *metrics)
{
	json_put_number(metrics, "user_seconds", after->user - before->user);
	json_put_number(metrics, "system_seconds", after->system - before->system);
	json_put_number(metrics, "cpu_seconds", after->server - before->server);

	json_put_number(metrics, "storage_read_bytes",
					after->read_bytes - before->read_bytes);

	/* An autovacuum worker that has gone takes its time with it. */
	json_put_number(metrics, "background_seconds",
					MAX(after->background - before->background, 0));
}

void
usage_report_machine(const Usage *before, const Usage *after, double servers,
					 json_t *metrics)
{
	double all = (after->clock - before->clock) * cpu_count();
	double others = all - (after->idle - before->idle) -
					(after->own - before->own) - servers;

	json_put_number(metrics, "io_wait_share",
					MAX(after->io_wait - before->io_wait, 0) / all);
	json_put_number(metrics, "other_load_share", MAX(others, 0) / all);
}
