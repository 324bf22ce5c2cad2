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
#include "samples/events.h"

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
counter_of(const char *pid, const char *file, const char *label)
{
	g_autofree char *path = path_join("/proc", pid, file);
	g_autofree char *text = file_peek(path);
	const char *line = text ? strstr(text, label) : NULL;

	return line ? g_ascii_strtod(line + strlen(label), NULL) : NAN;
}

/* NULL if there is no such process */
static char **
stat_of(const char *pid)
{
	g_autofree char *path = path_join("/proc", pid, "stat");
	g_autofree char *stat = g_ascii_isdigit(*pid) ? file_peek(path) : NULL;
	const char *rest = stat ? strrchr(stat, ')') : NULL;
	g_auto(GStrv) fields = g_strsplit(rest ? rest + 2 : "", " ", -1);

	return g_strv_length(fields) > STAT_CSTIME ? g_steal_pointer(&fields)
											   : NULL;
}

GPtrArray *
usage_processes(pid_t postmaster)
{
	g_autoptr(GPtrArray) names = dir_list("/proc");
	g_autofree char *pid = g_strdup_printf("%d", postmaster);
	GPtrArray *pids = args_new(NULL);

	for (guint i = 0; postmaster > 0 && i < names->len; i++)
	{
		g_auto(GStrv) fields = stat_of(names->pdata[i]);

		if (fields &&
			(streq(names->pdata[i], pid) || streq(fields[STAT_PPID], pid)))
			args_add(pids, ARGV(names->pdata[i]));
	}
	return pids;
}

static void
add_process(Usage *usage, const char *pid)
{
	g_auto(GStrv) fields = stat_of(pid);
	double own = exact_cpu_seconds((pid_t) g_ascii_strtoll(pid, NULL, 10));

	if (!fields)
		return;
	usage->user +=
		seconds_of(fields[STAT_UTIME]) + seconds_of(fields[STAT_CUTIME]);
	usage->system +=
		seconds_of(fields[STAT_STIME]) + seconds_of(fields[STAT_CSTIME]);
	usage->server +=
		own + seconds_of(fields[STAT_CUTIME]) + seconds_of(fields[STAT_CSTIME]);
	usage->read_bytes += counter_of(pid, "io", "\nread_bytes:");
	usage->switches +=
		fmax(counter_of(pid, "status", "\nvoluntary_ctxt_switches:") +
				 counter_of(pid, "status", "\nnonvoluntary_ctxt_switches:"),
			 0);
	usage->background += is_background(pid) ? own : 0;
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
usage_now(pid_t postmaster, const char *log)
{
	g_autoptr(GPtrArray) pids = usage_processes(postmaster);
	Usage usage = {0};

	for (guint i = 0; i < pids->len; i++)
		add_process(&usage, pids->pdata[i]);

	/* The kernel does not say what kind of process a dead child was. */
	usage.background += events_past_workers(log, args_end(pids));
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

	/* The log has a worker's time only to 10 ms for each table. */
	json_put_number(metrics, "background_seconds",
					MAX(after->background - before->background, 0));
	json_put_number(metrics, "context_switches",
					MAX(after->switches - before->switches, 0));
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
