/*
 * os_stats.c
 *	  What the kernel has charged to a server, to us, and to everyone.
 */
#include "collect/os_stats.h"

#include <math.h>
#include <sched.h>

#include "collect/server_log.h"
#include "common/command.h"
#include "common/files.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/process.h"
#include "workload/metric_table.h"

/* Fields of a CPU's line in /proc/stat */
enum
{
	CPU_IDLE = 4,
	CPU_IO_WAIT,
};

/* Clients wait for their backends, and those for parallel and I/O workers. */
static bool
is_background(pid_t pid)
{
	g_autofree char *title = process_file(pid, "cmdline");

	return title && strstr(title, ": ") &&
		   (strstr(title, ": walsender ") ||
			!g_regex_match_simple("\\[local\\]|: (parallel|io) worker", title,
								  G_REGEX_RAW, 0));
}

static void
add_process(OsStats *os_stats, pid_t pid)
{
	double own = process_cpu_seconds(pid);
	ProcessStat stat;

	if (!process_stat(pid, &stat))
		return;
	os_stats->user += stat.user + stat.reaped_user;
	os_stats->system += stat.system + stat.reaped_system;
	os_stats->server += own + stat.reaped_user + stat.reaped_system;
	os_stats->read_bytes += process_counter(pid, "io", "\nread_bytes:");
	os_stats->switches += fmax(
		process_counter(pid, "status", "\nvoluntary_ctxt_switches:") +
			process_counter(pid, "status", "\nnonvoluntary_ctxt_switches:"),
		0);
	os_stats->background += is_background(pid) ? own : 0;
}

/* Busy time is sampled at the tick, and misses bursts.  Idle time is exact. */
void
os_stats_read_idle(OsStats *os_stats, const char *stat)
{
	g_auto(GStrv) lines = g_strsplit(stat ? stat : "", "\n", -1);
	cpu_set_t allowed;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (char **line = lines; *line && g_str_has_prefix(*line, "cpu"); line++)
	{
		g_auto(GStrv) fields = g_strsplit(*line + strlen("cpu"), " ", -1);

		if (g_strv_length(fields) > CPU_IO_WAIT && *fields[0] &&
			CPU_ISSET(g_ascii_strtoll(fields[0], NULL, 10), &allowed))
		{
			double io_wait = process_tick_seconds(fields[CPU_IO_WAIT]);

			os_stats->idle += process_tick_seconds(fields[CPU_IDLE]) + io_wait;
			os_stats->io_wait += io_wait;
		}
	}
}

OsStats
os_stats_now(pid_t postmaster, const char *log)
{
	g_autoptr(GArray) pids = process_family(postmaster);
	g_autoptr(GPtrArray) as_logged = strlist_new(NULL);
	g_autofree char *stat = NULL;
	OsStats os_stats = {0};

	for (guint i = 0; i < pids->len; i++)
	{
		pid_t pid = g_array_index(pids, pid_t, i);

		strlist_printf(as_logged, "%d", process_inner_pid(pid));
		add_process(&os_stats, pid);
	}

	/* The kernel does not say what kind of process a dead child was. */
	os_stats.background +=
		server_log_past_workers(log, strlist_vector(as_logged));
	os_stats_read_idle(&os_stats, stat = file_peek("/proc/stat"));
	os_stats.own = process_cpu_seconds(getpid()) + command_cpu_seconds();
	os_stats.clock = clock_seconds();
	return os_stats;
}

void
os_stats_report(const OsStats *before, const OsStats *after, json_t *metrics)
{
	metrics_put(metrics, user_seconds, after->user - before->user);
	metrics_put(metrics, system_seconds, after->system - before->system);
	metrics_put(metrics, cpu_seconds, after->server - before->server);

	metrics_put(metrics, storage_read_bytes,
				after->read_bytes - before->read_bytes);

	/* The log has a worker's time only to 10 ms for each table. */
	metrics_put(metrics, background_seconds,
				MAX(after->background - before->background, 0));
	metrics_put(metrics, context_switches,
				MAX(after->switches - before->switches, 0));
}

void
os_stats_report_machine(const OsStats *before, const OsStats *after,
						double servers, json_t *metrics)
{
	double all = (after->clock - before->clock) * cpu_count();
	double others = all - (after->idle - before->idle) -
					(after->own - before->own) - servers;

	metrics_put(metrics, io_wait_share,
				MAX(after->io_wait - before->io_wait, 0) / all);
	metrics_put(metrics, other_load_share, MAX(others, 0) / all);
}
