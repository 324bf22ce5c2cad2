/*
 * summary.c
 *	  A stored bisect, as a document.
 *
 * The conclusions are stored with the result, since a later version's strategy
 * might not reach them from the same rounds.  This file adds the figures that
 * follow from the stored cells.
 */
#include "bisect/summary.h"

#include <math.h>

#include "analysis/counts.h"
#include "analysis/rounds.h"
#include "bisect/strategy.h"
#include "common/json.h"
#include "common/text.h"
#include "explain/explanation.h"
#include "store/elapsed.h"
#include "store/records.h"

static const char *
id_of(const json_t *cell, int side)
{
	return json_text_at(cell_get(cell, pair), side == 0 ? "a" : "b");
}

static void
add_extension_pair(GPtrArray *words, const json_t *extension,
				   const json_t *test)
{
	const char *build = json_text_at(extension, "build");
	const char *dir = json_text_at(extension, "directory");

	strlist_add(words, ARGV("compare", build, build, "--extension-a"));
	strlist_printf(words, "%s@%s", dir, json_text_at(test, "before"));
	strlist_add(words, ARGV("--extension-b"));
	strlist_printf(words, "%s@%s", dir, json_text_at(test, "first"));
}

/* With "as_bisect", it is a bisect of a list that has only the two. */
static GPtrArray *
command_for_pair(const json_t *experiment, const json_t *test, bool as_bisect)
{
	const char *build = json_text_at(experiment, "fixed_build");
	const char *metric = json_text_at(experiment, "metric");
	const char *prefix =
		json_text_at(experiment, "repo") && !build ? "git:" : "";
	g_autofree char *a =
		g_strconcat(prefix, json_text_at(test, "before"), NULL);
	g_autofree char *b = g_strconcat(prefix, json_text_at(test, "first"), NULL);
	g_autofree char *both = g_strjoin(",", a, b, NULL);
	GPtrArray *words = strlist_new(ARGV("pgdyno"));
	json_t *option;
	size_t i;

	if (json_object_get(experiment, "extension"))
		add_extension_pair(words, json_object_get(experiment, "extension"),
						   test);
	else if (as_bisect && build)
		strlist_add(words, ARGV("bisect", "--kernels", both, "--build", build,
								"--metric", metric));
	else if (as_bisect)
		strlist_add(words,
					ARGV("bisect", "--builds", both, "--metric", metric));
	else if (build)
		strlist_add(words, ARGV("compare", build, build, "--kernel-a", a,
								"--kernel-b", b));
	else
		strlist_add(words, ARGV("compare", a, b));
	json_array_foreach(json_object_get(experiment, "compare_options"), i,
					   option)
		strlist_add(words, ARGV(json_string_value(option)));
	return words;
}

/* The last cell that measured the two builds of a test, or NULL */
static const json_t *
cell_of(const json_t *cells, const json_t *test)
{
	for (size_t i = json_array_size(cells); i-- > 0;)
	{
		const json_t *cell = json_array_get(cells, i);

		if (streq(id_of(cell, 0), json_text_at(test, "before")) &&
			streq(id_of(cell, 1), json_text_at(test, "first")) &&
			elapsed_of(cell).rounds > 0)
			return cell;
	}
	return NULL;
}

/*
 * The command repeats the test that confirmed the change: it has the same
 * metric and margin, and time for as many rounds as that test was allowed.  A
 * change that was stored without its margin keeps the command that it had then.
 */
static GPtrArray *
reproducing_command(const json_t *experiment, const json_t *cells,
					const json_t *change)
{
	Metric metric = metric_of_definition(experiment);
	bool is_tps = streq(metric.name, METRIC(tps));
	Elapsed elapsed = elapsed_of(cell_of(cells, change));
	GPtrArray *words;

	if (!json_object_get(change, "margin"))
		return command_for_pair(experiment, change, !is_tps);
	words = command_for_pair(experiment, change, false);
	if (!is_tps)
		strlist_add(words, ARGV("--metric", metric.name));
	strlist_printf(words, "--margin=%g", json_number_at(change, "margin"));
	if (!(metric.flags & METRIC_COUNTED) && elapsed.rounds > 0)
		strlist_printf(
			words, "--budget=%.0fs",
			ceil(MOST_TEST_ROUNDS * elapsed.seconds / elapsed.rounds));
	return words;
}

/* Both as an argument vector, and quoted for a shell */
static void
put_command(json_t *change, GPtrArray *words)
{
	g_autoptr(GString) line = g_string_new(NULL);

	for (guint i = 0; i < words->len; i++)
	{
		g_autofree char *quoted = text_shell_word(words->pdata[i]);

		g_string_append_printf(line, "%s%s", i > 0 ? " " : "", quoted);
	}
	json_put_text(change, "reproduce", line->str);
	json_object_set_new(change, "reproduce_argv",
						json_from_strings(strlist_vector(words)));
}

/* For a change or the ends */
static void
add_values(json_t *test, const json_t *experiment, const json_t *cells)
{
	Metric metric = metric_of_definition(experiment);
	json_t *counts = counts_summarise(cell_of(cells, test));
	g_autoptr(GPtrArray) timing =
		counts ? command_for_pair(experiment, test, false) : NULL;

	rounds_put_values(test, cell_of(cells, test), &metric);
	rounds_drop_ratio_of_zero(test);
	if (!counts)
		return;
	json_object_set_new(test, "counts", counts);
	json_object_set_new(test, "time_command",
						json_from_strings(strlist_vector(timing)));
}

static void
add_explanation(json_t *change, const json_t *cells)
{
	json_t *cell;
	size_t i;

	json_array_foreach(cells, i, cell)
	{
		if (streq(id_of(cell, 0), json_text_at(change, "before")) &&
			streq(id_of(cell, 1), json_text_at(change, "first")))
			json_object_set_new(change, "explanation", explanation_of(cell));
	}
}

/* "levels" has each build's speed over the good end's, as first measured. */
static json_t *
path_step(const json_t *experiment, const json_t *cell, json_t *levels)
{
	Metric metric = metric_of_definition(experiment);
	PairedRule rule = paired_rule_of_definition(experiment, 1);
	g_autoptr(GArray) rounds = paired_rounds_of(cell, &metric);
	Estimate ratio = estimate_exp(
		paired_test(&rule, paired_rounds(rounds), rounds->len).change);
	json_t *step = json_object();

	json_object_update(step, cell_get(cell, pair));
	json_put_number(step, "position",
					json_number_at(json_object_get(experiment, "positions"),
								   id_of(cell, 1)));
	json_object_set_new(step, "failed", json_boolean(cell_get(cell, failure)));
	json_put_number(step, "rounds", rounds->len);
	rounds_put_ratio(step, ratio);
	rounds_put_values(step, cell, &metric);
	json_put_number(step, "level",
					ratio.value * json_number_at(levels, id_of(cell, 0)));
	if (isnan(json_number_at(levels, id_of(cell, 1))))
		json_put_number(levels, id_of(cell, 1), json_number_at(step, "level"));
	return step;
}

static json_t *
path_of(const json_t *experiment, const json_t *cells)
{
	g_autoptr(json_t) levels = json_object();
	json_t *path = json_array();
	json_t *cell;
	size_t i;

	json_put_number(levels, json_text_at(experiment, "good"), 1);
	json_array_foreach(cells, i, cell)
	{
		if (!streq(json_text_at(cell_get(cell, pair), "purpose"), "explain"))
			json_array_append_new(path, path_step(experiment, cell, levels));
	}
	return path;
}

/* Did a build get through any comparison with no failure? */
static bool
was_tested(const json_t *cells, const char *id)
{
	json_t *cell;
	size_t i;

	json_array_foreach(cells, i, cell)
	{
		if ((streq(id_of(cell, 0), id) || streq(id_of(cell, 1), id)) &&
			!cell_get(cell, failure) && elapsed_of(cell).rounds > 0)
			return true;
	}
	return false;
}

/* The builds that have failed, and either were or were not "tested" besides */
static json_t *
failed_builds(const json_t *cells, bool tested)
{
	g_autoptr(json_t) seen = json_object();
	json_t *builds = json_array();
	json_t *cell;
	size_t i;

	json_array_foreach(cells, i, cell)
	{
		const json_t *failure = cell_get(cell, failure);
		const char *id = id_of(cell, json_number_at(failure, "side") == 1);

		if (!failure || json_object_get(seen, id) ||
			was_tested(cells, id) != tested)
			continue;
		json_object_set_new(seen, id, json_true());
		json_array_append_new(builds,
							  json_pack("{s:s, s:O}", "id", id, "error",
										json_object_get(failure, "error")));
	}
	return builds;
}

/* For each kernel, the facts about the machine while it ran that kernel */
static json_t *
machines_of(const json_t *cells)
{
	json_t *machines = json_object();
	json_t *cell;
	json_t *side;
	size_t i;
	size_t j;

	json_array_foreach(cells, i, cell)
		json_array_foreach(cell_get(cell, sides), j, side)
			json_object_set(machines, side_get(side, kernel),
							side_get(side, machine));
	return machines;
}

static void
add_elapsed(json_t *document, const json_t *cells)
{
	g_autoptr(json_t) builds = json_object();
	double building = 0;
	double measuring = 0;
	double rounds = 0;
	json_t *cell;
	size_t i;

	json_array_foreach(cells, i, cell)
	{
		Elapsed elapsed = elapsed_of(cell);

		for (int side = 0; side < 2; side++)
			json_object_set_new(builds, id_of(cell, side), json_true());
		building += cell_get(cell, build_seconds) + elapsed.build_seconds;
		measuring += fmax(cell_get(cell, trial_seconds), 0) + elapsed.seconds;
		rounds += elapsed.rounds;
	}
	json_put_number(document, "builds", (double) json_object_size(builds));
	json_put_number(document, "rounds", rounds);
	json_put_number(document, "build_seconds", building);
	json_put_number(document, "measuring_seconds", measuring);
}

void
bisect_summarise(const json_t *result, json_t *document)
{
	const json_t *experiment = result_get(result, plan);
	const json_t *cells = result_get(result, cells);
	Metric metric = metric_of_definition(experiment);
	json_t *change;
	json_t *step;
	size_t i;

	/* One that was killed has no outcome. */
	json_object_update_new(document, json_pack("{s:s, s:b, s:[]}", "verdict",
											   "inconclusive", "finished",
											   false, "changes"));
	json_object_update_new(
		document, json_deep_copy(json_object_get(experiment, "outcome")));
	json_copy_fields(document, experiment,
					 ARGV("label", "repo", "candidates", "margin", "commits",
						  "fixed_build", "extension", "timed"));
	if (json_text_at(experiment, "fixed_build"))
		json_object_set_new(document, "machines", machines_of(cells));
	json_array_foreach(json_object_get(document, "changes"), i, change)
	{
		g_autoptr(GPtrArray) command =
			reproducing_command(experiment, cells, change);

		add_values(change, experiment, cells);
		add_explanation(change, cells);
		json_object_update(
			change, json_object_get(json_object_get(experiment, "commits"),
									json_text_at(change, "first")));
		put_command(change, command);
	}
	add_values(json_object_get(document, "ends"), experiment, cells);
	json_array_foreach(json_object_get(document, "steps"), i, step)
		rounds_put_values(step, cell_of(cells, step), &metric);

	metric_put_in_definition(document, &metric);
	json_object_set_new(document, "untested", failed_builds(cells, false));
	json_object_set_new(document, "unreliable", failed_builds(cells, true));
	json_object_set_new(document, "path", path_of(experiment, cells));
	add_elapsed(document, cells);
}

bool
bisect_check_outcome(const json_t *document, GError **error)
{
	const json_t *ends = json_object_get(document, "ends");
	json_t *build;
	size_t i;

	if (!streq(json_text_at(ends, "verdict"), "failed"))
		return true;
	json_array_foreach(json_object_get(document, "untested"), i, build)
	{
		const char *id = json_text_at(build, "id");

		if (streq(id, json_text_at(ends, "before")) ||
			streq(id, json_text_at(ends, "first")))
			return fail(error, "%s cannot be measured", id) ||
				   error_detail(error, "%s", json_text_at(build, "error"));
	}
	return fail(error, "the ends could not be compared");
}
