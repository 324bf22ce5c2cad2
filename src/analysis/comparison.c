/*
 * comparison.c
 *	  The verdict on a stored cell that has two sides, and when to stop.
 *
 * The cells of a result share its rate of false alarms.
 */
#include "analysis/comparison.h"

#include <math.h>

#include "analysis/cell_summary.h"
#include "analysis/rounds.h"
#include "common/json.h"
#include "stats/paired_rule.h"
#include "store/elapsed.h"
#include "workload/metric_table.h"

#define NOTABLE_BACKGROUND 0.005

/* For each cell, when no budget is given */
#define DEFAULT_BUDGET 60.0
#define WHOLE_RUNS_BUDGET 100.0
#define STEADY_BUDGET 300.0
#define BOOTING_BUDGET 3600.0

/* The first intervals are too wide to decide much. */
#define ROUNDS_TO_NARROW 3

/* For the suite's workloads, whose transactions are short */
#define BRIEF_ROUND_SECONDS 0.2
#define BRIEF_WARM_UP_SECONDS 0.05

/* A Slurm job has only one of the cells that share the risk. */
static PairedRule
rule_of(const json_t *result)
{
	const json_t *definition = result_get(result, plan);

	return paired_rule_of_definition(
		definition, fmax((double) json_array_size(result_get(result, cells)),
						 json_number_at(definition, "family")));
}

static PairedTest
test_metric(const json_t *result, const json_t *cell, Metric metric)
{
	PairedRule rule = rule_of(result);
	g_autoptr(GArray) rounds = paired_rounds_of(cell, &metric);

	return paired_test(&rule, paired_rounds(rounds), rounds->len);
}

static PairedTest
test_cell(const json_t *result, const json_t *cell)
{
	return test_metric(result, cell,
					   metric_of_definition(result_get(result, plan)));
}

Estimate
comparison_by(const json_t *result, const json_t *cell, const char *name)
{
	return estimate_exp(test_metric(result, cell, metric_named(name)).change);
}

double
comparison_background(const json_t *result, const json_t *cell)
{
	double hidden = test_cell(result, cell).hidden_cost;
	double notable = fmax(rule_of(result).margin, NOTABLE_BACKGROUND);

	return !cell_get(cell, failure) && fabs(hidden) > notable ? hidden : 0;
}

char *
comparison_describe_background(double share, bool steady, const char *more,
							   const char *less)
{
	if (steady)
		return g_strdup_printf("%s did more of its background work than %s did "
							   "during the other's slices, which "
							   "may hide a cost of up to %.1f%%. To measure "
							   "that, use --method whole.",
							   more, less, 100 * fabs(share));
	return g_strdup_printf("%s spends %.1f%% more of its CPU time in "
						   "background processes than %s. "
						   "Interleaving spreads that cost over both; to "
						   "measure it, use --steady for checkpoints "
						   "and vacuums, or --method whole.",
						   more, 100 * fabs(share), less);
}

/* "-2.1%", for a ratio of 0.979 */
static char *
comparison_percent(double ratio)
{
	return g_strdup_printf("%+.*f%%", fabs(ratio - 1) < 1, 100 * (ratio - 1));
}

static bool
is_settled(const json_t *result, size_t cell, GString *status)
{
	PairedTest test =
		test_cell(result, json_array_get(result_get(result, cells), cell));
	Estimate ratio = estimate_exp(test.change);
	g_autofree char *value = comparison_percent(ratio.value);
	g_autofree char *low = comparison_percent(ratio.low);
	g_autofree char *high = comparison_percent(ratio.high);

	/* The sign is that of a speed, and would mislead for another metric. */
	if (!streq(metric_of_definition(result_get(result, plan)).name,
			   METRIC(tps)))
		return test.is_settled;
	g_string_assign(status, value);
	if (isfinite(ratio.high))
		g_string_append_printf(status, " (%s to %s)", low, high);
	return test.is_settled;
}

/* It only chooses a round's length, so the risk need not be shared. */
static bool
wants_long_rounds(const json_t *result, size_t cell)
{
	const json_t *definition = result_get(result, plan);
	PairedRule rule = paired_rule_of_definition(definition, 1);
	Metric metric = metric_of_definition(definition);
	g_autoptr(GArray) rounds = paired_rounds_of(
		json_array_get(result_get(result, cells), cell), &metric);

	return paired_test(&rule, paired_rounds(rounds), rounds->len)
		.wants_long_rounds;
}

/* Other metrics, such as memory, may need a round's time to show a change. */
void
comparison_vary_rounds(Experiment *experiment)
{
	if (metric_of_definition(experiment->definition).flags & METRIC_TIMED)
		experiment->wants_long_rounds = wants_long_rounds;
}

static double
default_budget(const Experiment *experiment, const Cell *cell)
{
	if (cell->sides[0].kernel)
		return BOOTING_BUDGET;
	if (experiment->method.steady || cell_must_alternate(cell))
		return STEADY_BUDGET;
	return workload_runs_once(cell->workload) ||
				   workload_would_run_on(cell->workload)
			   ? WHOLE_RUNS_BUDGET
			   : DEFAULT_BUDGET;
}

void
comparison_configure(Experiment *experiment, double margin, double budget)
{
	PairedRule rule;

	paired_put_in_definition(experiment->definition, margin);
	rule = paired_rule_of_definition(experiment->definition,
									 experiment->cells->len);
	experiment->stop_check = is_settled;
	comparison_vary_rounds(experiment);
	experiment->interval_rounds = (int) paired_first_interval(&rule);
	experiment->budget = budget;
	if (budget > 0)
		json_put_number(experiment->definition, "budget", budget);
	for (guint i = 0; budget == 0 && i < experiment->cells->len; i++)
		experiment->budget +=
			default_budget(experiment, experiment->cells->pdata[i]);

	/* --explain must not spend its rounds on a cell that has no verdict yet. */
	if (budget == 0 || experiment->explains)
		experiment->min_rounds = experiment->interval_rounds + ROUNDS_TO_NARROW;
	if (budget == 0)
		experiment->min_rounds =
			MAX(experiment->min_rounds, (int) rule.rounds_for_same);
	if (rule.is_counted)
	{
		experiment->min_rounds =
			budget == 0 ? FEWEST_COUNTS + 1 : FEWEST_COUNTS;
		experiment->max_rounds = MOST_COUNTS;
	}
}

void
comparison_configure_brief(Experiment *experiment, double margin, double budget,
						   double default_limit)
{
	Method *method = &experiment->method;

	comparison_configure(experiment, margin, budget);
	if (method->kind == METHOD_COUNTS)
		return;
	if (method->seconds == 0)
	{
		method->seconds = BRIEF_ROUND_SECONDS;
		method->warm_up = BRIEF_WARM_UP_SECONDS;
	}
	if (budget == 0)
	{
		experiment->budget = fmin(experiment->budget, default_limit);
		experiment->min_rounds = experiment->interval_rounds + 1;
	}
}

static double
seconds_per_round(const json_t *cell)
{
	Elapsed elapsed = elapsed_of(cell);

	return elapsed.seconds / elapsed.rounds;
}

/* Short rounds will be followed by long ones. */
static double
seconds_per_coming_round(const json_t *cell)
{
	double longer = LONG_ROUND * cell_get(cell, ordinary_seconds) -
					rounds_mean(cell, 0, METRIC(seconds));

	return seconds_per_round(cell) + 2 * fmax(longer, 0);
}

/* A budget is shared, and a round runs every cell. */
static double
seconds_until(const json_t *result, double so_far, double rounds)
{
	double seconds = 0;
	json_t *cell;
	size_t i;

	json_array_foreach(result_get(result, cells), i, cell)
		seconds += fmax(seconds_per_round(cell) * so_far +
							seconds_per_coming_round(cell) * (rounds - so_far),
						0);
	return isnan(rounds) ? NAN : seconds;
}

/* Says what an inconclusive cell lacks. */
static void
add_estimate(json_t *fields, const json_t *result, const PairedTest *test)
{
	PairedRule rule = rule_of(result);
	size_t for_interval = paired_first_interval(&rule);

	if (test->rounds < for_interval)
		verdict_put(fields, rounds_for_interval, (double) for_interval);
	if (test->rounds < test->rounds_for_same)
		verdict_put(fields, rounds_for_same, (double) test->rounds_for_same);
	if (!verdict_has(fields, background_difference))
		verdict_put(fields, seconds_to_settle,
					seconds_until(result, (double) test->rounds,
								  paired_rounds_needed(&rule, test)));
}

json_t *
comparison_of(const json_t *result, size_t number)
{
	const json_t *cell = json_array_get(result_get(result, cells), number);
	const json_t *failure = cell_get(cell, failure);
	PairedTest test = test_cell(result, cell);
	Verdict verdict = failure ? VERDICT_FAILED : test.verdict;
	Metric metric = metric_of_definition(result_get(result, plan));
	json_t *fields = json_object();

	if (comparison_background(result, cell) != 0)
		verdict_put(fields, background_difference, test.hidden_cost);
	if (verdict == VERDICT_INCONCLUSIVE)
		add_estimate(fields, result, &test);

	verdict_put(fields, verdict, verdict_names[verdict]);
	rounds_put_ratio(fields, failure ? (Estimate){NAN, NAN, NAN}
									 : estimate_exp(test.change));
	rounds_put_values(fields, cell, &metric);
	rounds_drop_ratio_of_zero(fields);
	verdict_put(fields, rounds, (double) test.rounds);
	verdict_put(fields, round_sd, test.sd);
	verdict_put(fields, seconds,
				seconds_per_round(cell) * (double) test.rounds);
	verdict_put(fields, observed_transactions, test.transactions);
	verdict_put(fields, observed_seconds,
				fmin(rounds_total(cell, 0, METRIC(seconds)),
					 rounds_total(cell, 1, METRIC(seconds))));
	if (failure)
	{
		verdict_put(fields, failed_side,
					json_number_at(failure, "side") == 0 ? "A" : "B");
		verdict_put(fields, error, json_text_at(failure, "error"));
	}
	return fields;
}
