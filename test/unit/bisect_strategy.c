/*
 * bisect_strategy.c
 *	  Seeded simulations of bisecting.
 *
 * With -m thorough it runs the thousand that doc/bisect.md reports.
 */
#include "bisect/strategy.h"

#include <math.h>
#include <stdlib.h>

#include "common/json.h"

#define MARGIN 0.02

/* Commit N has the id "N", and a log speed that is the sum of its steps. */
typedef struct Simulation
{
	BisectOps ops;
	GRand *random;
	double noise;
	int places[2];
	double sizes[2];
	double slope;
	int broken_from;
	int broken_to;
	int budget; /* in rounds, or 0 */

	GHashTable *built;
	int rounds;
	int builds_to_candidate; /* these two stop at the first confirmation */
	int rounds_to_candidate;
} Simulation;

static double
speed_of(const Simulation *simulation, int commit)
{
	return simulation->slope * commit +
		   (commit >= simulation->places[0]) * simulation->sizes[0] +
		   (commit >= simulation->places[1]) * simulation->sizes[1];
}

static double
noise_of(Simulation *simulation)
{
	double radius = sqrt(-2 * log1p(-g_rand_double(simulation->random)));

	return simulation->noise * radius *
		   cos(2 * M_PI * g_rand_double(simulation->random));
}

static int
number_of(const char *id)
{
	return (int) strtol(id, NULL, 10);
}

static bool
is_broken(const Simulation *simulation, const char *id)
{
	return number_of(id) >= simulation->broken_from &&
		   number_of(id) < simulation->broken_to;
}

static Answer
measure(BisectOps *ops, const char *a, const char *b, const char *purpose,
		PairedRound *round)
{
	Simulation *simulation = (Simulation *) ops;

	if (streq(purpose, "confirm") && simulation->rounds_to_candidate == 0)
	{
		simulation->rounds_to_candidate = simulation->rounds;
		simulation->builds_to_candidate =
			(int) g_hash_table_size(simulation->built);
	}
	if (simulation->budget > 0 && simulation->rounds >= simulation->budget)
		return ANSWER_STOP;
	g_hash_table_add(simulation->built, g_strdup(a));
	g_hash_table_add(simulation->built, g_strdup(b));
	if (is_broken(simulation, a) || is_broken(simulation, b))
		return is_broken(simulation, a) ? ANSWER_A_FAILS : ANSWER_B_FAILS;
	simulation->rounds++;
	*round = (PairedRound){.change = speed_of(simulation, number_of(b)) -
									 speed_of(simulation, number_of(a)) +
									 noise_of(simulation)};
	return ANSWER_MEASURED;
}

static json_t *
simulate(Simulation *simulation, int count, guint32 seed,
		 json_t *(*strategy)(BisectOps *, const GPtrArray *,
							 const PairedRule *) )
{
	g_autoptr(GPtrArray) commits = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	g_autoptr(GHashTable) built =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(json_t) definition = json_object();
	PairedRule rule;

	for (int i = 0; i <= count; i++)
		g_ptr_array_add(commits, g_strdup_printf("%d", i));
	simulation->ops = (BisectOps){.measure = measure, .build_cost = 20};
	simulation->random = random;
	simulation->built = built;
	paired_put_in_definition(definition, 100 * MARGIN);
	rule = paired_rule_of_definition(definition, 1);
	return strategy(&simulation->ops, commits, &rule);
}

/* As in "found: step 4-5, step 8-9" */
static char *
summary_of(const json_t *outcome)
{
	g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *list = NULL;
	json_t *change;
	size_t i;

	json_array_foreach(json_object_get(outcome, "changes"), i, change)
		g_ptr_array_add(items, g_strdup_printf("%s %s-%s",
											   json_text_at(change, "kind"),
											   json_text_at(change, "before"),
											   json_text_at(change, "first")));
	g_ptr_array_add(items, NULL);
	list = g_strjoinv(", ", (char **) items->pdata);
	return g_strdup_printf("%s: %s", json_text_at(outcome, "verdict"), list);
}

/* Of 20 tries, at least "least" must end as expected. */
static void
expect(Simulation model, int commits,
	   json_t *(*strategy)(BisectOps *, const GPtrArray *, const PairedRule *),
	   const char *expected, int least)
{
	int right = 0;

	for (guint32 seed = 0; seed < 20; seed++)
	{
		Simulation simulation = model;
		g_autoptr(json_t) outcome =
			simulate(&simulation, commits, seed, strategy);
		g_autofree char *summary = summary_of(outcome);

		right += streq(summary, expected);
		if (!streq(summary, expected))
			g_test_message("\"%s\", not \"%s\"", summary, expected);
	}
	g_assert_cmpint(right, >=, least);
}

static void
test_histories(void)
{
	expect((Simulation){.noise = 0.013, .places = {37}, .sizes = {0.05}}, 100,
		   bisect_between_ends, "found: step 36-37", 20);
	expect((Simulation){.noise = 0.013,
						.places = {1, 100},
						.sizes = {-0.1, -0.04}},
		   100, bisect_between_ends, "found: step 0-1, step 99-100", 19);
	expect((Simulation){.noise = 0.013,
						.places = {20, 70},
						.sizes = {-0.05, -0.05}},
		   100, bisect_between_ends, "found: step 19-20, step 69-70", 19);
	expect((Simulation){.noise = 0.013,
						.places = {50},
						.sizes = {-0.05},
						.broken_from = 49,
						.broken_to = 50},
		   100, bisect_between_ends, "found: range 48-50", 20);
	expect((Simulation){.noise = 0.013,
						.places = {80},
						.sizes = {-0.05},
						.broken_from = 30,
						.broken_to = 70},
		   100, bisect_between_ends, "found: step 79-80", 20);
	expect((Simulation){.noise = 0.013, .slope = -0.002}, 100,
		   bisect_between_ends, "found: slide 0-100", 18);
	expect((Simulation){.noise = 0.013}, 100, bisect_between_ends,
		   "same: ", 20);
	expect(
		(Simulation){
			.noise = 0.013, .places = {37}, .sizes = {-0.05}, .budget = 15},
		100, bisect_between_ends, "inconclusive: ", 20);
	expect((Simulation){.noise = 0.013, .broken_from = 100, .broken_to = 101},
		   100, bisect_between_ends, "failed: ", 20);
}

static void
test_lists(void)
{
	expect((Simulation){.noise = 0.005, .broken_from = 4, .broken_to = 5}, 4,
		   bisect_every_step, "failed: ", 20);
	expect((Simulation){.noise = 0.013, .places = {1, 3}, .sizes = {-4, 4}}, 4,
		   bisect_every_step, "found: step 0-1, step 2-3", 20);
	expect((Simulation){.noise = 0.013,
						.places = {2},
						.sizes = {-1},
						.broken_from = 2,
						.broken_to = 3},
		   4, bisect_every_step, "found: range 1-3", 20);
	expect(
		(Simulation){
			.noise = 0.013, .places = {3}, .sizes = {-1}, .broken_to = 1},
		4, bisect_every_step, "found: step 2-3", 20);
	expect((Simulation){.noise = 0.005, .slope = -0.01}, 8, bisect_every_step,
		   "found: slide 0-8", 20);
	expect((Simulation){.noise = 0.013}, 4, bisect_every_step, "same: ", 19);
}

static void
test_long_broken_run(void)
{
	Simulation simulation = {.noise = 0.01,
							 .places = {500},
							 .sizes = {-0.1},
							 .broken_from = 400,
							 .broken_to = 600};
	g_autoptr(json_t) outcome =
		simulate(&simulation, 1000, 0, bisect_between_ends);
	const json_t *change =
		json_array_get(json_object_get(outcome, "changes"), 0);

	g_assert_cmpstr(json_text_at(change, "kind"), ==, "range");
	g_assert_cmpint(number_of(json_text_at(change, "before")), <, 400);
	g_assert_cmpint(number_of(json_text_at(change, "first")), >=, 600);
	g_assert_cmpint(simulation.builds_to_candidate, <, 50);
}

static void
test_cut_short(void)
{
	Simulation simulation = {.places = {37}, .sizes = {-0.1}, .budget = 15};
	g_autoptr(json_t) outcome =
		simulate(&simulation, 100, 0, bisect_between_ends);
	const json_t *suspect = json_object_get(outcome, "suspect");

	g_assert_cmpstr(json_text_at(outcome, "verdict"), ==, "inconclusive");
	g_assert_cmpstr(json_text_at(suspect, "before"), ==, "36");
	g_assert_cmpstr(json_text_at(suspect, "first"), ==, "37");
	g_assert_cmpfloat(json_number_at(suspect, "candidates"), ==, 1);
}

static void
test_exact_metric(void)
{
	Simulation simulation = {.places = {700}, .sizes = {-0.1}};
	g_autoptr(json_t) outcome =
		simulate(&simulation, 1000, 0, bisect_between_ends);
	g_autofree char *summary = summary_of(outcome);

	g_assert_cmpstr(summary, ==, "found: step 699-700");
	g_assert_cmpint(simulation.rounds_to_candidate, <=, 8 + 12);
}

/* It is told the size, and shares the rounds out evenly among its steps. */
static bool
plain_bisection_is_right(Simulation *simulation, int commits, int rounds,
						 guint32 seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(~seed);
	double each = rounds / ceil(log2(commits));
	int good = 0;
	int bad = commits;

	simulation->random = random;
	while (bad - good > 1)
	{
		int middle = (good + bad) / 2;
		double mean =
			speed_of(simulation, middle) + noise_of(simulation) / sqrt(each);

		*(mean / simulation->sizes[0] > 0.5 ? &bad : &good) = middle;
	}
	return bad == simulation->places[0];
}

static void
test_noise_as_large_as_the_step(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int tries = g_test_thorough() ? 1000 : 100;
	int right = 0;
	int plain = 0;
	double rounds = 0;
	double builds = 0;

	for (int try = 0; try < tries; try++)
	{
		double size = g_rand_double_range(random, 0.04, 0.2);
		Simulation simulation = {.noise = size,
								 .places = {g_rand_int_range(random, 1, 8001)},
								 .sizes = {try % 2 ? size : -size}};
		g_autoptr(json_t) outcome =
			simulate(&simulation, 8000, try, bisect_between_ends);
		g_autofree char *summary = summary_of(outcome);
		g_autofree char *expected =
			g_strdup_printf("found: step %d-%d", simulation.places[0] - 1,
							simulation.places[0]);

		right += streq(summary, expected);
		rounds += simulation.rounds_to_candidate;
		builds += simulation.builds_to_candidate;
		plain += plain_bisection_is_right(&simulation, 8000,
										  simulation.rounds_to_candidate, try);
	}
	g_test_message(
		"%d of %d right, in %.0f rounds and %.1f builds; plain bisection %d",
		right, tries, rounds / tries, builds / tries, plain);
	g_assert_cmpint(right, >=, tries * 99 / 100 - (tries < 1000));
	g_assert_cmpfloat(rounds / tries, <=, 300);
	g_assert_cmpfloat(builds / tries, <=, 16);
}

/* The confirmation and the two parts each stop at their first interval. */
static void
test_explained_change_ends_soon(void)
{
	Simulation simulation = {.noise = 0.002, .places = {50}, .sizes = {-0.1}};
	g_autoptr(json_t) outcome =
		simulate(&simulation, 120, 1, bisect_between_ends);
	g_autofree char *summary = summary_of(outcome);

	g_assert_cmpstr(summary, ==, "found: step 49-50");
	g_assert_cmpint(simulation.rounds - simulation.rounds_to_candidate, ==,
					3 * 5);
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/bisect/histories", test_histories);
	g_test_add_func("/bisect/lists", test_lists);
	g_test_add_func("/bisect/broken", test_long_broken_run);
	g_test_add_func("/bisect/cut-short", test_cut_short);
	g_test_add_func("/bisect/exact", test_exact_metric);
	g_test_add_func("/bisect/noisy", test_noise_as_large_as_the_step);
	g_test_add_func("/bisect/explained", test_explained_change_ends_soon);
	return g_test_run();
}
