/*
 * strategy.c
 *	  The strategy of a bisect, apart from what builds and measures.
 *
 * The search only nominates. Nothing is reported that new rounds have not
 * confirmed, and whatever a confirmed step leaves unexplained is hunted
 * in turn.
 */
#include "bisect/strategy.h"

#include <math.h>

#include "analysis/rounds.h"
#include "common/json.h"

#define SURE 0.999

/* For each halving of the line; then the search nominates its best guess. */
#define MOST_SEARCH_ROUNDS 60

/* Builds that fail, before a range will do for an answer */
#define MOST_SKIPS 20

typedef struct Hunt
{
	Lab *lab;
	const PairedRule *rule;
	json_t *outcome;
	json_t *changes;
	bool stopped;
} Hunt;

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
measure(Hunt *hunt, const char *a, const char *b, const char *purpose,
		PairedRound *round)
{
	Answer answer = hunt->stopped
						? ANSWER_STOP
						: hunt->lab->measure(hunt->lab, a, b, purpose, round);

	hunt->stopped = answer == ANSWER_STOP;
	return answer;
}

static Test
run_test(Hunt *hunt, const char *a, const char *b, const char *purpose,
		 double margin)
{
	Test test = {
		.a = a, .b = b, .margin = margin, .change = {NAN, -INFINITY, INFINITY}};
	PairedRule rule = *hunt->rule;
	PairedTest paired = {0};

	rule.margin = margin;

	/* A bisect has no budget by default, to end the wait for slow work. */
	rule.transactions_to_stop_at_same = 0;
	while (test.count < MOST_TEST_ROUNDS && !paired.is_settled)
	{
		test.answer = measure(hunt, a, b, purpose, &test.rounds[test.count]);
		if (test.answer != ANSWER_MEASURED)
		{
			test.verdict =
				hunt->stopped ? VERDICT_INCONCLUSIVE : VERDICT_FAILED;
			return test;
		}
		paired = paired_test(&rule, test.rounds, ++test.count);
		test.change = paired.change;
		test.transactions = paired.transactions;
	}
	test.verdict = paired.verdict;

	/* A bisect passes over a change that seems smaller than the margin. */
	if (differs(&test) && fabs(test.change.value) <= log1p(margin))
		test.verdict = VERDICT_INCONCLUSIVE;
	return test;
}

static json_t *
describe_test(const Test *test)
{
	json_t *fields = json_object();
	Estimate ratio = estimate_exp(test->change);

	json_put_text(fields, "before", test->a);
	json_put_text(fields, "first", test->b);
	json_put_text(fields, "verdict", verdict_names[test->verdict]);
	series_put_ratio(fields, ratio);
	json_put_number(fields, "rounds", (double) test->count);
	json_put_number(fields, "observed_transactions", test->transactions);
	return fields;
}

static void
add_change(Hunt *hunt, const Test *test, const char *kind)
{
	json_t *change = describe_test(test);

	json_put_text(change, "kind", kind);
	json_put_number(change, "margin", 100 * test->margin);
	json_array_append_new(hunt->changes, change);
}

/* The part of a line from one position to another; it borrows the ids. */
static GPtrArray *
part_of(const GPtrArray *line, int from, int to)
{
	GPtrArray *part = g_ptr_array_new();

	for (int i = from; i <= to; i++)
		g_ptr_array_add(part, line->pdata[i]);
	return part;
}

static Test
test_ends(Hunt *hunt, const GPtrArray *line)
{
	if (line->len < 2)
		return (Test){.verdict = VERDICT_SAME};
	return run_test(hunt, line->pdata[0], line->pdata[line->len - 1], "ends",
					hunt->rule->margin);
}

static Search *
search_after(const Test *ends, const GPtrArray *line)
{
	double changes[MOST_TEST_ROUNDS];

	for (size_t i = 0; i < ends->count; i++)
		changes[i] = ends->rounds[i].change;
	return search_new((int) line->len, changes, ends->count);
}

static Belief
nominate(Hunt *hunt, const GPtrArray *line, const Test *ends)
{
	g_autoptr(Search) search = search_after(ends, line);
	Lab *lab = hunt->lab;

	for (int rounds = 0, skips = 0;;)
	{
		Belief belief = search_look(search, lab->build_cost);
		PairedRound round;
		Answer answer;

		if (lab->report)
			lab->report(lab, line, &belief);
		if (((belief.is_narrowest || skips >= MOST_SKIPS) &&
			 belief.probability >= SURE) ||
			belief.next < 0 ||
			rounds > MOST_SEARCH_ROUNDS * (1 + log2(line->len)))
			return belief;

		answer = measure(hunt, line->pdata[0], line->pdata[belief.next],
						 "search", &round);
		if (answer == ANSWER_B_FAILS)
		{
			search_skip(search, belief.next);
			skips++;
		}
		else if (answer != ANSWER_MEASURED)
			return belief;
		else
		{
			search_add(search, belief.next, round.change);
			rounds++;
		}
	}
}

static void explain(Hunt *hunt, const GPtrArray *line, const Test *ends,
					bool doubted);

/* A merge is a culprit itself only if the commits in it do not explain it. */
static void
add_step(Hunt *hunt, const Test *step)
{
	Lab *lab = hunt->lab;
	g_autoptr(GPtrArray) inside =
		lab->merged ? lab->merged(lab, step->b) : NULL;
	size_t known = json_array_size(hunt->changes);
	double explained = 0;

	if (inside)
	{
		Test ends = test_ends(hunt, inside);

		if (ends.verdict == step->verdict)
			explain(hunt, inside, &ends, false);
	}
	for (size_t i = known; i < json_array_size(hunt->changes); i++)
		explained += log(
			json_number_at(json_array_get(hunt->changes, i), "speed_ratio"));
	if (json_array_size(hunt->changes) == known ||
		fabs(explained) + hunt->rule->margin <
			MIN(fabs(step->change.low), fabs(step->change.high)))
		add_change(hunt, step, "step");
}

/*
 * Tests the nominee against its parent, which a line leaves out if it is of no
 * interest.  Some or all of the change may lie among what was left out.
 */
static bool
confirm(Hunt *hunt, const GPtrArray *line, const Belief *belief)
{
	Lab *lab = hunt->lab;
	const char *before = line->pdata[belief->before];
	const char *first = line->pdata[belief->first];
	bool is_single = belief->first - belief->before == 1;
	g_autofree char *parent =
		is_single && lab->parent ? lab->parent(lab, first) : NULL;
	Verdict expected = belief->size < 0 ? VERDICT_SLOWER : VERDICT_FASTER;

	/* In hundredths of a percent, so that a command line can repeat it */
	double margin =
		MIN(hunt->rule->margin, floor(fabs(belief->size) / 4 * 1e4) / 1e4);
	Test test =
		run_test(hunt, parent ? parent : before, first, "confirm", margin);

	if (test.verdict != expected && parent && !streq(parent, before))
	{
		test = run_test(hunt, before, first, "confirm", margin);
		is_single = false;
	}
	if (test.verdict != expected)
		return false;
	if (is_single && !streq(test.a, before))
	{
		Test gap = run_test(hunt, before, parent, "ends", hunt->rule->margin);

		if (differs(&gap))
			add_change(hunt, &gap, "range");
	}
	if (is_single)
		add_step(hunt, &test);
	else
		add_change(hunt, &test, "range");
	return true;
}

static void
add_suspect(Hunt *hunt, const GPtrArray *line, const Belief *belief)
{
	json_t *suspect =
		json_pack("{s:i}", "candidates", belief->first - belief->before);

	json_put_text(suspect, "before", line->pdata[belief->before]);
	json_put_text(suspect, "first", line->pdata[belief->first]);
	json_object_set_new(hunt->outcome, "suspect", suspect);
}

/*
 * Accounts for a line whose ends differ.  Two equal steps look like a slide at
 * first, so a nominee that is not confirmed only splits the line.  A part that
 * then fails in the same way is a slide.
 */
static void
explain(Hunt *hunt, const GPtrArray *line, const Test *ends, bool doubted)
{
	Belief belief = nominate(hunt, line, ends);
	g_autoptr(GPtrArray) earlier = part_of(line, 0, belief.before);
	g_autoptr(GPtrArray) later =
		part_of(line, belief.first, (int) line->len - 1);
	size_t place = json_array_size(hunt->changes);
	bool confirmed = (belief.is_narrowest || belief.probability >= SURE) &&
					 confirm(hunt, line, &belief);
	Test left = test_ends(hunt, earlier);
	Test right = test_ends(hunt, later);
	bool spread = !confirmed && left.verdict == ends->verdict &&
				  right.verdict == ends->verdict;

	if (spread && doubted)
	{
		add_change(hunt, ends, "slide");
		return;
	}
	if (!confirmed && (hunt->stopped || !(differs(&left) || differs(&right))))
	{
		if (doubted && !hunt->stopped && line->len > 2)
			add_change(hunt, ends, "slide");
		else if (!json_object_get(hunt->outcome, "suspect"))
			add_suspect(hunt, line, &belief);
		return;
	}
	if (differs(&left))
	{
		size_t own = json_array_size(hunt->changes) - place;

		explain(hunt, earlier, &left, doubted || spread);

		/* Changes are listed in the order of history. */
		for (; own > 0; own--)
		{
			json_array_append(hunt->changes,
							  json_array_get(hunt->changes, place));
			json_array_remove(hunt->changes, place);
		}
	}
	if (differs(&right))
		explain(hunt, later, &right, doubted || spread);
}

static Hunt
begin(Lab *lab, const PairedRule *rule)
{
	json_t *outcome = json_pack("{s:s, s:[]}", "verdict", "", "changes");

	return (Hunt){lab, rule, outcome, json_object_get(outcome, "changes"),
				  false};
}

static json_t *
conclude(const Hunt *hunt, const Test *ends, bool all_same)
{
	json_put_text(hunt->outcome, "verdict",
				  json_array_size(hunt->changes) > 0 ? "found"
				  : ends->verdict == VERDICT_FAILED	 ? "failed"
				  : all_same						 ? "same"
													 : "inconclusive");
	json_object_set_new(hunt->outcome, "ends", describe_test(ends));
	json_object_set_new(hunt->outcome, "finished",
						json_boolean(!hunt->stopped));
	return hunt->outcome;
}

/* Where steps explain little of the whole, slides found in parts are one. */
static void
join_slides(Hunt *hunt, const Test *ends)
{
	bool slides = false;
	double explained = 0;
	json_t *change;
	size_t i;

	json_array_foreach(hunt->changes, i, change)
	{
		if (streq(json_text_at(change, "kind"), "slide"))
			slides = true;
		else
			explained += fabs(log(json_number_at(change, "speed_ratio")));
	}
	if (slides &&
		explained < MAX(hunt->rule->margin, fabs(ends->change.value) / 10))
	{
		json_array_clear(hunt->changes);
		add_change(hunt, ends, "slide");
	}
}

json_t *
hunt_between_ends(Lab *lab, const GPtrArray *line, const PairedRule *rule)
{
	Hunt hunt = begin(lab, rule);
	Test ends = test_ends(&hunt, line);

	if (differs(&ends))
		explain(&hunt, line, &ends, false);
	join_slides(&hunt, &ends);
	return conclude(&hunt, &ends, ends.verdict == VERDICT_SAME);
}

json_t *
hunt_every_step(Lab *lab, const GPtrArray *line, const PairedRule *rule)
{
	Hunt hunt = begin(lab, rule);
	json_t *steps = json_array();
	const char *start = NULL;
	bool all_same = true;
	guint before = 0;
	Test ends = {.verdict = VERDICT_FAILED, .change = {NAN, NAN, NAN}};

	json_object_set_new(hunt.outcome, "steps", steps);
	for (guint first = 1; first < line->len && !hunt.stopped; first++)
	{
		Test step = run_test(&hunt, line->pdata[before], line->pdata[first],
							 "search", rule->margin);

		if (step.answer == ANSWER_B_FAILS)
			continue;
		if (differs(&step))
		{
			Verdict seen = step.verdict;

			step = run_test(&hunt, step.a, step.b, "confirm", rule->margin);
			if (step.verdict == seen)
				add_change(&hunt, &step,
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

	if (!hunt.stopped && (start != line->pdata[0] || before + 1 < line->len))
		ends = (Test){.a = line->pdata[0],
					  .b = line->pdata[line->len - 1],
					  .verdict = VERDICT_FAILED,
					  .change = {NAN, NAN, NAN}};
	else if (json_array_size(steps) > 1)
		ends =
			run_test(&hunt, start, line->pdata[before], "ends", rule->margin);
	if (all_same && differs(&ends))
		add_change(&hunt, &ends, "slide");
	return conclude(&hunt, &ends, all_same && ends.verdict == VERDICT_SAME);
}
