/*
 * profiler.c
 *	  perf, recording the processes of one server and no others.
 *
 * perf itself falls back from cycles to cpu-clock where there are no hardware
 * counters, and to user code alone where the kernel may not be seen.
 */
#include "samples/profiler.h"

#include <fcntl.h>
#include <sys/wait.h>

#include "common/command.h"
#include "common/interrupt.h"
#include "common/process.h"
#include "common/scratch.h"
#include "common/text.h"
#include "samples/calltree.h"

#define START_SECONDS 60.0
#define POLL_SECONDS 0.02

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

static bool
explain_exit(const char *log, GError **error)
{
	g_autofree char *said = file_peek(log);
	g_autofree char *cause =
		text_capture("(?m)^(?!Error:$|WARNING)(.+?)\\.?$", said);

	return fail(
		error,
		"perf does not record here, and says: %s" HINT
		"it needs version 5.10 or later, and kernel.perf_event_paranoid at 2 "
		"or less (1 to see the kernel); a container must allow perf_event_open",
		cause ? cause : "nothing");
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
	g_autoptr(GPtrArray) args = args_new(
		ARGV("perf", "record", "--call-graph=fp", "--no-buildid",
			 "--no-buildid-cache", "--no-bpf-event",
			 "--control=fifo:ask,answer", "--output=perf.data", "--pid", pids));
	g_auto(Fd) ask = open_fifo(profiler, "ask");
	g_auto(Fd) answer = open_fifo(profiler, "answer");
	double deadline = clock_seconds() + START_SECONDS;
	char first;

	if (ask < 0 || answer < 0 || write(ask, "enable\n", strlen("enable\n")) < 0)
		return fail_errno(error, "make pipes in", profiler->scratch->dir);
	args_printf(args, "--freq=%d", hertz);
	args_add(args, options);
	unlink(log);
	profiler->pid = command_start(&(Command){.argv = args_end(args),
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
	g_autoptr(Profiler) profiler = g_new0(Profiler, 1);

	if (!command_require("perf", "linux-perf", error) ||
		!(profiler->scratch = scratch_new(error)))
		return NULL;

	/* This keeps it from the user's ~/.perfconfig and ~/.debug. */
	profiler->env = g_environ_setenv(command_plain_env(), "HOME",
									 profiler->scratch->dir, TRUE);

	/* Some virtual machines can count cycles, and yet not sample them. */
	if (!record(profiler, postmaster, hertz, NULL, NULL))
	{
		profiler_stop(profiler);
		if (!interrupt_check(error) ||
			!record(profiler, postmaster, hertz, ARGV("--event=cpu-clock"),
					error))
			return NULL;
	}
	return g_steal_pointer(&profiler);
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
