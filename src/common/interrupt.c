/*
 * interrupt.c
 *	  Ctrl-C and other requests to stop, turned into ordinary errors.
 *
 * The handler only takes note.  The error then unwinds the stack like any
 * other, which stops our servers and removes our scratch files on the way.
 */
#include "common/interrupt.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <time.h>

static volatile sig_atomic_t received;
static volatile sig_atomic_t pending;

/* Readable while a signal is pending, so that no sleeper can miss it. */
static int wakeup_fd = -1;

static void
note_signal(int signo)
{
	/* Ctrl-C also ends the reader of our messages, and must stay the cause. */
	if (signo == SIGPIPE && received)
		return;
	received = signo;
	pending = true;
	eventfd_write(wakeup_fd, 1);
}

void
interrupt_init(void)
{
	static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
	struct sigaction action = {.sa_handler = note_signal,
							   .sa_flags = SA_RESTART};
	sigset_t none;

	wakeup_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
	{
		struct sigaction before;

		/* SIGHUP or SIGPIPE stays ignored if it is, as under nohup. */
		sigaction(signals[i], NULL, &before);
		if (signals[i] == SIGINT || signals[i] == SIGTERM ||
			before.sa_handler != SIG_IGN)
			sigaction(signals[i], &action, NULL);
	}

	/* While this is ignored, the kernel throws our children's statuses away. */
	signal(SIGCHLD, SIG_DFL);

	/* A signal that our parent had blocked would never reach us or them. */
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

void
interrupt_reinit_after_fork(void)
{
	wakeup_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

int
interrupt_signal(void)
{
	return received;
}

bool
interrupt_check(GError **error)
{
	return !pending || error_set(error, DYNO_ERROR_INTERRUPTED, "interrupted");
}

bool
interrupt_wait(int fd, double seconds, GError **error)
{
	struct pollfd fds[] = {{.fd = fd, .events = POLLIN},
						   {.fd = wakeup_fd, .events = POLLIN}};

	poll(fds, G_N_ELEMENTS(fds),
		 seconds < 0 ? -1 : (int) ceil(MIN(seconds, 3600) * 1000));
	return interrupt_check(error);
}

void
interrupt_acknowledge(void)
{
	eventfd_t count;

	eventfd_read(wakeup_fd, &count);
	pending = false;
}

double
clock_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double) now.tv_sec + (double) now.tv_nsec / 1e9;
}
