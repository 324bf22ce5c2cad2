/*
 * comparison.c
 *	  Tests of the verdict on a stored cell.
 */
#include "analysis/comparison.h"

#include <math.h>

#include "analysis/warnings.h"
#include "common/json.h"
#include "stats/paired_rule.h"
#include "workload/workload_read.h"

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
stop_check(Sketch sketch)
{
	g_autoptr(json_t) result = result_of(sketch);

	return comparison_of(result, 0);
}

static void
expect(Sketch sketch, const char *verdict)
{
	g_autoptr(json_t) fields = stop_check(sketch);

	g_assert_cmpstr(json_text_at(fields, "verdict"), ==, verdict);
}

static void
test_verdicts(void)
{
	g_autoptr(json_t) noisy = stop_check((Sketch){"slices", 1, 0.2, {0, 0}});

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
	g_autoptr(json_t) moved =
		stop_check((Sketch){"slices", 1.05, 0.005, {0, 0.08}});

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

	metric_put_in_definition(json_object_get(result, "plan"),
							 metric_standard(metric));
	paired_put_in_definition(json_object_get(result, "plan"), 2);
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

static json_t *
sample_of(int side, double transactions)
{
	return json_pack("{s:i, s:{s:f, s:f, s:f, s:i, s:f}, s:{s:i}}", "side",
					 side, "metrics", "tps", transactions, "transactions",
					 transactions, "wal_bytes", 100 * transactions, "seconds",
					 1, "cpu_seconds", 1.0, "details", "visit_seconds", 2);
}

/* Rounds of a second, in which each transaction writes 100 bytes of WAL */
static json_t *
steady_result(int rounds, double transactions, double speed_ratio)
{
	json_t *result =
		json_pack("{s:{}, s:[{s:[]}]}", "plan", "cells", "samples");
	json_t *cell = json_array_get(json_object_get(result, "cells"), 0);

	paired_put_in_definition(json_object_get(result, "plan"), 2);
	for (int i = 0; i < rounds; i++)
	{
		json_append_at(cell, "samples", sample_of(0, transactions));
		json_append_at(
			cell, "samples",
			sample_of(1, transactions * speed_ratio * (i % 2 ? 1.001 : 0.999)));
	}
	return result;
}

static void
test_same_waits_for_stalls(void)
{
	g_autoptr(json_t) brief = steady_result(14, 10, 1);
	g_autoptr(json_t) early = comparison_of(brief, 0);
	g_autoptr(json_t) longer = steady_result(15, 10, 1);
	g_autoptr(json_t) late = comparison_of(longer, 0);
	g_autoptr(json_t) old = NULL;

	g_assert_cmpstr(json_text_at(early, "verdict"), ==, "inconclusive");
	g_assert_cmpfloat(json_number_at(early, "rounds_for_same"), ==, 15);
	g_assert_cmpfloat(json_number_at(early, "seconds_to_settle"), ==, 30);
	g_assert_cmpstr(json_text_at(late, "verdict"), ==, "same");
	g_assert_cmpfloat_with_epsilon(
		json_number_at(late, "observed_transactions"), 150, 0.1);
	g_assert_cmpfloat(json_number_at(late, "observed_seconds"), ==, 15);

	/* What was stored before the rule changed keeps its verdict. */
	json_object_del(json_object_get(brief, "plan"), "rule");
	old = comparison_of(brief, 0);
	g_assert_cmpstr(json_text_at(old, "verdict"), ==, "same");
}

/* These rounds last 1 s, so 15 of them make 5, and 7 long ones make up for 10.
 */
static void
test_short_rounds_count_for_less(void)
{
	g_autoptr(json_t) result = steady_result(15, 1000, 1);
	g_autoptr(json_t) slower = steady_result(5, 1000, 0.98);
	g_autoptr(Experiment) experiment = experiment_new("compare");
	json_t *cell = json_array_get(json_object_get(result, "cells"), 0);
	g_autoptr(json_t) fields = NULL;

	json_put_number(cell, "ordinary_seconds", 3);
	fields = comparison_of(result, 0);
	g_assert_cmpstr(json_text_at(fields, "verdict"), ==, "inconclusive");
	g_assert_cmpfloat(json_number_at(fields, "rounds_for_same"), ==, 22);

	json_put_text(experiment->definition, "metric", "peak_memory_bytes");
	comparison_vary_rounds(experiment);
	g_assert_null(experiment->wants_long_rounds);
	json_put_text(experiment->definition, "metric", "tps");
	comparison_vary_rounds(experiment);
	g_assert_true(experiment->wants_long_rounds(result, 0));
	g_assert_false(experiment->wants_long_rounds(slower, 0));
}

/* Background work in a side's own slices shows in the ratio already. */
static void
test_steady_allows_for_stray_time(void)
{
	g_autoptr(json_t) result =
		result_of((Sketch){"slices", 1, 0.005, {0.1, 0.5}});
	json_t *cell = json_array_get(json_object_get(result, "cells"), 0);
	g_autoptr(json_t) fields = NULL;
	json_t *sample;
	size_t i;

	json_put_flag(cell, "steady", true);
	json_array_foreach(json_object_get(cell, "samples"), i, sample)
		json_put_number(json_object_get(sample, "metrics"), "stray_seconds",
						i % 2 ? 0.04 : 0.01);
	fields = comparison_of(result, 0);
	g_assert_cmpfloat_with_epsilon(
		json_number_at(fields, "background_difference"), 0.06, 1e-9);
}

static PairedTest
test_by(const char *name, const json_t *result)
{
	Metric metric = metric_named(name);
	PairedRule rule =
		paired_rule_of_definition(json_object_get(result, "plan"), 1);
	g_autoptr(GArray) rounds = paired_rounds_of(
		json_array_get(json_object_get(result, "cells"), 0), &metric);

	return paired_test(&rule, paired_rounds(rounds), rounds->len);
}

static void
test_few_transactions_go_on(void)
{
	g_autoptr(json_t) few = steady_result(ROUNDS, 10, 1);
	g_autoptr(json_t) many = steady_result(ROUNDS, 100, 1);

	g_assert_false(test_by("tps", few).is_settled);
	g_assert_true(test_by("tps", many).is_settled);
}

/* A server at half the speed has half of every total in a timed round. */
static void
test_totals(void)
{
	g_autoptr(json_t) result = steady_result(ROUNDS, 1000, 0.5);

	g_assert_cmpint(test_by("wal_bytes", result).verdict, ==, VERDICT_SAME);
	g_assert_cmpint(test_by("transactions", result).verdict, ==,
					VERDICT_SLOWER);
	g_assert_cmpint(test_by("seconds", result).verdict, ==, VERDICT_SLOWER);
	g_assert_cmpint(test_by("cpu_seconds", result).verdict, ==, VERDICT_SLOWER);
}

static void
test_enough_rounds_for_many_cells(void)
{
	g_autoptr(Workload) workload = workload_load("select-only", NULL);
	g_autoptr(Experiment) experiment = experiment_new("compare");

	for (int cells = 1; cells <= MAX_CELLS; cells++)
	{
		experiment_add_cell(experiment, "a cell", workload, 1);
		comparison_configure(experiment, 90, 0);
		g_assert_true(isfinite(
			stats_anytime_critical(ALPHA / cells, experiment->min_rounds)));
	}
}

static const char *
warning_of(const json_t *warnings, const char *kind)
{
	json_t *warning;
	size_t i;

	json_array_foreach(warnings, i, warning)
	{
		if (streq(json_text_at(warning, "kind"), kind))
			return json_text_at(warning, "text");
	}
	return NULL;
}

static json_t *
warnings_of_builds(const char *compiler, const char *configure)
{
	g_autoptr(json_t) result = json_pack(
		"{s:[{s:[{s:s, s:{s:s, s:s}}, {s:s, s:{s:s, s:s}}]}]}", "cells",
		"sides", "compiler", "gcc 14.3.0", "build", "spec", "old", "configure",
		"'--prefix=/one' '--with-icu'", "compiler", compiler, "build", "spec",
		"new", "configure", configure);

	return warnings_of(result);
}

static void
test_unlike_builds(void)
{
	g_autoptr(json_t) alike =
		warnings_of_builds("gcc 14.3.0", "'--with-icu' '--prefix=/other'");
	g_autoptr(json_t) unlike =
		warnings_of_builds("gcc 15.3.0", "'--prefix=/other' '--with-llvm'");

	g_assert_null(warning_of(alike, "compiler"));
	g_assert_null(warning_of(alike, "configure"));
	g_assert_true(
		g_str_has_suffix(warning_of(unlike, "compiler"),
						 "old from gcc 14.3.0, and new from gcc 15.3.0."));
	g_assert_true(
		g_str_has_suffix(warning_of(unlike, "configure"),
						 "Only old has --with-icu. Only new has --with-llvm."));
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_setenv("PGDYNO_DATADIR", g_test_get_dir(G_TEST_DIST), TRUE);
	g_test_add_func("/comparison/verdicts", test_verdicts);
	g_test_add_func("/comparison/background", test_background_work);
	g_test_add_func("/comparison/bisect", test_background_work_in_a_bisect);
	g_test_add_func("/comparison/stalls", test_same_waits_for_stalls);
	g_test_add_func("/comparison/few-transactions",
					test_few_transactions_go_on);
	g_test_add_func("/comparison/totals", test_totals);
	g_test_add_func("/comparison/many-cells",
					test_enough_rounds_for_many_cells);
	g_test_add_func("/comparison/unlike-builds", test_unlike_builds);
	g_test_add_func("/comparison/short-rounds",
					test_short_rounds_count_for_less);
	g_test_add_func("/comparison/stray-time",
					test_steady_allows_for_stray_time);
	return g_test_run();
}
