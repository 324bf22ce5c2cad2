/*
 * disk_totals.c
 *	  A tally on disk must give what one in memory does.
 */
#include "trace/disk_totals.h"

#include "collect/wait_totals.h"
#include "common/command.h"

static void
test_agrees(const void *data)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autoptr(DiskTotals) on_disk = disk_totals_new();
	g_autoptr(json_t) in_memory = json_object();
	g_autoptr(json_t) got = NULL;
	g_autoptr(json_t) wanted = NULL;
	int blocks = GPOINTER_TO_INT(data);

	/* Sums of quarters are exact in any order. */
	for (int i = 0; i < 15000; i++)
	{
		g_autoptr(json_t) wait = json_pack(
			"{s:i, s:s, s:f}", "block", g_rand_int_range(random, 0, blocks),
			"lock", "it's \"odd\"", "duration",
			g_rand_int_range(random, 1, 1000000) / 4.0);

		wait_totals_add(in_memory, wait, ARGV("block", "lock"));
		g_assert_true(
			disk_totals_add(on_disk, wait, ARGV("block", "lock"), NULL));
	}
	got = disk_totals_top(on_disk, 10, NULL);
	wanted = wait_totals_top(in_memory, 10);
	g_assert_cmpuint(json_array_size(got), ==, 10);
	g_assert_true(json_equal(got, wanted));
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_data_func("/disktally/few_groups", GINT_TO_POINTER(20),
						 test_agrees);
	g_test_add_data_func("/disktally/many_groups", GINT_TO_POINTER(5000),
						 test_agrees);
	return g_test_run();
}
