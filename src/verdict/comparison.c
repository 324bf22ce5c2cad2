/*
 * comparison.c
 *	  The verdict on a stored cell that has two sides.
 *
 * The unit is the round: slices of one server's life are not independent.  The
 * cells of a result share its rate of false alarms.
 */
#include "verdict/comparison.h"

#include <math.h>

#include "common/json.h"
#include "samples/effort.h"
#include "verdict/rule.h"
#include "verdict/series.h"

#define NOTABLE_BACKGROUND 0.005

/* For each cell, when no budget is given */
#define DEFAULT_BUDGET 60.0
#define STEADY_BUDGET 300.0
#define BOOTING_BUDGET 3600.0

/*
 * Slow work gets enough rounds for an interval, unless the user set a budget.
 */
#define DEFAULT_MIN_ROUNDS 8

typedef struct Comparison
{
	const json_t *cell;
	double alpha;
	double margin;
	size_t rounds;
	double sd;
	Estimate change;
} Comparison;

/*
 * In slices, a side's background processes slow both sides alike, so their
 * cost does not show in the ratio.  This is how much more of it B has, as a
 * share of the CPU time per transaction.
 */
static double
hidden_cost(const json_t *cell)
{
	double background[2];
	double all = 0;

	if (!streq(json_text_at(cell, "method"), "slices"))
		return 0;
	for (int side = 0; side < 2; side++)
	{
		double transactions = series_total(cell, side, "transactions");

		background[side] =
			series_total(cell, side, "background_seconds") / transactions;
		all += series_total(cell, side, "cpu_seconds") / transactions / 2;
	}
	return all > 0 ? (background[1] - background[0]) / all : 0;
}

static double
margin_of(const json_t *result)
{
	return json_number_at(json_object_get(result, "plan"), "margin") / 100;
}

double
comparison_background(const json_t *result, const json_t *cell)
{
	double hidden = hidden_cost(cell);

	if (json_object_get(cell, "failure"))
		return 0;
	return fabs(hidden) > MAX(margin_of(result), NOTABLE_BACKGROUND) ? hidden
																	 : 0;
}

/* It may have used an idle CPU, or cost its full share: cover both. */
static Estimate
widen(Estimate change, double hidden)
{
	return (Estimate){change.value, change.low - MAX(hidden, 0),
					  change.high - MIN(hidden, 0)};
}

static Comparison
compare(const json_t *result, size_t number)
{
	const json_t *cells = json_object_get(result, "cells");
	const json_t *cell = json_array_get(cells, number);
	g_autoptr(GArray) a = series_of(cell, 0, "tps");
	g_autoptr(GArray) b = series_of(cell, 1, "tps");
	g_autoptr(GArray) changes = series_log_ratio(b, a);
	/* A job has only one of its campaign's cells. */
	double alpha =
		ALPHA / fmax((double) json_array_size(cells),
					 json_number_at(json_object_get(result, "plan"), "family"));
	Estimate change =
		stats_anytime_interval(series_values(changes), changes->len, alpha);

	return (Comparison){cell,
						alpha,
						margin_of(result),
						changes->len,
						stats_sd(series_values(changes), changes->len),
						widen(change, hidden_cost(cell))};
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
	Comparison comparison = compare(result, cell);
	Estimate ratio = estimate_exp(comparison.change);
	g_autofree char *value = comparison_percent(ratio.value);
	g_autofree char *low = comparison_percent(ratio.low);
	g_autofree char *high = comparison_percent(ratio.high);

	g_string_assign(status, value);
	if (isfinite(ratio.high))
		g_string_append_printf(status, " (%s to %s)", low, high);
	return rule_settled(comparison.change, comparison.margin) !=
		   VERDICT_INCONCLUSIVE;
}

void
comparison_plan(Plan *plan, double margin, double budget)
{
	json_put_number(plan->definition, "margin", margin);
	plan->judge = is_settled;
	plan->budget = budget;
	if (budget == 0)
	{
		const Cell *cell = plan->cells->pdata[0];

		plan->budget =
			plan->cells->len * (cell->sides[0].kernel ? BOOTING_BUDGET
								: plan->method.steady || cell_has_states(cell)
									? STEADY_BUDGET
									: DEFAULT_BUDGET);
		plan->min_rounds = DEFAULT_MIN_ROUNDS;
	}
}

static double
seconds_per_round(const json_t *cell)
{
	Effort effort = effort_of(cell);

	return effort.seconds / effort.rounds;
}

/* A budget is shared, and a round visits every cell. */
static double
seconds_per_full_round(const json_t *result)
{
	double seconds = 0;
	json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(result, "cells"), i, cell)
		seconds += fmax(seconds_per_round(cell), 0);
	return seconds;
}

json_t *
comparison_of(const json_t *result, size_t cell)
{
	Comparison comparison = compare(result, cell);
	const json_t *failure = json_object_get(comparison.cell, "failure");
	Verdict verdict = failure
						  ? VERDICT_FAILED
						  : rule_final(comparison.change, comparison.margin);
	Estimate ratio =
		failure ? (Estimate){NAN, NAN, NAN} : estimate_exp(comparison.change);
	double mean = comparison.change.value;
	double pace = seconds_per_round(comparison.cell);
	double hidden = hidden_cost(comparison.cell);
	json_t *fields = json_object();

	if (comparison_background(result, comparison.cell) != 0)
		json_put_number(fields, "background_difference", hidden);
	else if (verdict == VERDICT_INCONCLUSIVE)
		json_put_number(
			fields, "seconds_to_settle",
			seconds_per_full_round(result) *
				rule_rounds_needed(widen((Estimate){mean, mean, mean}, hidden),
								   comparison.sd, comparison.alpha,
								   comparison.margin));

	json_put_text(fields, "verdict", verdict_names[verdict]);
	series_put_ratio(fields, ratio);
	json_put_number(fields, "rounds", (double) comparison.rounds);
	json_put_number(fields, "round_sd", comparison.sd);
	json_put_number(fields, "seconds", pace * (double) comparison.rounds);
	if (failure)
	{
		json_put_text(fields, "failed_side",
					  json_number_at(failure, "side") == 0 ? "A" : "B");
		json_put_text(fields, "error", json_text_at(failure, "error"));
	}
	return fields;
}
