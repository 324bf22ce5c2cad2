/*
 * perf_counter.c
 *	  Counting a server's instructions with the CPU's own counters.
 */
#include "collect/perf_counter.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "common/process.h"

struct PerfCounter
{
	GArray *fds;
	guint64 taken;
};

/* What read() gives, with the format that open_event() asks for */
typedef struct Reading
{
	guint64 value;
	guint64 time_enabled;
	guint64 time_running;
} Reading;

static Fd
open_event(pid_t pid, bool software)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = software ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE,
		.config =
			software ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_HW_INSTRUCTIONS,
		.read_format =
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.inherit = true,
		.exclude_kernel = true,
		.exclude_hv = true};

	return (Fd) syscall(SYS_perf_event_open, &attributes, pid, -1, -1,
						PERF_FLAG_FD_CLOEXEC);
}

/* Some virtual machines open the event, and then never count anything. */
bool
perf_counter_is_available(bool software)
{
	g_auto(Fd) fd = open_event(0, software);
	Reading reading;

	return fd >= 0 && read(fd, &reading, sizeof(reading)) == sizeof(reading) &&
		   reading.value > 0;
}

static bool
is_checkpointer(pid_t pid)
{
	g_auto(GStrv) args = process_arguments(pid);

	return args[0] && strstr(args[0], ": checkpointer");
}

PerfCounter *
perf_counter_open(pid_t postmaster, bool software, GError **error)
{
	g_autoptr(PerfCounter) counter = g_new0(PerfCounter, 1);
	g_autoptr(GArray) family = process_family(postmaster);

	counter->fds = g_array_new(FALSE, FALSE, sizeof(Fd));
	for (guint i = 0; i < family->len; i++)
	{
		pid_t pid = g_array_index(family, pid_t, i);
		Fd fd;

		if (pid != postmaster && !is_checkpointer(pid))
			continue;
		if ((fd = open_event(pid, software)) < 0)
		{
			fail_errno(error, "open a CPU counter for", "postgres");
			error_hint(error, "set PGDYNO_COUNTER=callgrind");
			return NULL;
		}
		g_array_append_val(counter->fds, fd);
	}
	return g_steal_pointer(&counter);
}

void
perf_counter_free(PerfCounter *counter)
{
	for (guint i = 0; i < counter->fds->len; i++)
		close(g_array_index(counter->fds, Fd, i));
	g_array_unref(counter->fds);
	g_free(counter);
}

bool
perf_counter_take(PerfCounter *counter, double *count, GError **error)
{
	guint64 total = 0;

	for (guint i = 0; i < counter->fds->len; i++)
	{
		Reading reading;

		if (read(g_array_index(counter->fds, Fd, i), &reading,
				 sizeof(reading)) != sizeof(reading))
			return fail_errno(error, "read a CPU counter of", "postgres");

		/* perf would scale such a count up, which makes it an estimate. */
		if (reading.time_running < reading.time_enabled)
			return fail(error, "the CPU's instruction counter was running for "
							   "only a part of the work") ||
				   error_hint(error,
							  "stop other programs that use the "
							  "counters, run under taskset on one kind "
							  "of core, or set PGDYNO_COUNTER=callgrind");
		total += reading.value;
	}
	*count = (double) (total - counter->taken);
	counter->taken = total;
	return true;
}
