/*
 * strategy.c
 *	  The bisect algorithm: which builds to compare, and what to conclude.
 *
 * The search only picks a candidate, which is reported only if new rounds
 * confirm it.  The parts of the list before and after the candidate are then
 * searched too, if their ends differ.
 *
 * Changes have one of three kinds: a "step" at one commit, a "range" that could
 * not be narrowed, or a "slide", which is gradual.
 */
#include "bisect/strategy.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/rounds.h"
#include "common/json.h"

#define REQUIRED_PROBABILITY 0.999

/* For each halving of the list; after that, the best guess is the candidate. */
#define MOST_SEARCH_ROUNDS 60

/* After so many builds have failed, a range is accepted as the answer. */
#define MOST_SKIPS 20

typedef struct Strategy
{
	BisectOps *ops;
	const PairedRule *rule;
	json_t *outcome;
	json_t *changes;
	bool stopped;
} Strategy;

/* A sequential comparison of two builds */
typedef struct Test
{
	const char *a;
	const char *b;
	double margin;
	Answer answer;
	Verdict verdict;
	Estimate change;
	double transactions;
	size_t count;
	PairedRound rounds[MOST_TEST_ROUNDS];
} Test;

static bool
differs(const Test *test)
{
	return test->verdict == VERDICT_FASTER || test->verdict == VERDICT_SLOWER;
}

static Answer
measure(Strategy *strategy, const char *a, const char *b, const char *purpose,
		PairedRound *round)
{
	Answer answer =
		strategy->stopped
			? ANSWER_STOP
			: strategy->ops->measure(strategy->ops, a, b, purpose, round);

	strategy->stopped = answer == ANSWER_STOP;
	return answer;
}

static Test
run_test_by(Strategy *strategy, const char *a, const char *b,
			const char *purpose, PairedRule rule)
{
	Test test = {.a = a,
				 .b = b,
				 .margin = rule.margin,
				 .change = {NAN, -INFINITY, INFINITY}};
	PairedTest paired = {0};

	/* No default budget would end the wait for more transactions. */
	rule.transactions_to_stop_at_same = 0;
	while (test.count < MOST_TEST_ROUNDS && !paired.is_settled)
	{
		test.answer =
			measure(strategy, a, b, purpose, &test.rounds[test.count]);
		if (test.answer != ANSWER_MEASURED)
		{
			test.verdict =
				strategy->stopped ? VERDICT_INCONCLUSIVE : VERDICT_FAILED;
			return test;
		}
		paired = paired_test(&rule, test.rounds, ++test.count);
		test.change = paired.change;
		test.transactions = paired.transactions;
	}
	test.verdict = paired.verdict;

	/* A bisect ignores a change that seems smaller than the margin. */
	if (differs(&test) && fabs(test.change.value) <= log1p(rule.margin))
		test.verdict = VERDICT_INCONCLUSIVE;
	return test;
}

static Test
run_test(Strategy *strategy, const char *a, const char *b, const char *purpose,
		 double margin)
{
	PairedRule rule = *strategy->rule;

	rule.margin = margin;
	return run_test_by(strategy, a, b, purpose, rule);
}

static json_t *
describe_test(const Test *test)
{
	json_t *fields = json_object();
	Estimate ratio = estimate_exp(test->change);

	json_put_text(fields, "before", test->a);
	json_put_text(fields, "first", test->b);
	json_put_text(fields, "verdict", verdict_names[test->verdict]);
	rounds_put_ratio(fields, ratio);
	json_put_number(fields, "rounds", (double) test->count);
	json_put_number(fields, "observed_transactions", test->transactions);
	return fields;
}

static void
add_change(Strategy *strategy, const Test *test, const char *kind)
{
	json_t *change = describe_test(test);

	json_put_text(change, "kind", kind);
	json_put_number(change, "margin", 100 * test->margin);
	json_array_append_new(strategy->changes, change);
}

/* The part of a list from one position to another; it borrows the ids. */
static GPtrArray *
part_of(const GPtrArray *commits, int from, int to)
{
	GPtrArray *part = g_ptr_array_new();

	for (int i = from; i <= to; i++)
		g_ptr_array_add(part, commits->pdata[i]);
	return part;
}

/*
 * If the change around this list is explained, its ends are expected to agree.
 * They are then not watched for stalls, which takes most of the time of "same".
 */
static Test
test_ends(Strategy *strategy, const GPtrArray *commits, bool is_explained)
{
	PairedRule rule = *strategy->rule;

	if (commits->len < 2)
		return (Test){.verdict = VERDICT_SAME};
	if (is_explained)
		rule.rounds_for_same = 0;
	return run_test_by(strategy, commits->pdata[0],
					   commits->pdata[commits->len - 1], "ends", rule);
}

static Posterior *
posterior_from_ends(const Test *ends, const GPtrArray *commits)
{
	double changes[MOST_TEST_ROUNDS];

	for (size_t i = 0; i < ends->count; i++)
		changes[i] = ends->rounds[i].change;
	return posterior_new((int) commits->len, changes, ends->count);
}

static PosteriorSummary
search_for_candidate(Strategy *strategy, const GPtrArray *commits,
					 const Test *ends)
{
	g_autoptr(Posterior) posterior = posterior_from_ends(ends, commits);
	BisectOps *ops = strategy->ops;

	for (int rounds = 0, skips = 0;;)
	{
		PosteriorSummary summary =
			posterior_summarise(posterior, ops->build_cost);
		PairedRound round;
		Answer answer;

		if (ops->report)
			ops->report(ops, commits, &summary);
		if (((summary.is_narrowest || skips >= MOST_SKIPS) &&
			 summary.probability >= REQUIRED_PROBABILITY) ||
			summary.next < 0 ||
			rounds > MOST_SEARCH_ROUNDS * (1 + log2(commits->len)))
			return summary;

		answer = measure(strategy, commits->pdata[0],
						 commits->pdata[summary.next], "search", &round);
		if (answer == ANSWER_B_FAILS)
		{
			posterior_skip(posterior, summary.next);
			skips++;
		}
		else if (answer != ANSWER_MEASURED)
			return summary;
		else
		{
			posterior_add(posterior, summary.next, round.change);
			rounds++;
		}
	}
}

/* The position nearest to the middle of a gap that is not skipped, or -1 */
static int
middle_of(const PosteriorSummary *gap, const bool *skipped)
{
	int middle = (gap->before + gap->first) / 2;
	int best = -1;

	for (int i = gap->before + 1; i < gap->first; i++)
		if (!skipped[i] && (best < 0 || abs(i - middle) < abs(best - middle)))
			best = i;
	return best;
}

/*
 * Counts have so little noise that one of each commit is enough.  This finds
 * where half of the change between the ends has been reached.
 */
static PosteriorSummary
search_by_halving(Strategy *strategy, const GPtrArray *commits,
				  const Test *ends)
{
	g_autofree bool *skipped = g_new0(bool, commits->len);
	PosteriorSummary gap = {.first = (int) commits->len - 1, .probability = 1};
	double change_before = 0;
	double change_after = ends->change.value;

	for (int skips = 0;;)
	{
		PairedRound round;
		Answer answer;

		gap.next = middle_of(&gap, skipped);
		gap.is_narrowest = gap.next < 0;
		gap.suspects = gap.first - gap.before;
		gap.size = change_after - change_before;
		gap.rounds_left = log2(gap.suspects) * (1 + strategy->ops->build_cost);
		if (strategy->ops->report)
			strategy->ops->report(strategy->ops, commits, &gap);
		if (gap.is_narrowest || skips >= MOST_SKIPS)
			return gap;

		answer = measure(strategy, commits->pdata[0], commits->pdata[gap.next],
						 "search", &round);
		if (answer == ANSWER_B_FAILS)
		{
			skipped[gap.next] = true;
			skips++;
		}
		else if (answer != ANSWER_MEASURED)
			return gap;
		else if (round.change / ends->change.value < 0.5)
		{
			gap.before = gap.next;
			change_before = round.change;
		}
		else
		{
			gap.first = gap.next;
			change_after = round.change;
		}
	}
}

static void find_changes(Strategy *strategy, const GPtrArray *commits,
						 const Test *ends, bool split_before);

/* The sum of the changes that have been found, from the "first" on */
static double
change_since(const Strategy *strategy, size_t first)
{
	double sum = 0;

	for (size_t i = first; i < json_array_size(strategy->changes); i++)
		sum += log(json_number_at(json_array_get(strategy->changes, i),
								  "speed_ratio"));
	return sum;
}

/* A merge is a culprit itself only if the commits in it do not explain it. */
static void
add_step(Strategy *strategy, const Test *step)
{
	BisectOps *ops = strategy->ops;
	g_autoptr(GPtrArray) inside =
		ops->merged ? ops->merged(ops, step->b) : NULL;
	size_t known = json_array_size(strategy->changes);

	if (inside)
	{
		Test ends = test_ends(strategy, inside, false);

		if (ends.verdict == step->verdict)
			find_changes(strategy, inside, &ends, false);
	}
	if (json_array_size(strategy->changes) == known ||
		fabs(change_since(strategy, known)) + strategy->rule->margin <
			MIN(fabs(step->change.low), fabs(step->change.high)))
		add_change(strategy, step, "step");
}

/*
 * Tests the candidate against its parent.  The parent is not in the list if it
 * changes none of the searched paths, and then some or all of the change may
 * lie in the commits that were left out.
 */
static bool
confirm(Strategy *strategy, const GPtrArray *commits,
		const PosteriorSummary *summary)
{
	BisectOps *ops = strategy->ops;
	const char *before = commits->pdata[summary->before];
	const char *first = commits->pdata[summary->first];
	bool is_single = summary->first - summary->before == 1;
	g_autofree char *parent =
		is_single && ops->parent ? ops->parent(ops, first) : NULL;
	Verdict expected = summary->size < 0 ? VERDICT_SLOWER : VERDICT_FASTER;

	/* In hundredths of a percent, so that a command line can repeat it */
	double margin =
		MIN(strategy->rule->margin, floor(fabs(summary->size) / 4 * 1e4) / 1e4);
	Test test =
		run_test(strategy, parent ? parent : before, first, "confirm", margin);

	if (test.verdict != expected && parent && !streq(parent, before))
	{
		test = run_test(strategy, before, first, "confirm", margin);
		is_single = false;
	}
	if (test.verdict != expected)
		return false;
	if (is_single && !streq(test.a, before))
	{
		Test gap =
			run_test(strategy, before, parent, "ends", strategy->rule->margin);

		if (differs(&gap))
			add_change(strategy, &gap, "range");
	}
	if (is_single)
		add_step(strategy, &test);
	else
		add_change(strategy, &test, "range");
	return true;
}

static void
add_suspect(Strategy *strategy, const GPtrArray *commits,
			const PosteriorSummary *summary)
{
	json_t *suspect =
		json_pack("{s:i}", "candidates", summary->first - summary->before);

	json_put_text(suspect, "before", commits->pdata[summary->before]);
	json_put_text(suspect, "first", commits->pdata[summary->first]);
	json_object_set_new(strategy->outcome, "suspect", suspect);
}

/*
 * Finds the changes in a list whose ends differ.  Two equal steps look like a
 * gradual change at first, so an unconfirmed candidate only splits the list.
 * If that happens again in a part ("split_before"), the change is gradual.
 */
static void
find_changes(Strategy *strategy, const GPtrArray *commits, const Test *ends,
			 bool split_before)
{
	PosteriorSummary summary =
		(strategy->rule->is_counted ? search_by_halving : search_for_candidate)(
			strategy, commits, ends);
	g_autoptr(GPtrArray) earlier = part_of(commits, 0, summary.before);
	g_autoptr(GPtrArray) later =
		part_of(commits, summary.first, (int) commits->len - 1);
	size_t place = json_array_size(strategy->changes);
	bool confirmed =
		(summary.is_narrowest || summary.probability >= REQUIRED_PROBABILITY) &&
		confirm(strategy, commits, &summary);
	bool is_explained =
		confirmed && fabs(ends->change.value - change_since(strategy, place)) <
						 strategy->rule->margin;
	Test left = test_ends(strategy, earlier, is_explained);
	Test right = test_ends(strategy, later, is_explained);
	bool spread = !confirmed && left.verdict == ends->verdict &&
				  right.verdict == ends->verdict;

	if (spread && split_before)
	{
		add_change(strategy, ends, "slide");
		return;
	}
	if (!confirmed &&
		(strategy->stopped || !(differs(&left) || differs(&right))))
	{
		if (split_before && !strategy->stopped && commits->len > 2)
			add_change(strategy, ends, "slide");
		else if (!json_object_get(strategy->outcome, "suspect"))
			add_suspect(strategy, commits, &summary);
		return;
	}
	if (differs(&left))
	{
		size_t own = json_array_size(strategy->changes) - place;

		find_changes(strategy, earlier, &left, split_before || spread);

		/* Changes are listed in the order of history. */
		for (; own > 0; own--)
		{
			json_array_append(strategy->changes,
							  json_array_get(strategy->changes, place));
			json_array_remove(strategy->changes, place);
		}
	}
	if (differs(&right))
		find_changes(strategy, later, &right, split_before || spread);
}

static Strategy
begin(BisectOps *ops, const PairedRule *rule)
{
	json_t *outcome = json_pack("{s:s, s:[]}", "verdict", "", "changes");

	return (Strategy){ops, rule, outcome, json_object_get(outcome, "changes"),
					  false};
}

static json_t *
conclude(const Strategy *strategy, const Test *ends, bool all_same)
{
	json_put_text(strategy->outcome, "verdict",
				  json_array_size(strategy->changes) > 0 ? "found"
				  : ends->verdict == VERDICT_FAILED		 ? "failed"
				  : all_same							 ? "same"
														 : "inconclusive");
	json_object_set_new(strategy->outcome, "ends", describe_test(ends));
	json_object_set_new(strategy->outcome, "finished",
						json_boolean(!strategy->stopped));
	return strategy->outcome;
}

/* If steps explain little of the whole change, report one slide over it all. */
static void
join_slides(Strategy *strategy, const Test *ends)
{
	bool slides = false;
	double explained = 0;
	json_t *change;
	size_t i;

	json_array_foreach(strategy->changes, i, change)
	{
		if (streq(json_text_at(change, "kind"), "slide"))
			slides = true;
		else
			explained += fabs(log(json_number_at(change, "speed_ratio")));
	}
	if (slides &&
		explained < MAX(strategy->rule->margin, fabs(ends->change.value) / 10))
	{
		json_array_clear(strategy->changes);
		add_change(strategy, ends, "slide");
	}
}

json_t *
bisect_between_ends(BisectOps *ops, const GPtrArray *commits,
					const PairedRule *rule)
{
	Strategy strategy = begin(ops, rule);
	Test ends = test_ends(&strategy, commits, false);

	if (differs(&ends))
		find_changes(&strategy, commits, &ends, false);
	join_slides(&strategy, &ends);
	return conclude(&strategy, &ends, ends.verdict == VERDICT_SAME);
}

json_t *
bisect_every_step(BisectOps *ops, const GPtrArray *commits,
				  const PairedRule *rule)
{
	Strategy strategy = begin(ops, rule);
	json_t *steps = json_array();
	const char *start = NULL;
	bool all_same = true;
	guint before = 0;
	Test ends = {.verdict = VERDICT_FAILED, .change = {NAN, NAN, NAN}};

	json_object_set_new(strategy.outcome, "steps", steps);
	for (guint first = 1; first < commits->len && !strategy.stopped; first++)
	{
		Test step = run_test(&strategy, commits->pdata[before],
							 commits->pdata[first], "search", rule->margin);

		if (step.answer == ANSWER_B_FAILS)
			continue;
		if (differs(&step))
		{
			Verdict seen = step.verdict;

			step = run_test(&strategy, step.a, step.b, "confirm", rule->margin);
			if (step.verdict == seen)
				add_change(&strategy, &step,
						   first - before == 1 ? "step" : "range");
		}
		if (step.answer == ANSWER_A_FAILS)
			all_same = false;
		else
		{
			start = start ? start : step.a;
			ends = step;
			all_same = all_same && step.verdict == VERDICT_SAME;
			json_array_append_new(steps, describe_test(&step));
		}
		before = first;
	}

	if (!strategy.stopped &&
		(start != commits->pdata[0] || before + 1 < commits->len))
		ends = (Test){.a = commits->pdata[0],
					  .b = commits->pdata[commits->len - 1],
					  .verdict = VERDICT_FAILED,
					  .change = {NAN, NAN, NAN}};
	else if (json_array_size(steps) > 1)
		ends = run_test(&strategy, start, commits->pdata[before], "ends",
						rule->margin);
	if (all_same && differs(&ends))
		add_change(&strategy, &ends, "slide");
	return conclude(&strategy, &ends, all_same && ends.verdict == VERDICT_SAME);
}
