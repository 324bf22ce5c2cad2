/*
 * subprocess.c
 *	  Running functions side by side, each in a forked copy of pgdyno.
 *
 * Threads would not do: much of the code that prepares and starts a server
 * keeps state that is meant for the main thread alone.
 */
#include "common/subprocess.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "common/console.h"
#include "common/interrupt.h"

#define POLL_SECONDS 0.005

G_GNUC_NORETURN static void
run_child(const Subprocess *subprocess, pid_t parent)
{
	GError *error = NULL;
	json_t *answer;
	json_t *reply;

	interrupt_reinit_after_fork();
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != parent)
		_exit(1);
	answer = subprocess->function(subprocess->arg, &error);
	reply = answer ? json_pack("{s:o}", "answer", answer)
				   : json_pack("{s:o}", "error", error_pack(error));
	_exit(json_dumpf(reply, fdopen(subprocess->reply, "w"), JSON_COMPACT) !=
			  0 ||
		  fflush(NULL) != 0);
}

static void
start(Subprocess *subprocess)
{
	pid_t parent = getpid();

	subprocess->reply = memfd_create("pgdyno", MFD_CLOEXEC);
	if (subprocess->reply < 0 || (subprocess->pid = fork()) < 0)
	{
		fail_errno(&subprocess->error, "start", "a subprocess");
		subprocess->pid = 0;
	}
	else if (subprocess->pid == 0)
		run_child(subprocess, parent);
}

static void
read_reply(Subprocess *subprocess, int status)
{
	g_autofree char *path =
		g_strdup_printf("/proc/self/fd/%d", subprocess->reply);
	g_autoptr(json_t) reply = json_load_file(path, 0, NULL);

	subprocess->answer = json_incref(json_object_get(reply, "answer"));
	if (!reply)
		fail(&subprocess->error,
			 "a subprocess of pgdyno ended with the wait status %d", status);
	else if (!subprocess->answer)
		error_unpack(&subprocess->error, json_object_get(reply, "error"));
}

/* Returns how many are still running. */
static int
reap(Subprocess *subprocesses, int count, int signo)
{
	int running = 0;

	for (Subprocess *each = subprocesses; each < subprocesses + count; each++)
	{
		int status;

		if (each->pid == 0)
			continue;
		if (signo != 0)
			kill(each->pid, signo);
		if (waitpid(each->pid, &status, signo != 0 ? 0 : WNOHANG) == 0)
			running++;
		else
		{
			read_reply(each, status);
			close(each->reply);
			each->pid = 0;
		}
	}
	return running;
}

bool
subprocess_run_pool(Subprocess *subprocesses, int count, int at_once,
					void (*on_poll)(void *arg), void *arg, GError **error)
{
	int started = 0;
	int running = 0;

	do
	{
		for (; started < count && running < at_once; started++)
		{
			/* A child would inherit the progress line and unwritten output. */
			console_progress_done();
			fflush(NULL);
			if (subprocesses[started].function)
				start(&subprocesses[started]);
			running += subprocesses[started].pid != 0;
		}
		if (!interrupt_wait(-1, POLL_SECONDS, NULL))
		{
			reap(subprocesses, started, SIGTERM);
			break;
		}
		if (on_poll)
			on_poll(arg);
	} while ((running = reap(subprocesses, started, 0)) > 0 || started < count);
	return interrupt_check(error);
}

bool
subprocess_run_all(Subprocess *subprocesses, int count, GError **error)
{
	return subprocess_run_pool(subprocesses, count, count, NULL, NULL, error);
}

bool
subprocess_finish_all(Subprocess *subprocesses, int count, bool success,
					  GError **error)
{
	for (int i = 0; i < count; i++)
	{
		json_decref(subprocesses[i].answer);
		if (!subprocesses[i].error)
			continue;
		g_propagate_error(success ? error : NULL, subprocesses[i].error);
		success = false;
	}
	return success;
}
