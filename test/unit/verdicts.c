/*
 * verdicts.c
 *	  Simulations of the verdict, looked at after every round.
 *
 * Run with --verbose to see the rates.
 */
#include "stats/paired_rule.h"

#include <math.h>

#include "workload/experiment.h"

#define TRIALS 2000
#define MOST_ROUNDS 100

typedef struct Machine
{
	GRand *random;
	double level; /* ln(speed), where it drifts */
} Machine;

/* What the machine adds to ln(speed of B / speed of A) in one round */
typedef double (*Noise)(Machine *machine, double sd);

typedef struct Scenario
{
	Noise noise;
	double sd;
	double change;
	double margin;
	int rounds;
	Verdict (*compare)(const struct Scenario *scenario, Machine *machine);
} Scenario;

typedef struct Rates
{
	double of[VERDICT_FAILED];
} Rates;

static double
normal(Machine *machine, double sd)
{
	double radius = sqrt(-2 * log(1 - g_rand_double(machine->random)));

	return sd * radius * cos(2 * G_PI * g_rand_double(machine->random));
}

/* Student's t with three degrees of freedom */
static double
heavy_tailed(Machine *machine, double sd)
{
	double squares = 0;

	for (int i = 0; i < 3; i++)
		squares += pow(normal(machine, 1), 2);
	return normal(machine, sd) / sqrt(squares);
}

/*
 * The machine slows and wanders under both sides.  That favours the side that
 * goes first, so only the coin keeps it from looking like a change.
 */
static double
drifting(Machine *machine, double sd)
{
	double first = machine->level + normal(machine, sd / 2);
	double second;

	machine->level += normal(machine, sd / 2) - sd / 2;
	second = machine->level + normal(machine, sd / 2);
	return g_rand_boolean(machine->random) ? second - first : first - second;
}

/* A boot adds three times the noise that there is within one. */
static double
boot_effect(Machine *machine, double sd)
{
	return normal(machine, 3 * sd);
}

/* As pgdyno does it: each side of each round has a boot of its own. */
static double
rebooting(Machine *machine, double sd)
{
	double a = boot_effect(machine, sd) + normal(machine, sd);
	double b = boot_effect(machine, sd) + normal(machine, sd);

	return b - a;
}

/* As it is done by hand: each side is booted once, and measured many times. */
static double
booted_once(Machine *machine, double sd)
{
	if (machine->level == 0)
		machine->level = boot_effect(machine, sd * G_SQRT2);
	return machine->level + normal(machine, sd * G_SQRT2);
}

/* B loses a fifth of its speed in one round of five. */
static double
stalling(Machine *machine, double sd)
{
	return normal(machine, sd) +
		   (g_rand_double(machine->random) < 0.2 ? log(0.8) : 0);
}

static double
draw_change(const Scenario *scenario, Machine *machine)
{
	return log1p(scenario->change) + scenario->noise(machine, scenario->sd);
}

static Verdict
compare_under(const json_t *experiment, const Scenario *scenario,
			  Machine *machine)
{
	PairedRule rule = paired_rule_of_definition(experiment, 1);
	PairedRound rounds[MOST_ROUNDS];
	PairedTest test = {0};

	for (int count = 1; count <= scenario->rounds && !test.is_settled; count++)
	{
		rounds[count - 1] =
			(PairedRound){.change = draw_change(scenario, machine),
						  .transactions = {10000, 10000}};
		test = paired_test(&rule, rounds, count);
	}
	return test.verdict;
}

static Verdict
compare(const Scenario *scenario, Machine *machine)
{
	g_autoptr(json_t) experiment = json_object();

	paired_put_in_definition(experiment, 100 * scenario->margin);
	return compare_under(experiment, scenario, machine);
}

/*
 * As the loop chooses the lengths.  Stalls of one size come at random times, as
 * often as in stalling(), and so meet fewer of the short rounds.
 */
static Verdict
compare_in_short_rounds(const Scenario *scenario, Machine *machine)
{
	g_autoptr(json_t) experiment = json_pack("{s:i}", "budget", 60);
	PairedRound rounds[MOST_ROUNDS];
	PairedTest test = {0};
	PairedRule rule;

	paired_put_in_definition(experiment, 100 * scenario->margin);
	rule = paired_rule_of_definition(experiment, 1);
	for (int count = 1; count <= scenario->rounds && !test.is_settled; count++)
	{
		double length = test.wants_long_rounds ? LONG_ROUND : SHORT_ROUND;
		bool stalls = g_rand_double(machine->random) > pow(0.8, length);

		rounds[count - 1] =
			(PairedRound){.change = draw_change(scenario, machine) +
									(stalls ? log1p(-0.2 / length) : 0),
						  .transactions = {10000, 10000},
						  .shortfall = 1 - length};
		test = paired_test(&rule, rounds, count);
	}
	return test.verdict;
}

static Verdict
compare_by_first_rule(const Scenario *scenario, Machine *machine)
{
	g_autoptr(json_t) experiment =
		json_pack("{s:f}", "margin", 100 * scenario->margin);

	return compare_under(experiment, scenario, machine);
}

static Verdict
compare_by_fixed_interval(const Scenario *scenario, Machine *machine)
{
	double changes[MOST_ROUNDS];
	Verdict verdict = VERDICT_INCONCLUSIVE;

	for (int count = 1;
		 count <= scenario->rounds && verdict == VERDICT_INCONCLUSIVE; count++)
	{
		changes[count - 1] = draw_change(scenario, machine);
		verdict = margin_verdict(stats_fixed_interval(changes, count, ALPHA),
								 scenario->margin);
	}
	return verdict;
}

static Rates
simulate(Scenario scenario)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	Rates rates = {0};

	if (!scenario.compare)
		scenario.compare = compare;
	for (int trial = 0; trial < TRIALS; trial++)
		rates.of[scenario.compare(&scenario, &(Machine){random, 0})] +=
			1.0 / TRIALS;
	g_test_message("change %g, sd %g, margin %g, %d rounds: "
				   "faster %.4f, slower %.4f, same %.4f",
				   scenario.change, scenario.sd, scenario.margin,
				   scenario.rounds, rates.of[VERDICT_FASTER],
				   rates.of[VERDICT_SLOWER], rates.of[VERDICT_SAME]);
	return rates;
}

static double
alarms(Rates rates)
{
	return rates.of[VERDICT_FASTER] + rates.of[VERDICT_SLOWER];
}

static void
check_noise(Noise noise)
{
	Rates rates = simulate((Scenario){noise, 0.015, 0, 0, MOST_ROUNDS, NULL});

	g_assert_cmpfloat(alarms(rates), <=, ALPHA);

	rates = simulate((Scenario){noise, 0.015, 0, 0.02, MOST_ROUNDS, NULL});
	g_assert_cmpfloat(alarms(rates), <=, ALPHA);
	g_assert_cmpfloat(rates.of[VERDICT_SAME], >, 0.95);

	/* Noise that dwarfs the margin takes away the margin's protection. */
	rates = simulate((Scenario){noise, 0.2, 0, 0.02, MOST_ROUNDS, NULL});
	g_assert_cmpfloat(alarms(rates), <=, ALPHA);

	rates = simulate((Scenario){noise, 0.015, -0.02, 0.01, 20, NULL});
	g_assert_cmpfloat(rates.of[VERDICT_SLOWER], >, 0.9);
	rates = simulate((Scenario){noise, 0.015, 0.05, 0.02, 20, NULL});
	g_assert_cmpfloat(rates.of[VERDICT_FASTER], >, 0.95);

	/* A change as large as the margin may seldom pass for none. */
	rates = simulate((Scenario){noise, 0.015, -0.02, 0.02, MOST_ROUNDS, NULL});
	g_assert_cmpfloat(rates.of[VERDICT_SAME], <=, ALPHA);
}

static void
test_normal(void)
{
	check_noise(normal);
}

static void
test_heavy_tailed(void)
{
	check_noise(heavy_tailed);
}

static void
test_drifting(void)
{
	check_noise(drifting);
}

static void
test_boots(void)
{
	for (int percent = 0; percent <= 2; percent += 2)
	{
		Scenario scenario = {rebooting,		  0.01,		   0,
							 percent / 100.0, MOST_ROUNDS, NULL};

		g_assert_cmpfloat(alarms(simulate(scenario)), <=, ALPHA);
		scenario.noise = booted_once;
		g_assert_cmpfloat(alarms(simulate(scenario)), >, 10 * ALPHA);
	}
	g_assert_cmpfloat(
		simulate((Scenario){rebooting, 0.01, -0.1, 0.02, 20, NULL})
			.of[VERDICT_SLOWER],
		>, 0.95);
}

/* The simulation does catch an interval that cannot bear repeated looks. */
static void
test_fixed_interval_fails(void)
{
	Rates rates = simulate(
		(Scenario){normal, 0.015, 0, 0, 20, compare_by_fixed_interval});

	g_assert_cmpfloat(alarms(rates), >, 3 * ALPHA);
}

/* Results of the first rule keep its verdicts, and so show what it missed. */
static void
test_stalls(void)
{
	for (int thousandths = 1; thousandths <= 16; thousandths *= 2)
		g_assert_cmpfloat(simulate((Scenario){stalling, thousandths / 1000.0, 0,
											  0.02, MOST_ROUNDS, NULL})
							  .of[VERDICT_SAME],
						  <, ALPHA);
	g_assert_cmpfloat(simulate((Scenario){stalling, 0.01, 0, 0.02, MOST_ROUNDS,
										  compare_by_first_rule})
						  .of[VERDICT_SAME],
					  >, 3 * ALPHA);
}

static void
test_stalls_in_short_rounds(void)
{
	for (int thousandths = 1; thousandths <= 16; thousandths *= 2)
		g_assert_cmpfloat(
			simulate((Scenario){normal, thousandths / 1000.0, 0, 0.02,
								MOST_ROUNDS, compare_in_short_rounds})
				.of[VERDICT_SAME],
			<, ALPHA);
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/rule/normal", test_normal);
	g_test_add_func("/rule/heavy-tailed", test_heavy_tailed);
	g_test_add_func("/rule/drifting", test_drifting);
	g_test_add_func("/rule/boots", test_boots);
	g_test_add_func("/rule/fixed-interval-fails", test_fixed_interval_fails);
	g_test_add_func("/rule/stalls", test_stalls);
	g_test_add_func("/rule/stalls-in-short-rounds",
					test_stalls_in_short_rounds);
	return g_test_run();
}
