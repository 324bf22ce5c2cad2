/*
 * explanation.c
 *	  What a stored cell's evidence says, in plain sentences.
 */
#include "explain/explanation.h"

#include <math.h>

#include "analysis/bottleneck.h"
#include "analysis/counts.h"
#include "collect/calltree.h"
#include "common/json.h"
#include "common/text.h"
#include "explain/differences.h"
#include "explain/profile.h"
#include "explain/quantities.h"
#include "stats/paired_rule.h"
#include "store/records.h"

#define LEADING_SENTENCES 3
#define NAMED_STEPS 2
#define HOTTEST_FUNCTIONS 10
#define STATEMENT_WIDTH 60

static char *
amount(const json_t *item, const char *side)
{
	return text_amount(json_number_at(item, side), json_text_at(item, "unit"));
}

static char *
function_label(const char *name)
{
	return g_str_has_suffix(name, KERNEL_MARK)
			   ? g_strdup_printf("%.*s (kernel)",
								 (int) (strlen(name) - strlen(KERNEL_MARK)),
								 name)
			   : g_strdup(name);
}

static void
add_steps(GString *text, const char *side, const json_t *steps)
{
	size_t count = json_array_size(steps);

	/* The scans, which say most, come last. */
	for (size_t i = count - MIN(count, NAMED_STEPS); i < count; i++)
		g_string_append_printf(
			text, "%s%s", i + NAMED_STEPS == count || i == 0 ? side : " and ",
			json_string_value(json_array_get(steps, i)));
	if (count > 0)
		g_string_append_c(text, '.');
}

static void
describe_plan(json_t *item, GString *text)
{
	g_autofree char *statement =
		text_shorten(json_text_at(item, "name"), STATEMENT_WIDTH);

	json_put_text(item, "label", statement);
	g_string_printf(text, "B uses a different plan for \"%s\".", statement);
	add_steps(text, " Only B's plan has ", json_object_get(item, "only_b"));
	add_steps(text, " Only A's plan has ", json_object_get(item, "only_a"));
}

/* Names what goes with a counter, which then needs no sentence of its own. */
static void
add_companions(const json_t *differences, const Quantity *quantity,
			   json_t *told, GString *text)
{
	const char *joint = " Related changes per transaction: ";
	json_t *other;
	size_t i;

	for (size_t w = 0; w < G_N_ELEMENTS(quantity->with) && quantity->with[w];
		 w++)
		json_array_foreach(differences, i, other)
		{
			g_autofree char *a = amount(other, "a");
			g_autofree char *b = amount(other, "b");

			if (!streq(json_text_at(other, "kind"), "counter") ||
				!streq(json_text_at(other, "name"), quantity->with[w]))
				continue;
			g_string_append_printf(text, "%s%s, %s in B against %s in A", joint,
								   quantity_of(quantity->with[w])->label, b, a);
			json_object_set(told, quantity->with[w], json_true());
			joint = "; ";
		}
	if (*joint == ';')
		g_string_append_c(text, '.');
}

static void
describe(const json_t *differences, json_t *item, json_t *told)
{
	const char *kind = json_text_at(item, "kind");
	const char *name = json_text_at(item, "name");
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *a = amount(item, "a");
	g_autofree char *b = amount(item, "b");

	if (streq(kind, "plan"))
		describe_plan(item, text);
	else if (streq(kind, "lock"))
	{
		json_object_set_new(item, "label", json_sprintf("waits for %s", name));
		g_string_printf(
			text,
			"B waits %s per transaction for the LWLock %s, against %s in A.", b,
			name, a);
	}
	else if (streq(kind, "function"))
	{
		g_autofree char *function = function_label(name);
		bool callees = json_is_true(json_object_get(item, "callees"));

		json_object_set_new(
			item, "label",
			json_sprintf("%s %s", callees ? "CPU in and under" : "CPU in",
						 function));
		g_string_printf(text,
						"B spends %s of CPU time per transaction in %s %s, "
						"against %s in A.",
						streq(b, "0") ? "0 s" : b, function,
						callees ? "and its callees" : "itself", a);
	}
	else
	{
		const Quantity *quantity = quantity_of(name);

		json_put_text(item, "label", quantity->label);
		g_string_printf(text, "B %s %s %s, against %s in A.", quantity->verb,
						streq(b, "1") ? "1.00" : b, quantity->object, a);
		add_companions(differences, quantity, told, text);
	}
	json_put_text(item, "text", text->str);
}

bool
explanation_needs_counts(const json_t *cell)
{
	g_autoptr(json_t) differences = differences_of(cell);
	json_t *item;
	size_t i;

	json_array_foreach(differences, i, item)
	{
		if (text_matches("^(function|plan)$", json_text_at(item, "kind")) &&
			!json_flag_at(item, "doubtful") && !json_flag_at(item, "contrary"))
			return false;
	}
	return true;
}

/* The first of the ranked functions that changed in the total's direction */
static const char *
leading_function(const json_t *counts, double sign)
{
	json_t *function;
	size_t i;

	json_array_foreach(counts_get(counts, functions), i, function)
	{
		if (sign * (json_number_at(function, "difference") -
					json_number_at(function, "moved")) >
			0)
			return json_text_at(function, "name");
	}
	return NULL;
}

static char *
describe_counts(const json_t *counted_cell, const json_t *counts)
{
	PairedRule rule = {
		.alpha = ALPHA, .margin = COUNT_MARGIN / 100, .is_counted = true};
	g_autoptr(GArray) rounds =
		paired_rounds_of(counted_cell, metric_standard(METRIC(instructions)));
	Verdict verdict =
		paired_test(&rule, paired_rounds(rounds), rounds->len).verdict;
	double change = counts_get(counts, b) / counts_get(counts, a) - 1;
	const char *function = leading_function(counts, change);
	g_autofree char *unsteady = counts_describe_unsteady(counts);

	if (verdict == VERDICT_SAME)
		return g_strdup_printf(
			"A and B execute the same number of instructions, within %g%%.",
			COUNT_MARGIN);
	if (verdict == VERDICT_INCONCLUSIVE)
		return g_strconcat("Counting instructions showed no clear difference.",
						   *unsteady ? " " : "", unsteady, NULL);
	return g_strdup_printf(
		"B executes %.2f%% %s instructions than A%s%s.", 100 * fabs(change),
		change > 0 ? "more" : "fewer",
		function ? ", and the largest difference in that direction is in " : "",
		function ? function : "");
}

static void
explain_pair(const json_t *cell, json_t *explanation, json_t *summary)
{
	json_t *differences = differences_of(cell);
	json_t *counts = counts_summarise(cell_get(cell, counts));
	g_autoptr(json_t) told = json_object();
	int functions = 0;
	json_t *item;
	size_t i;

	json_array_foreach(differences, i, item)
	{
		describe(differences, item, told);

		/* One sentence is kept for something else than a function. */
		if (json_array_size(summary) == LEADING_SENTENCES ||
			json_object_get(told, json_text_at(item, "name")) ||
			json_is_true(json_object_get(item, "doubtful")) ||
			(json_is_true(json_object_get(item, "contrary")) &&
			 json_array_size(summary) > 0) ||
			(streq(json_text_at(item, "kind"), "function") &&
			 ++functions >= LEADING_SENTENCES))
			continue;
		json_append_printf(summary, "%s%s", json_text_at(item, "text"),
						   json_is_true(json_object_get(item, "contrary"))
							   ? " That difference favours the slower side, so "
								 "it is not the cause."
							   : "");
	}
	if (json_array_size(summary) == 0)
		json_append_printf(
			summary,
			"The plans, profiles and counters that were recorded show no "
			"difference between A and B%s.",
			json_array_size(differences) > 0
				? ", apart from possible effects of their different speeds"
				: "");
	json_object_set_new(explanation, "differences", differences);
	if (counts)
	{
		g_autofree char *sentence =
			describe_counts(cell_get(cell, counts), counts);

		json_append_printf(summary,
						   "%s The count covers only %.0f transaction%s, on a "
						   "server that has just started.",
						   sentence, counts_get(counts, transactions),
						   plural(counts_get(counts, transactions)));
		json_object_set_new(explanation, "counts", counts);
	}
}

static void
explain_alone(const json_t *cell, json_t *explanation, json_t *summary)
{
	json_t *functions = profile_exists(cell)
							? profile_hottest(cell, HOTTEST_FUNCTIONS)
							: json_array();
	g_autoptr(GString) text = g_string_new(NULL);
	json_t *function;
	size_t i;

	json_array_foreach(functions, i, function)
	{
		g_autofree char *label = function_label(json_text_at(function, "name"));

		json_put_text(function, "label", label);
		if (i < LEADING_SENTENCES)
			g_string_append_printf(text, "%s%s (%.1f%%)", i ? ", then " : "",
								   label,
								   100 * json_number_at(function, "share"));
	}
	if (text->len > 0)
		json_append_printf(summary, "Most CPU time goes to %s.", text->str);
	json_object_set_new(explanation, "functions", functions);
	json_object_set(explanation, "plans",
					json_array_get(cell_get(cell, plans), 0));
}

static json_t *
notes_of(const json_t *cell, const json_t *profile)
{
	static const char *const leads[][2] = {
		{"rounds", "A round of --explain failed, and no more were run"},
		{"plans", "No query plans were recorded"},
		{"profile", "There is no profile"},
		{"waits", "No wait events were sampled"},
		{"counts", "Instructions were not counted"}};
	json_t *notes = json_array();
	json_t *side;
	size_t i;

	/* The store has each cause in the form of error_text(). */
	for (i = 0; i < G_N_ELEMENTS(leads); i++)
	{
		const char *cause = json_text_at(cell_get(cell, gaps), leads[i][0]);
		g_autofree char *first = text_capture("^(.*?)\\.?(?:\\n|$)", cause);
		g_autofree char *hint = text_capture("\nhint: (.*)", cause);

		if (cause)
			json_append_printf(notes, "%s: %s%s%s.", leads[i][1], first,
							   hint ? "; " : "", hint ? hint : "");
	}
	if (!cell_has(cell, explained))
		json_append_printf(notes, "The rounds of --explain were interrupted.");
	if (json_is_false(json_object_get(profile, "kernel")))
		json_append_printf(
			notes,
			"The profile leaves out the kernel. To see it, set "
			"kernel.perf_event_paranoid to 1 and kernel.kptr_restrict to 0.");
	json_array_foreach(cell_get(cell, sides), i, side)
	{
		if (json_is_true(json_object_get(side_get(side, build), "pg_dyno")))
			continue;
		json_append_printf(
			notes, "Waits for LWLocks, and WAL flushes caused by reusing a "
				   "dirty buffer, "
				   "were not counted exactly. That needs pgdyno's patched "
				   "server on both "
				   "sides: the build \"dyno\", or git:REV with --instrument.");
		break;
	}
	return notes;
}

static void
add_waits(const json_t *cell, json_t *explanation)
{
	json_t *sampled;
	size_t i;

	json_array_foreach(cell_get(cell, waits), i, sampled)
	{
		json_append_at(explanation, "sampled", json_incref(sampled));
		json_append_at(explanation, "bottlenecks",
					   bottleneck_of(sampled, NULL));
	}
}

json_t *
explanation_of(const json_t *cell)
{
	const json_t *evidence = cell_get(cell, evidence);
	const json_t *latest =
		json_array_get(evidence, json_array_size(evidence) - 1);
	const json_t *profile =
		profile_exists(cell)
			? json_object_get(sample_get(latest, details), "profile")
			: NULL;
	json_t *summary;
	json_t *explanation;

	if (!cell_get(cell, plans) && !cell_get(cell, gaps))
		return NULL;
	summary = json_array();
	explanation = json_pack("{s:o, s:o}", "summary", summary, "notes",
							notes_of(cell, profile));
	json_put_number(explanation, "rounds", fmax(sample_get(latest, round), 0));
	json_put_text(explanation, "event", json_text_at(profile, "event"));
	add_waits(cell, explanation);
	if (json_array_size(cell_get(cell, sides)) == 2)
		explain_pair(cell, explanation, summary);
	else
		explain_alone(cell, explanation, summary);
	return explanation;
}
