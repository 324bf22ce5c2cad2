/*
 * rule.c
 *	  Simulations of the verdict, looked at after every round.
 *
 * Run with --verbose to see the rates.
 */
#include "verdict/rule.h"

#include <glib.h>
#include <math.h>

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
	Estimate (*interval)(const double *values, size_t count, double alpha);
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

static Verdict
compare(const Scenario *scenario, Machine *machine)
{
	double changes[MOST_ROUNDS];
	Estimate estimate = {0};

	for (int count = 1; count <= scenario->rounds; count++)
	{
		changes[count - 1] =
			log1p(scenario->change) + scenario->noise(machine, scenario->sd);
		estimate = scenario->interval(changes, count, ALPHA);
		if (rule_settled(estimate, scenario->margin) != VERDICT_INCONCLUSIVE)
			break;
	}
	return rule_final(estimate, scenario->margin);
}

static Rates
simulate(Scenario scenario)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	Rates rates = {0};

	if (!scenario.interval)
		scenario.interval = stats_anytime_interval;
	for (int trial = 0; trial < TRIALS; trial++)
		rates.of[compare(&scenario, &(Machine){random, 0})] += 1.0 / TRIALS;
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
	Rates rates =
		simulate((Scenario){normal, 0.015, 0, 0, 20, stats_fixed_interval});

	g_assert_cmpfloat(alarms(rates), >, 3 * ALPHA);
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
	return g_test_run();
}
