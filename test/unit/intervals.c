/*
 * intervals.c
 *	  Tests of the statistics.
 */
#include "stats/intervals.h"

#include <glib.h>
#include <math.h>

static double
normal(GRand *random)
{
	return sqrt(-2 * log(1 - g_rand_double(random))) *
		   cos(2 * G_PI * g_rand_double(random));
}

static void
test_t_table(void)
{
	g_assert_cmpfloat_with_epsilon(stats_t_critical(0.05, 1), 12.706, 0.001);
	g_assert_cmpfloat_with_epsilon(stats_t_critical(0.05, 2), 4.303, 0.001);
	g_assert_cmpfloat_with_epsilon(stats_t_critical(0.05, 5), 2.571, 0.001);
	g_assert_cmpfloat_with_epsilon(stats_t_critical(0.01, 10), 3.169, 0.001);
	g_assert_cmpfloat_with_epsilon(stats_t_critical(0.05, 1000), 1.962, 0.001);
}

static void
test_fixed_coverage(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int misses = 0;

	for (int trial = 0; trial < 10000; trial++)
	{
		double values[4];
		Estimate mean;

		for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
			values[i] = 3 + normal(random);
		mean = stats_fixed_interval(values, G_N_ELEMENTS(values), ALPHA);
		misses += mean.low > 3 || mean.high < 3;
	}
	g_assert_cmpint(misses, >, 430);
	g_assert_cmpint(misses, <, 570);
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/stats/t-table", test_t_table);
	g_test_add_func("/stats/fixed-coverage", test_fixed_coverage);
	return g_test_run();
}
