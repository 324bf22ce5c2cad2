/*
 * perf.c
 *	  perf, recording the processes of one server and no others.
 *
 * perf itself falls back from cycles to cpu-clock where there are no hardware
 * counters, and to user code alone where the kernel may not be seen.  Neither
 * is enough everywhere, so we try its options in turn.
 */
#include "collect/perf.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "collect/calltree.h"
#include "common/command.h"
#include "common/interrupt.h"
#include "common/process.h"
#include "common/scratch.h"
#include "common/text.h"

#define START_SECONDS 60.0
#define POLL_SECONDS 0.02

/* perf's own default, for each CPU */
#define LARGEST_BUFFER_KB 512

/* One for each side of a comparison */
#define PERFS_AT_ONCE 2

struct Profiler
{
	Scratch *scratch;
	char **env;
	pid_t pid; /* 0 unless it is recording */
};

void
profiler_stop(Profiler *profiler)
{
	if (profiler->pid > 0)
		command_end(profiler->pid, 0);
	profiler->pid = 0;
}

void
profiler_free(Profiler *profiler)
{
	profiler_stop(profiler);
	g_clear_pointer(&profiler->scratch, scratch_free);
	g_strfreev(profiler->env);
	g_free(profiler);
}

static Fd
open_fifo(const Profiler *profiler, const char *name)
{
	g_autofree char *path = path_join(profiler->scratch->dir, name);

	unlink(path);
	return mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC)
								   : -1;
}

static int
kernel_setting(const char *name, int otherwise)
{
	g_autofree char *path = path_join("/proc/sys/kernel", name);
	g_autofree char *text = file_peek(path);

	return text ? (int) g_ascii_strtoll(text, NULL, 10) : otherwise;
}

static bool
explain_exit(const char *log, GError **error)
{
	g_autofree char *said = file_peek(log);
	g_autofree char *cause =
		text_capture("(?m)^(?!Error:$|WARNING)(.+?)\\.?$", said);
	int paranoid = kernel_setting("perf_event_paranoid", 2);

	fail(error, "perf could not record: %s",
		 cause ? cause : "it gave no reason");
	if (said && strstr(said, "perf_event_mlock_kb"))
		return error_hint(
			error,
			"raise \"ulimit -l\" or "
			"kernel.perf_event_mlock_kb, or stop your other perf processes");
	if (paranoid > 2 && geteuid() != 0)
		return error_hint(error,
						  "kernel.perf_event_paranoid is %d; set it to 2, "
						  "or to 1 to see the kernel too",
						  paranoid);
	return error_hint(
		error,
		"kernel.perf_event_paranoid is not the cause; check that perf is "
		"version 5.10 or later, and that any container allows perf_event_open");
}

/*
 * The buffers are locked memory.  For each CPU, a user's perfs share
 * perf_event_mlock_kb, which one perf of the default size uses up; the rest
 * counts against "ulimit -l".  A buffer has a power of two of pages, and one
 * more for its header.
 */
static long
buffer_pages(void)
{
	double page_kb = getpagesize() / 1024.0;
	long pages = (long) (LARGEST_BUFFER_KB / page_kb);
	struct rlimit limit = {0};
	double room_kb;

	getrlimit(RLIMIT_MEMLOCK, &limit);
	room_kb =
		kernel_setting("perf_event_mlock_kb", 0) +
		(double) limit.rlim_cur / 1024 / (double) sysconf(_SC_NPROCESSORS_ONLN);
	while (pages > 1 &&
		   PERFS_AT_ONCE * (double) (pages + 1) * page_kb > room_kb)
		pages /= 2;
	return pages;
}

static char *
list_processes(pid_t postmaster)
{
	g_autoptr(GArray) pids = process_family(postmaster);
	GString *list = g_string_new(NULL);

	for (guint i = 0; i < pids->len; i++)
		g_string_append_printf(list, "%s%d", i > 0 ? "," : "",
							   g_array_index(pids, pid_t, i));
	return g_string_free(list, FALSE);
}

/* perf answers a command only when it is ready, even one that has no effect. */
static bool
record(Profiler *profiler, pid_t postmaster, int hertz,
	   const char *const *options, GError **error)
{
	g_autofree char *pids = list_processes(postmaster);
	g_autofree char *log = path_join(profiler->scratch->dir, "perf.log");
	g_autoptr(GPtrArray) args = strlist_new(
		ARGV("perf", "record", "--call-graph=fp", "--no-buildid",
			 "--no-buildid-cache", "--no-bpf-event",
			 "--control=fifo:ask,answer", "--output=perf.data", "--pid", pids));
	g_auto(Fd) ask = open_fifo(profiler, "ask");
	g_auto(Fd) answer = open_fifo(profiler, "answer");
	double deadline = clock_seconds() + START_SECONDS;
	char first;

	if (ask < 0 || answer < 0 || write(ask, "enable\n", strlen("enable\n")) < 0)
		return fail_errno(error, "make pipes in", profiler->scratch->dir);
	strlist_printf(args, "--freq=%d", hertz);
	strlist_printf(args, "--mmap-pages=%ld", buffer_pages());
	strlist_add(args, options);
	unlink(log);
	profiler->pid = command_start(&(Command){.argv = strlist_vector(args),
											 .dir = profiler->scratch->dir,
											 .env = profiler->env,
											 .log = log},
								  error);
	if (profiler->pid < 0)
		return false;
	while (read(answer, &first, 1) != 1)
	{
		if (waitpid(profiler->pid, NULL, WNOHANG) != 0)
		{
			profiler->pid = 0;
			return explain_exit(log, error);
		}
		if (clock_seconds() > deadline)
			return fail(error, "perf is not recording after %.0f s",
						START_SECONDS);
		if (!interrupt_wait(answer, POLL_SECONDS, error))
			return false;
	}
	return true;
}

Profiler *
profiler_start(pid_t postmaster, int hertz, GError **error)
{
	/*
	 * Some virtual machines can count cycles, and yet not sample them.  Some
	 * kernels refuse their own call chains to a user who may not see their
	 * code, even once perf has stopped asking for samples of it.
	 */
	const char *const *const ways[] = {
		NULL, ARGV("--event=cpu-clock"), ARGV("--user-callchains"),
		ARGV("--user-callchains", "--event=cpu-clock")};
	g_autoptr(Profiler) profiler = g_new0(Profiler, 1);

	if (!command_require("perf", "linux-perf", error) ||
		!(profiler->scratch = scratch_new(error)))
		return NULL;

	/* This keeps it from the user's ~/.perfconfig and ~/.debug. */
	profiler->env = g_environ_setenv(command_plain_env(), "HOME",
									 profiler->scratch->dir, TRUE);

	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
	{
		bool is_last = i + 1 == G_N_ELEMENTS(ways);

		if (!interrupt_check(error))
			break;
		if (record(profiler, postmaster, hertz, ways[i],
				   is_last ? error : NULL))
			return g_steal_pointer(&profiler);
		profiler_stop(profiler);
	}
	return NULL;
}

json_t *
profiler_read(const Profiler *profiler, GError **error)
{
	g_autofree char *script = NULL;

	if (!command_run(
			&(Command){.argv = ARGV("perf", "script", "--input=perf.data",
									"--no-inline", "--fields",
									"period,event,ip,sym,dso"),
					   .dir = profiler->scratch->dir,
					   .env = profiler->env},
			&script, error))
		return NULL;
	return calltree_from_perf(script);
}
