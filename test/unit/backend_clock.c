/*
 * backend_clock.c
 *	  Which time a search takes for a backend's work.
 */
#include "search/backend_clock.h"

#include <math.h>
#include <unistd.h>

static void
test_work(void)
{
	BackendClock idle = {.running = 10, .queued = 20, .sleeps = 5};
	BackendClock unknown = {NAN, NAN, NAN};

	/* It has gone back to sleep; it still runs; and it slept on the way. */
	g_assert_cmpfloat(backend_clock_work(idle, (BackendClock){12, 23, 6}, 9),
					  ==, 2);
	g_assert_cmpfloat(backend_clock_work(idle, (BackendClock){11, 23, 5}, 5),
					  ==, 2);
	g_assert_cmpfloat(backend_clock_work(idle, (BackendClock){12, 23, 7}, 9),
					  ==, 6);
	g_assert_cmpfloat(backend_clock_work(idle, unknown, 9), ==, 9);
}

static void
test_reading(void)
{
	BackendClock before = backend_clock_read(getpid());
	BackendClock after;

	if (!g_file_test("/proc/self/schedstat", G_FILE_TEST_EXISTS))
	{
		g_test_skip("this kernel has no schedstat");
		return;
	}
	g_usleep(20000);
	after = backend_clock_read(getpid());
	g_assert_cmpfloat(after.sleeps, >, before.sleeps);
	g_assert_cmpfloat(after.running, >, before.running);
	g_assert_true(isnan(backend_clock_read(0).running));
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/backend-clock/work", test_work);
	g_test_add_func("/backend-clock/reading", test_reading);
	return g_test_run();
}
