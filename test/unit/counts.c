/*
 * counts.c
 *	  Tests of reading callgrind's dumps, of moved cost, and of the verdict.
 */
#include "collect/callgrind.h"
#include "common/json.h"
#include "measure/count_diff.h"
#include "stats/paired_rule.h"

static json_t *
profile_of(const char *body)
{
	g_autofree char *text = g_strconcat(body, "\ntotals: 0\n", NULL);
	json_t *profile = callgrind_new_profile();

	g_assert_true(callgrind_add_dump(profile, text));
	return profile;
}

static void
test_dump(void)
{
	g_autoptr(json_t) profile = profile_of("fl=/x/a.c\nfn=outer.part.0\n1 7\n"
										   "cfn=inner\ncalls=2 5\n2 40 3\n"
										   "fn=outer\n3 1\n"
										   "fn=inner\n5 40 3\n");
	const json_t *functions = profile_get(profile, functions);

	g_assert_cmpfloat(profile_get(profile, instructions), ==, 48);
	g_assert_cmpfloat(profile_get(profile, system_calls), ==, 3);
	g_assert_cmpfloat(json_number_at(functions, "outer"), ==, 8);
	g_assert_cmpfloat(json_number_at(functions, "inner"), ==, 40);
}

static double
moved_between(const char *dump_a, const char *dump_b)
{
	g_autoptr(json_t) a = profile_of(dump_a);
	g_autoptr(json_t) b = profile_of(dump_b);
	g_autoptr(json_t) diff = count_diff(NULL, a, b);
	double moved = 0;
	json_t *move;
	size_t i;

	json_array_foreach(json_object_get(diff, "moves"), i, move)
		moved += json_number_at(move, "instructions");
	return moved;
}

static void
test_moves(void)
{
	const char *call = "fn=outer\n0 100\ncfn=inner\ncalls=1 0\n0 50\n"
					   "fn=inner\n0 50\n";

	g_assert_cmpfloat(moved_between(call, "fn=outer\n0 145\n"), ==, 45);
	g_assert_cmpfloat(moved_between("fn=outer\n0 145\n", call), ==, 45);
	g_assert_cmpfloat(moved_between(call, "fn=outer\n0 100\ncfn=renamed\n"
										  "calls=1 0\n0 50\n"
										  "fn=renamed\n0 50\n"),
					  ==, 50);

	/* The call has gone, and its caller has gained nothing. */
	g_assert_cmpfloat(moved_between(call, "fn=outer\n0 100\n"), ==, 0);

	/* The call now goes through a hook. */
	g_assert_cmpfloat(
		moved_between(call, "fn=outer\n0 110\ncfn=hook\ncalls=1 0\n0 45\n"
							"fn=hook\n0 5\ncfn=inner\ncalls=1 0\n0 40\n"
							"fn=inner\n0 40\n"),
		==, 0);
}

static PairedTest
judge(double first, double second)
{
	PairedRule rule = {
		.alpha = ALPHA, .margin = COUNT_MARGIN / 100, .is_counted = true};
	PairedRound rounds[] = {{.change = first}, {.change = second}};

	return paired_test(&rule, rounds, G_N_ELEMENTS(rounds));
}

static void
test_verdicts(void)
{
	g_assert_cmpint(judge(-0.002, -0.002).verdict, ==, VERDICT_SLOWER);
	g_assert_true(judge(-0.002, -0.002).is_settled);

	/* Equal repeats do not make a difference in alignment a change. */
	g_assert_cmpint(judge(-0.0004, -0.0004).verdict, ==, VERDICT_SAME);

	/* Repeats that disagree are not averaged into "same". */
	g_assert_cmpint(judge(-0.01, 0.01).verdict, ==, VERDICT_INCONCLUSIVE);
	g_assert_false(judge(-0.01, 0.01).is_settled);
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/counts/dump", test_dump);
	g_test_add_func("/counts/moves", test_moves);
	g_test_add_func("/counts/verdicts", test_verdicts);
	return g_test_run();
}
