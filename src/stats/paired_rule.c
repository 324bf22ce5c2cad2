/*
 * paired_rule.c
 *	  The paired test of B against A: its verdict, and when it stops measuring.
 *
 * The unit is the round, since the slices of one server's life are not
 * independent.  The interval assumes Gaussian noise.  A side that stalls now
 * and then is far from that: until its first stall it looks just like the
 * other side.  So "same" also needs enough rounds to have met a stall, and as
 * much time as those would take at their ordinary length.
 *
 * A stored result is analysed anew for every report, and must keep its verdict.
 * So its definition has the version of the rule, and a change to the rule needs
 * a new version here.  Results of version 1 name no version, and did not wait
 * for stalls.
 */
#include "stats/paired_rule.h"

#include <math.h>

#include "common/json.h"
#include "store/records.h"
#include "workload/experiment.h"
#include "workload/metric_table.h"

#define RULE_VERSION 2

/* Stalls in this share of the rounds are missed with at most this risk. */
#define STALLED_SHARE 0.2
#define MISSED_STALL_RISK 0.04

/* Few long transactions can hide a stall in one of hundreds. */
#define TRANSACTIONS_TO_STOP_AT_SAME 1000

/* Tied values give a false deviation of 0. */
#define TIED_ROUNDS 8
#define TIED_SD 1e-12

/*
 * By then, more rounds hardly lower the interval's critical value.  Without a
 * budget, the minimum number of rounds must also be enough for "same".
 */
#define MOST_SHORT_ROUNDS 16
#define MOST_SHORT_ROUNDS_BY_DEFAULT 6

#define MOST_ROUNDS 1000000

/*
 * Two builds of one source differ by up to this share of their instructions,
 * because libc's string functions depend on the alignment of their arguments.
 * Repeats of one build cannot show that.
 */
#define COUNT_FLOOR 0.0005

void
paired_put_in_definition(json_t *definition, double margin)
{
	json_put_number(definition, "margin", margin);
	json_put_number(definition, "rule", RULE_VERSION);
}

PairedRule
paired_rule_of_definition(const json_t *definition, double tests)
{
	PairedRule rule = {.alpha = ALPHA / tests,
					   .margin = json_number_at(definition, "margin") / 100,
					   .short_rounds = json_object_get(definition, "budget")
										   ? MOST_SHORT_ROUNDS
										   : MOST_SHORT_ROUNDS_BY_DEFAULT,
					   .is_counted = metric_of_definition(definition).flags &
									 METRIC_COUNTED};

	if (!json_object_get(definition, "rule") ||
		!(metric_of_definition(definition).flags & METRIC_TIMED))
		return rule;

	/* Stalls in a smaller share of rounds than the margin stay within it. */
	rule.rounds_for_same = (size_t) ceil(
		log(MISSED_STALL_RISK) / log1p(-fmax(STALLED_SHARE, rule.margin)));
	if (rule.margin < STALLED_SHARE)
		rule.transactions_to_stop_at_same = TRANSACTIONS_TO_STOP_AT_SAME;
	return rule;
}

/* With a value of zero, it is a bounded relative difference. */
static double
change_of(const Metric *metric, double a, double b)
{
	double rise = a > 0 && b > 0 ? log(b / a)
				  : a == b		 ? 0
								 : 2 * (b - a) / (fabs(a) + fabs(b));

	return metric->flags & METRIC_HIGHER_IS_BETTER ? rise : -rise;
}

/*
 * Time that a server used in the other's slices is wrong twice, since it also
 * slowed the other.  Unless it was measured, it is half of the background's.
 */
static double
hidden_seconds(const json_t *cell, const json_t *metrics)
{
	double stray = metrics_get(metrics, stray_seconds);

	return cell_get(cell, steady) && !isnan(stray)
			   ? 2 * stray
			   : metrics_get(metrics, background_seconds);
}

GArray *
paired_rounds_of(const json_t *cell, const Metric *metric)
{
	const json_t *samples = cell_get(cell, samples);
	GArray *rounds = g_array_new(FALSE, FALSE, sizeof(PairedRound));
	bool hides_background = metric->flags & METRIC_ELAPSED &&
							streq(cell_get(cell, method), "slices");

	for (size_t i = 0; i + 1 < json_array_size(samples); i += 2)
	{
		PairedRound round = {0};
		double values[2];

		for (int side = 0; side < 2; side++)
		{
			const json_t *metrics =
				sample_get(json_array_get(samples, i + side), metrics);

			values[side] = metric_value(metric, metrics);
			round.transactions[side] = metrics_get(metrics, transactions);
			round.cpu_seconds[side] = metrics_get(metrics, cpu_seconds);
			if (hides_background)
				round.background_seconds[side] = hidden_seconds(cell, metrics);
			if (cell_has(cell, ordinary_seconds))
				round.shortfall = 1 - metrics_get(metrics, seconds) /
										  cell_get(cell, ordinary_seconds);
		}
		if (isnan(round.change = change_of(metric, values[0], values[1])))
			break;
		g_array_append_val(rounds, round);
	}
	return rounds;
}

/*
 * In slices, a side's background processes slow both sides alike, so their
 * cost does not show in the ratio.  This is how much more of it B has, as a
 * share of the CPU time per transaction.
 */
static double
hidden_cost(const PairedRound *total)
{
	double background[2];
	double all = 0;

	for (int side = 0; side < 2; side++)
	{
		background[side] =
			total->background_seconds[side] / total->transactions[side];
		all += total->cpu_seconds[side] / total->transactions[side] / 2;
	}
	return all > 0 ? (background[1] - background[0]) / all : 0;
}

size_t
paired_first_interval(const PairedRule *rule)
{
	return rule->is_counted ? FEWEST_COUNTS
							: stats_anytime_first_count(rule->alpha);
}

/*
 * Counts have too few rounds for a confidence sequence.  They get Student's
 * interval, and each look at it spends half of the risk that is left.
 */
static double
count_scatter(const PairedRule *rule, const PairedTest *test, size_t rounds)
{
	if (rounds < FEWEST_COUNTS)
		return INFINITY;
	return stats_t_critical(ldexp(rule->alpha, 1 - (int) rounds), rounds - 1) *
		   test->sd / sqrt((double) rounds);
}

static PairedTest
conclude_counts(const PairedRule *rule, PairedTest test)
{
	double scatter = count_scatter(rule, &test, test.rounds);

	test.change.low = test.change.value - hypot(scatter, COUNT_FLOOR);
	test.change.high = test.change.value + hypot(scatter, COUNT_FLOOR);
	test.verdict = margin_or_direction(test.change, rule->margin);
	test.is_settled =
		margin_verdict(test.change, rule->margin) != VERDICT_INCONCLUSIVE ||
		scatter < COUNT_FLOOR / 4 || test.rounds >= MOST_COUNTS;
	return test;
}

/* The hidden cost may have used an idle CPU, or cost in full: cover both. */
static Estimate
widen(Estimate interval, double hidden)
{
	interval.low -= fmax(hidden, 0);
	interval.high -= fmin(hidden, 0);
	return interval;
}

static Estimate
interval_after(const PairedRule *rule, const PairedTest *test, size_t rounds)
{
	return widen(stats_anytime_interval(test->change.value, test->sd, rounds,
										rule->alpha),
				 test->hidden_cost);
}

static Verdict
verdict_after(const PairedRule *rule, const PairedTest *test, size_t rounds)
{
	Verdict verdict =
		margin_or_direction(interval_after(rule, test, rounds), rule->margin);

	if ((rounds < TIED_ROUNDS && test->sd < TIED_SD) ||
		(verdict == VERDICT_SAME && rounds < test->rounds_for_same))
		return VERDICT_INCONCLUSIVE;
	return verdict;
}

/* Also fills "changes" with those of the rounds. */
static PairedRound
add_up(const PairedRound *rounds, size_t count, double *changes)
{
	PairedRound total = {0};

	for (size_t i = 0; i < count; i++)
	{
		changes[i] = rounds[i].change;
		total.shortfall += rounds[i].shortfall;
		for (int side = 0; side < 2; side++)
		{
			total.transactions[side] += rounds[i].transactions[side];
			total.cpu_seconds[side] += rounds[i].cpu_seconds[side];
			total.background_seconds[side] +=
				rounds[i].background_seconds[side];
		}
	}
	return total;
}

Estimate
paired_fixed_interval(const PairedRound *rounds, size_t count, double alpha)
{
	g_autofree double *changes = g_new(double, count);
	PairedRound total = add_up(rounds, count, changes);

	return widen(stats_fixed_interval(changes, count, alpha),
				 hidden_cost(&total));
}

/* Long rounds would make up for the time that short ones have left out. */
static size_t
rounds_for_same(const PairedRule *rule, size_t count, double shortfall)
{
	double missing =
		(double) rule->rounds_for_same - ((double) count - shortfall);

	return missing > 0 ? MAX(rule->rounds_for_same,
							 count + (size_t) ceil(missing / LONG_ROUND))
					   : rule->rounds_for_same;
}

PairedTest
paired_test(const PairedRule *rule, const PairedRound *rounds, size_t count)
{
	g_autofree double *changes = g_new(double, count);
	PairedRound total = add_up(rounds, count, changes);
	PairedTest test = {.rounds = count,
					   .rounds_for_same =
						   rounds_for_same(rule, count, total.shortfall)};

	test.transactions = fmin(total.transactions[0], total.transactions[1]);
	test.change.value = stats_mean(changes, count);
	test.sd = stats_sd(changes, count);
	if (rule->is_counted)
		return conclude_counts(rule, test);
	test.hidden_cost = hidden_cost(&total);
	test.change = interval_after(rule, &test, count);
	test.verdict = verdict_after(rule, &test, count);

	/* Short rounds after a stall would outnumber it without ruling out more. */
	test.wants_long_rounds =
		count >= rule->short_rounds ||
		(count > 0 && rounds[count - 1].shortfall < 0) ||
		margin_verdict(test.change, rule->margin) == VERDICT_SAME;
	test.is_settled =
		test.verdict != VERDICT_INCONCLUSIVE &&
		test.verdict == margin_verdict(test.change, rule->margin) &&
		!(test.verdict == VERDICT_SAME &&
		  test.transactions < rule->transactions_to_stop_at_same);
	return test;
}

double
paired_rounds_needed(const PairedRule *rule, const PairedTest *test)
{
	if (rule->is_counted)
		return NAN;
	for (size_t count = 2; count <= MOST_ROUNDS; count += 1 + count / 20)
		if (verdict_after(rule, test, count) != VERDICT_INCONCLUSIVE)
			return (double) count;
	return NAN;
}
