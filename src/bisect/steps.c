/*
 * steps.c
 *	  The strategy's callbacks: they build, measure, and store each round.
 *
 * Each pair of builds that is compared for a purpose is a cell of the result.
 * The strategy is given the stored rounds of a pair before any new round is
 * measured.  So a resumed bisect repeats its earlier choices, and builds
 * nothing for them.
 */
#include "bisect/steps.h"

#include <math.h>

#include "analysis/comparison.h"
#include "bisect/strategy.h"
#include "build/extension.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "measure/loop.h"
#include "source/history.h"
#include "source/instrument.h"
#include "store/elapsed.h"
#include "store/records.h"

/* Until one has been timed, in rounds */
#define GUESSED_BUILD_COST 20

#define MOST_DATASETS 4

typedef struct BisectState
{
	BisectOps ops;
	const Bisect *bisect;
	Loop *loop;
	size_t stored_cells; /* from before --resume; they get no new rounds */
	GArray *given; /* of int: the rounds of each cell that the strategy had */
	GHashTable *builds; /* by id, so that none is made or looked up twice */
	json_t *broken;		/* why a build cannot be made, by id */
	double spent;
	int rounds;
	double spent_before; /* the budget is for this command alone */
	char *status;
	GError *error;
} BisectState;

static json_t *
cells_of(const BisectState *state)
{
	return result_get(loop_result(state->loop), cells);
}

/* The extension that is searched comes last, after any that it needs. */
static Build *
build_extension_at(const Bisect *bisect, const char *commit, GError **error)
{
	g_auto(GStrv) specs = g_strdupv(bisect->options->extensions);
	char **last = &specs[g_strv_length(specs) - 1];

	g_free(*last);
	*last = g_strconcat(bisect->extension, "@", commit, NULL);
	return extensions_install(bisect->fixed, specs, error);
}

static Build *
make_build(const Bisect *bisect, const char *id, GError **error)
{
	g_autofree char *spec =
		g_strconcat(bisect->repository ? "git:" : "", id, NULL);

	if (bisect->extension)
		return build_extension_at(bisect, id, error);
	return bisect->fixed ? build_ref(bisect->fixed)
						 : build_get(spec, bisect->options, error);
}

/* A source that does not build is a finding; any other failure is an error. */
static Build *
get_build(BisectState *state, const char *id, int side, json_t *record)
{
	Build *build = g_hash_table_lookup(state->builds, id);

	if (!build && !json_object_get(state->broken, id) &&
		(build = make_build(state->bisect, id, &state->error)))
		g_hash_table_insert(state->builds, g_strdup(id), build);
	if (error_is(state->error, DYNO_ERROR_UNBUILDABLE))
	{
		g_autofree char *name = text_short_id(id);

		console_note("%s does not build", name);
		json_put_error(state->broken, id, state->error);
		g_clear_error(&state->error);
	}
	if (!build && !state->error)
		json_object_set_new(record, "failure",
							json_pack("{s:i, s:O}", "side", side, "error",
									  json_object_get(state->broken, id)));
	return build;
}

/*
 * A hook that fits both ends may not fit a commit between them.  The other side
 * is then built without it too.  Returns a reference.
 */
static Build *
with_same_hooks(BisectState *state, Build *build, const Build *other)
{
	const GitTree *theirs =
		(other->original ? other->original : other)->git_tree;
	BuildOptions options = *state->bisect->options;
	g_auto(GStrv) leave_out = g_strdupv(options.leave_out);

	if (!theirs || json_object_size(theirs->misfits) == 0)
		return build_ref(build);
	instrument_note_misfits(theirs, &leave_out);
	options.leave_out = leave_out;
	return state->error ? NULL
						: build_get(build->spec, &options, &state->error);
}

static bool
add_cell(BisectState *state, json_t *pair)
{
	const Bisect *bisect = state->bisect;
	const Cell *model = bisect->experiment->cells->pdata[0];
	const char *purpose = json_text_at(pair, "purpose");
	g_autoptr(json_t) record = json_pack("{s:O}", "pair", pair);
	double start = clock_seconds();
	bool boots = bisect->fixed && !bisect->extension;
	Build *first = get_build(state, json_text_at(pair, "a"), 0, record);
	Build *second =
		first ? get_build(state, json_text_at(pair, "b"), 1, record) : NULL;
	g_autoptr(Build) a = second ? with_same_hooks(state, first, second) : NULL;
	g_autoptr(Build) b = second ? with_same_hooks(state, second, first) : NULL;
	Cell *cell = NULL;

	if (state->error ||
		(b && !workload_bind(model->workload, a, &state->error)))
		return false;
	json_put_number(record, "build_seconds", clock_seconds() - start);
	if (b)
	{
		cell = experiment_add_cell(bisect->experiment, model->label,
								   model->workload, model->clients);
		cell->shares_data = bisect->share_data && streq(purpose, "search");
		cell_add_side(cell, a, bisect->settings, NULL);
		cell_add_side(cell, b, bisect->settings, NULL);
		cell->sides[0].kernel = boots ? json_text_at(pair, "a") : NULL;
		cell->sides[1].kernel = boots ? json_text_at(pair, "b") : NULL;

		/* Confirm on new data: ANALYZE's sample could be the cause. */
		cell->most_datasets = streq(purpose, "confirm") ? 0 : MOST_DATASETS;
	}
	return loop_add_cell(state->loop, cell, record, &state->error);
}

/*
 * A stored failure that stopped the search is tried again after --resume.  The
 * machine may have caused it, and may have been fixed since.
 */
static bool
tries_again(const BisectState *state, size_t number)
{
	const json_t *cell = json_array_get(cells_of(state), number);

	return number < state->stored_cells &&
		   (!streq(json_text_at(cell_get(cell, pair), "purpose"), "search") ||
			json_number_at(cell_get(cell, failure), "side") == 0);
}

static bool
has_round_to_give(const BisectState *state, size_t number)
{
	return g_array_index(state->given, int, number) <
		   elapsed_of(json_array_get(cells_of(state), number)).rounds;
}

/*
 * The first cell of a pair that has an unread round, has failed for good, or
 * can be measured further.  Returns -1 if there is none.
 */
static int
find_cell(BisectState *state, const json_t *pair)
{
	json_t *cell;
	size_t i;

	g_array_set_size(state->given, json_array_size(cells_of(state)));
	json_array_foreach(cells_of(state), i, cell)
	{
		if (json_equal(cell_get(cell, pair), pair) &&
			(i >= state->stored_cells ||
			 (cell_get(cell, failure) && !tries_again(state, i)) ||
			 has_round_to_give(state, i)))
			return (int) i;
	}
	return -1;
}

/* A kernel is built by its first boot. */
static double
seconds_to_prepare(const json_t *cell, const json_t *sample)
{
	return cell_get(cell, build_seconds) + cell_get(cell, trial_seconds) +
		   elapsed_of_boot(sample);
}

static Answer
give_round(BisectState *state, const json_t *cell, size_t round,
		   PairedRound *given)
{
	const json_t *a = json_array_get(cell_get(cell, samples), 2 * round);
	const json_t *b = json_array_get(cell_get(cell, samples), 2 * round + 1);
	Metric metric = metric_of_definition(state->bisect->experiment->definition);
	g_autoptr(GArray) rounds = paired_rounds_of(cell, &metric);

	if (round >= rounds->len)
	{
		g_autofree char *known = json_join_keys(sample_get(a, metrics));

		refuse(&state->error, "the samples have no metric \"%s\"", metric.name);
		error_hint(&state->error, "they have: %s", known);
		return ANSWER_STOP;
	}

	*given = paired_rounds(rounds)[round];

	/* Use only stored times, so that a resumed bisect chooses the same. */
	state->spent += json_number_at(sample_get(a, details), "visit_seconds");
	state->rounds++;
	if (round == 0 &&
		streq(json_text_at(cell_get(cell, pair), "purpose"), "search"))
		state->ops.build_cost =
			(state->ops.build_cost +
			 seconds_to_prepare(cell, b) * state->rounds / state->spent) /
			2;
	return ANSWER_MEASURED;
}

static void
show_progress(const BisectState *state, const json_t *pair, const json_t *cell)
{
	const char *purpose = json_text_at(pair, "purpose");
	int rounds = elapsed_of(cell).rounds;
	int most = state->bisect->experiment->method.kind == METHOD_COUNTS
				   ? MOST_COUNTS
				   : MOST_TEST_ROUNDS;
	g_autofree char *left =
		text_duration((most - rounds) * state->spent / MAX(state->rounds, 1));
	g_autofree char *bound =
		g_strdup_printf("; at most %s more for this pair", left);
	g_autofree char *a = text_short_id(json_text_at(pair, "a"));
	g_autofree char *b = text_short_id(json_text_at(pair, "b"));

	if (streq(purpose, "search") && state->status)
		console_progress("%s", state->status);
	else
		console_progress("%s %s against %s: round %d%s",
						 streq(purpose, "confirm") ? "confirming" : "comparing",
						 b, a, rounds + 1, state->rounds > 0 ? bound : "");
}

static Answer
measure(BisectOps *ops, const char *a, const char *b, const char *purpose,
		PairedRound *round)
{
	BisectState *state = (BisectState *) ops;
	g_autoptr(json_t) pair =
		json_pack("{s:s, s:s, s:s}", "a", a, "b", b, "purpose", purpose);
	double budget = state->bisect->experiment->budget;

	for (;;)
	{
		int number = find_cell(state, pair);
		const json_t *cell =
			number < 0 ? NULL : json_array_get(cells_of(state), number);
		const json_t *failure = cell_get(cell, failure);

		if (cell && has_round_to_give(state, number))
			return give_round(
				state, cell, g_array_index(state->given, int, number)++, round);
		if (failure && !tries_again(state, number))
			return json_number_at(failure, "side") == 0 ? ANSWER_A_FAILS
														: ANSWER_B_FAILS;
		if (budget > 0 && state->spent - state->spent_before >= budget)
			return ANSWER_STOP;

		show_progress(state, pair, cell);
		if (!(cell ? loop_run_round(state->loop, number, &state->error)
				   : add_cell(state, pair)))
			return ANSWER_STOP;
	}
}

static void
report(BisectOps *ops, const GPtrArray *commits,
	   const PosteriorSummary *summary)
{
	BisectState *state = (BisectState *) ops;
	g_autofree char *left =
		text_duration(summary->rounds_left * state->spent / state->rounds);
	g_autofree char *first = text_short_id(commits->pdata[summary->first]);

	g_free(state->status);
	state->status = g_strdup_printf(
		"%d of %u %s left; %.0f%% likely %s %s; about %s to go",
		summary->suspects, commits->len - 1,
		state->bisect->repository ? "commits" : "kernels",
		100 * summary->probability,
		summary->is_narrowest ? "at" : "at or before", first, left);
}

static char *
parent(BisectOps *ops, const char *id)
{
	return history_parent(((BisectState *) ops)->bisect->repository, id);
}

static GPtrArray *
merged(BisectOps *ops, const char *id)
{
	const Bisect *bisect = ((BisectState *) ops)->bisect;

	return history_merged(bisect->repository, id, bisect->paths);
}

static bool
is_explained(const BisectState *state, const json_t *pair)
{
	json_t *cell;
	size_t i;

	json_array_foreach(cells_of(state), i, cell)
	{
		if (json_equal(cell_get(cell, pair), pair) && cell_get(cell, explained))
			return true;
	}
	return false;
}

/* This adds new cells, since the stored ones have no builds after --resume. */
static void
explain_changes(BisectState *state, const json_t *changes)
{
	for (size_t i = 0; !state->error && i < json_array_size(changes); i++)
	{
		const json_t *change = json_array_get(changes, i);
		g_autoptr(json_t) pair =
			json_pack("{s:s, s:s, s:s}", "a", json_text_at(change, "before"),
					  "b", json_text_at(change, "first"), "purpose", "explain");

		if (!is_explained(state, pair) && add_cell(state, pair))
			loop_explain(state->loop,
						 (int) json_array_size(cells_of(state)) - 1,
						 &state->error);
	}
}

/* The position of each build that was tried, if it is in the list */
static json_t *
positions_of(const BisectState *state)
{
	const GPtrArray *commits = state->bisect->commits;
	json_t *positions = json_object();
	json_t *cell;
	size_t i;

	json_array_foreach(cells_of(state), i, cell)
		for (const char *const *side = ARGV("a", "b"); *side; side++)
		{
			const char *id = json_text_at(cell_get(cell, pair), *side);
			guint position;

			if (g_ptr_array_find_with_equal_func((GPtrArray *) commits, id,
												 g_str_equal, &position))
				json_put_number(positions, id, position);
		}
	return positions;
}

/* A report must be able to name commits without the repository. */
static json_t *
describe_commits(const BisectState *state)
{
	json_t *commits = json_object();
	json_t *cell;
	size_t i;

	json_array_foreach(cells_of(state), i, cell)
		for (const char *const *side = ARGV("a", "b");
			 state->bisect->repository && *side; side++)
		{
			const char *id = json_text_at(cell_get(cell, pair), *side);

			if (!json_object_get(commits, id))
				json_object_set_new(
					commits, id,
					repository_describe(state->bisect->repository, id));
		}
	return commits;
}

static void
count_stored_cells(BisectState *state)
{
	json_t *cell;
	size_t i;

	state->stored_cells = json_array_size(cells_of(state));
	json_array_foreach(cells_of(state), i, cell)
		state->spent_before += elapsed_of(cell).seconds;
}

void
bisect_describe(Experiment *experiment, const Repository *repository,
				const GPtrArray *commits, double margin)
{
	const Cell *cell = experiment->cells->pdata[0];
	json_t *definition = experiment->definition;

	json_put_text(definition, "label", cell->label);

	/* Only then is the time of one run the inverse of the rate. */
	if (workload_timed_unit(cell->workload) &&
		(cell->clients == 1 || cell->workload->measured != MEASURED_LOAD))
		json_put_text(definition, "timed", workload_timed_unit(cell->workload));
	paired_put_in_definition(definition, margin);
	json_put_text(definition, "repo", repository ? repository->dir : NULL);
	json_put_text(definition, "good", commits->pdata[0]);
	json_put_text(definition, "bad", commits->pdata[commits->len - 1]);
	json_put_number(definition, "candidates", commits->len - 1);
}

json_t *
bisect_run(const Bisect *bisect, const char *id, GError **error)
{
	g_autoptr(Loop) loop =
		loop_open(bisect->experiment, bisect->runner, id, error);
	g_autoptr(GArray) given = g_array_new(FALSE, TRUE, sizeof(int));
	g_autoptr(GHashTable) builds = g_hash_table_new_full(
		g_str_hash, g_str_equal, g_free, (GDestroyNotify) build_unref);
	g_autoptr(json_t) broken = json_object();
	BisectState state = {
		.ops = {measure, GUESSED_BUILD_COST, bisect->repository ? parent : NULL,
				bisect->repository && !bisect->stops_at_merges ? merged : NULL,
				report},
		.bisect = bisect,
		.loop = loop,
		.given = given,
		.builds = builds,
		.broken = broken};
	PairedRule rule =
		paired_rule_of_definition(bisect->experiment->definition, 1);
	json_t *outcome;

	if (!loop)
		return NULL;
	comparison_vary_rounds(bisect->experiment);
	count_stored_cells(&state);
	if (json_object_get(bisect->experiment->definition, "arguments"))
		console_note(
			"if this is interrupted, continue with: pgdyno bisect --resume %s",
			result_get(loop_result(loop), id));
	outcome = (bisect->repository || bisect->fixed
				   ? bisect_between_ends
				   : bisect_every_step)(&state.ops, bisect->commits, &rule);
	g_free(state.status);
	if (bisect->experiment->explains)
		explain_changes(&state, json_object_get(outcome, "changes"));

	/* parent() and merged() only return NULL on an interrupt. */
	if (!state.error)
		interrupt_check(&state.error);
	interrupt_acknowledge();
	json_object_set_new(bisect->experiment->definition, "outcome", outcome);
	json_object_set_new(bisect->experiment->definition, "commits",
						describe_commits(&state));
	json_object_set_new(bisect->experiment->definition, "positions",
						positions_of(&state));
	if (state.error)
		g_propagate_error(error, state.error);
	return loop_close(loop, error);
}
