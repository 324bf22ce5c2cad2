/*
 * comparison.c
 *	  Tests of the verdict on a stored cell.
 */
#include "verdict/comparison.h"

#include "common/json.h"
#include "verdict/warnings.h"

#define ROUNDS 20

/* What a made-up cell holds.  Each side uses a second of CPU time a round. */
typedef struct Sketch
{
	const char *method;
	double speed_ratio;
	double noise;
	double background[2];
} Sketch;

static json_t *
result_of(Sketch sketch)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	g_autoptr(json_t) samples = json_array();

	for (int i = 0; i < 2 * ROUNDS; i++)
	{
		int side = i % 2;
		double tps =
			1000 * (side ? sketch.speed_ratio : 1) *
			(1 + g_rand_double_range(random, -sketch.noise, sketch.noise));

		json_array_append_new(
			samples,
			json_pack("{s:i, s:{s:f, s:i, s:i, s:f}, s:{s:i}}", "side", side,
					  "metrics", "tps", tps, "transactions", 1000,
					  "cpu_seconds", 1, "background_seconds",
					  sketch.background[side], "details", "visit_seconds", 2));
	}
	return json_pack("{s:{s:i}, s:[{s:s, s:O}]}", "plan", "margin", 2, "cells",
					 "method", sketch.method, "samples", samples);
}

static json_t *
judge(Sketch sketch)
{
	g_autoptr(json_t) result = result_of(sketch);

	return comparison_of(result, 0);
}

static void
expect(Sketch sketch, const char *verdict)
{
	g_autoptr(json_t) fields = judge(sketch);

	g_assert_cmpstr(json_text_at(fields, "verdict"), ==, verdict);
}

static void
test_verdicts(void)
{
	g_autoptr(json_t) noisy = judge((Sketch){"slices", 1, 0.2, {0, 0}});

	expect((Sketch){"slices", 0.95, 0.005, {0, 0}}, "slower");
	expect((Sketch){"slices", 1.05, 0.005, {0, 0}}, "faster");
	expect((Sketch){"slices", 1, 0.005, {0, 0}}, "same");
	g_assert_cmpstr(json_text_at(noisy, "verdict"), ==, "inconclusive");
	g_assert_cmpfloat(json_number_at(noisy, "seconds_to_settle"), >,
					  json_number_at(noisy, "seconds"));
}

/* Work that a patch moves to a background process must not pass for a gain. */
static void
test_background_work(void)
{
	g_autoptr(json_t) moved = judge((Sketch){"slices", 1.05, 0.005, {0, 0.08}});

	g_assert_cmpstr(json_text_at(moved, "verdict"), ==, "inconclusive");
	g_assert_cmpfloat_with_epsilon(
		json_number_at(moved, "background_difference"), 0.08, 1e-9);
	g_assert_null(json_object_get(moved, "seconds_to_settle"));

	expect((Sketch){"slices", 0.95, 0.005, {0.08, 0}}, "inconclusive");
	expect((Sketch){"slices", 1, 0.005, {0, 0.08}}, "inconclusive");

	/* It cannot undo a loss, and cancels if both sides have it. */
	expect((Sketch){"slices", 0.95, 0.005, {0, 0.08}}, "slower");
	expect((Sketch){"slices", 1.05, 0.005, {0.08, 0.08}}, "faster");

	/* In a whole run, each side has already paid for its own. */
	expect((Sketch){"whole", 1.05, 0.005, {0, 0.08}}, "faster");
}

static json_t *
bisect_warnings(Sketch sketch, const char *metric)
{
	g_autoptr(json_t) result = result_of(sketch);

	json_put_text(json_object_get(result, "plan"), "metric", metric);
	json_object_set_new(json_array_get(json_object_get(result, "cells"), 0),
						"pair",
						json_pack("{s:s, s:s, s:s}", "a", "old", "b", "new",
								  "purpose", "ends"));
	return warnings_of(result);
}

static void
test_background_work_in_a_bisect(void)
{
	Sketch uneven = {"slices", 1, 0.005, {0, 0.08}};
	g_autoptr(json_t) timed = bisect_warnings(uneven, "tps");
	g_autoptr(json_t) counted = bisect_warnings(uneven, "wal_bytes");
	g_autoptr(json_t) even =
		bisect_warnings((Sketch){"slices", 1, 0.005, {0.08, 0.08}}, "tps");
	const json_t *warning = json_array_get(timed, 0);

	g_assert_cmpstr(json_text_at(warning, "kind"), ==, "background");
	g_assert_true(g_str_has_prefix(json_text_at(warning, "text"),
								   "new spends 8.0% more"));
	g_assert_cmpuint(json_array_size(counted), ==, 0);
	g_assert_cmpuint(json_array_size(even), ==, 0);
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/comparison/verdicts", test_verdicts);
	g_test_add_func("/comparison/background", test_background_work);
	g_test_add_func("/comparison/bisect", test_background_work_in_a_bisect);
	return g_test_run();
}
