/*
 * findings.c
 *	  Tests that findings follow the samples, whatever those show.
 */
#include "replay/findings.h"

#include "common/json.h"

#define CELLS 4

/*
 * The finding for cells a to d with these means, and noise of this size.  It
 * takes over "words", which has further keys of the section or is NULL.
 */
static json_t *
find_worded(const char *kind, const char *listed, const double means[CELLS],
			double noise, json_t *words)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(7);
	g_autoptr(json_t) replay =
		json_pack("{s:{s:s, s:s, s:s, s:s}}", "finding f", "kind", kind,
				  "metric", "seconds", "cells", listed, "margin", "5");
	g_autoptr(json_t) cells = json_array();
	g_autoptr(json_t) result = NULL;
	g_autoptr(json_t) findings = NULL;

	json_object_update_new(json_object_get(replay, "finding f"), words);
	for (int i = 0; i < CELLS; i++)
	{
		json_t *samples = json_array();

		for (int round = 0; round < 6; round++)
			json_array_append_new(
				samples,
				json_pack("{s:i, s:{s:f}}", "side", 0, "metrics", "seconds",
						  means[i] * (1 + g_rand_double_range(random, -noise,
															  noise))));
		json_array_append_new(cells,
							  json_pack("{s:s#, s:o}", "label", &"abcd"[i], 1,
										"samples", samples));
	}
	result =
		json_pack("{s:{s:O}, s:O}", "plan", "replay", replay, "cells", cells);
	findings = findings_compute(result, NULL);
	return json_incref(json_array_get(findings, 0));
}

static json_t *
find(const char *kind, const char *listed, const double means[CELLS],
	 double noise)
{
	return find_worded(kind, listed, means, noise, NULL);
}

static void
test_sentences(void)
{
	const double means[CELLS] = {1.5, 1, 1, 1};
	g_autoptr(json_t) named = find_worded(
		"contrast", "a, b", means, 0,
		json_pack("{s:s, s:s, s:s, s:s, s:s}", "subject", "Load time",
				  "preposition", "with", "names", "a ring, no ring", "higher",
				  "A ring is slow.", "published", "It was 2."));
	g_autoptr(json_t) bare =
		find_worded("contrast", "a, b", means, 0,
					json_pack("{s:s}", "subject", "Load time"));
	g_autoptr(json_t) best =
		find_worded("best", "a, b, c", (double[]){1, 2, 2, 1}, 0,
					json_pack("{s:s}", "subject", "The rate"));

	g_assert_cmpstr(json_text_at(named, "conclusion"), ==, "A ring is slow.");
	g_assert_cmpstr(json_text_at(named, "detail"), ==,
					"Load time with a ring is 1.500 times as high as with no "
					"ring (95% confidence interval 1.500 to 1.500). It was 2.");
	g_assert_cmpstr(json_text_at(bare, "text"), ==,
					"Load time at \"a\" is 1.500 times as high as at \"b\" "
					"(95% confidence interval 1.500 to 1.500).");
	g_assert_cmpstr(json_text_at(best, "text"), ==,
					"The rate is highest at \"b\". With 95% confidence, it is "
					"lower at \"a\" (0.50 times the highest). These rounds "
					"cannot tell the other cells from the highest.");
}

static void
test_contrast(void)
{
	static const struct
	{
		double first;
		double noise;
		const char *outcome;
	} cases[] = {{1.3, 0.02, "higher"},
				 {0.7, 0.02, "lower"},
				 {1.0, 0.01, "same"},
				 {1.0, 0.40, "unclear"}};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
	{
		g_autoptr(json_t) finding =
			find("contrast", "a, b", (double[]){cases[i].first, 1, 1, 1},
				 cases[i].noise);

		g_assert_cmpstr(json_text_at(finding, "outcome"), ==, cases[i].outcome);
	}
}

static void
test_plateau(void)
{
	const char *all = "a, b, c, d";
	g_autoptr(json_t) knee =
		find("plateau", all, (double[]){2, 1.4, 1, 1}, 0.01);
	g_autoptr(json_t) flat = find("plateau", all, (double[]){1, 1, 1, 1}, 0.01);
	g_autoptr(json_t) slope =
		find("plateau", all, (double[]){8, 4, 2, 1}, 0.01);
	g_autoptr(json_t) noisy = find("plateau", all, (double[]){1, 1, 1, 1}, 0.4);

	g_assert_cmpstr(json_text_at(knee, "cell"), ==, "c");
	g_assert_null(strstr(json_text_at(knee, "text"), "noise"));
	g_assert_cmpstr(json_text_at(flat, "cell"), ==, "a");
	g_assert_nonnull(
		strstr(json_text_at(slope, "text"), "still falling at \"d\""));
	g_assert_nonnull(strstr(json_text_at(noisy, "text"), "Given the noise"));
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/findings/contrast", test_contrast);
	g_test_add_func("/findings/plateau", test_plateau);
	g_test_add_func("/findings/sentences", test_sentences);
	return g_test_run();
}
