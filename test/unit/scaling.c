/*
 * scaling.c
 *	  Tests of the analysis of scaling curves and of stalls.
 */
#include "stats/scaling.h"

#include <math.h>

#include "analysis/curve.h"
#include "analysis/stalls.h"
#include "common/json.h"

static json_t *
describe(const Point *points, guint count, double cpus, GString *text)
{
	g_autoptr(GArray) curve = g_array_new(FALSE, FALSE, sizeof(Point));
	json_t *facts = json_object();

	g_array_append_vals(curve, points, count);
	curve_describe(curve, cpus, facts, text);
	return facts;
}

static void
test_fit_recovers_law(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(5);

	for (int trial = 0; trial < 100; trial++)
	{
		Law truth = {g_rand_double_range(random, 100, 1e5),
					 g_rand_double_range(random, 0, 0.3),
					 trial % 2 ? 0 : g_rand_double_range(random, 0, 0.01), 0};
		Point points[8];
		Law found;

		for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
			points[i] = (Point){1 << i, scaling_predict(&truth, 1 << i)};
		g_assert_true(scaling_fit(points, G_N_ELEMENTS(points), &found));
		g_assert_cmpfloat_with_epsilon(found.single / truth.single, 1, 1e-6);
		g_assert_cmpfloat_with_epsilon(found.contention, truth.contention,
									   1e-6);
		g_assert_cmpfloat_with_epsilon(found.coherency, truth.coherency, 1e-6);
	}
}

static void
test_fit_limits(void)
{
	const Point superlinear[] = {{1, 10}, {2, 25}, {4, 60}, {8, 140}};
	Law law;

	g_assert_false(scaling_fit(superlinear, 3, &law));
	g_assert_true(scaling_fit(superlinear, 4, &law));
	g_assert_cmpfloat(law.contention, >=, 0);
	g_assert_cmpfloat(law.coherency, >=, 0);
	g_assert_cmpfloat(law.misfit, >, 0.1);
}

static void
test_no_claim_past_the_cpus(void)
{
	const Point points[] = {{1, 10}, {2, 18}, {8, 40}, {80, 30}};
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(json_t) two = describe(points, 4, 2, text);
	g_autoptr(json_t) one = describe(points, 4, 1, text);

	g_assert_cmpfloat_with_epsilon(json_number_at(two, "speed_up"), 1.8, 1e-9);
	g_assert_true(json_is_false(
		json_object_get(json_object_get(two, "fit"), "within_cpus")));
	g_assert_null(json_object_get(one, "speed_up"));
}

static void
test_stalls(void)
{
	g_autoptr(json_t) cell = json_loads(
		"{\"samples\": [{\"round\": 1, \"details\": {"
		" \"events\": [{\"event\": \"checkpoint\", \"start\": 1.5, \"end\": "
		"2.1},"
		"            {\"event\": \"vacuum\", \"start\": 6.2}],"
		" \"timeline\": [{\"tps\": 100}, {\"tps\": 90}, {\"tps\": 0},"
		"   {\"tps\": 20, \"lock_waits\": {\"ProcArray\": 5}},"
		"   {\"tps\": 95, \"lock_waits\": {\"WALWrite\": 1800}},"
		"   {\"tps\": 99}, {\"tps\": 101}, {\"tps\": 10}]}}]}",
		0, NULL);
	g_autoptr(json_t) expected = json_loads(
		"[{\"round\": 1, \"start\": 2, \"seconds\": 2, \"tps\": 10.0,"
		"  \"checkpoint\": true, \"vacuum\": false,"
		"  \"top_lock\": \"WALWrite\", \"top_lock_wait_time\": 1800},"
		" {\"round\": 1, \"start\": 7, \"seconds\": 1, \"tps\": 10.0,"
		"  \"checkpoint\": false, \"vacuum\": true,"
		"  \"top_lock\": null, \"top_lock_wait_time\": null}]",
		0, NULL);
	g_autoptr(json_t) summary = json_object();

	stalls_summarise(cell, summary);
	g_assert_true(json_equal(json_object_get(summary, "stalls"), expected));
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/scaling/recovers", test_fit_recovers_law);
	g_test_add_func("/scaling/limits", test_fit_limits);
	g_test_add_func("/scaling/cpus", test_no_claim_past_the_cpus);
	g_test_add_func("/scaling/stalls", test_stalls);
	return g_test_run();
}
