/*
 * steps.c
 *	  Real builds and servers for a hunt, with the store as its journal.
 *
 * Each pair of builds that is compared for a purpose is a cell of the
 * result. The hunt is given the stored rounds of a pair before any new one is
 * measured, so a resumed hunt retraces its steps, and builds nothing for them.
 */
#include "bisect/steps.h"

#include <math.h>

#include "bisect/strategy.h"
#include "common/command.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "measure/loop.h"
#include "source/history.h"
#include "store/elapsed.h"

/* Until one has been timed, in rounds */
#define GUESSED_BUILD_COST 20

#define MOST_DATASETS 4

typedef struct Workbench
{
	Lab lab;
	const Bisect *bisect;
	Loop *loop;
	size_t stored_cells; /* from before a resumption; they take no more */
	GArray *given;		 /* of int: the rounds of each cell that the hunt had */
	json_t *broken;		 /* why a build cannot be made, by id */
	double spent;
	int rounds;
	double spent_before; /* the budget is for this command alone */
	char *status;
	GError *error;
} Workbench;

static json_t *
cells_of(const Workbench *bench)
{
	return json_object_get(loop_result(bench->loop), "cells");
}

static char *
spec_of(const Workbench *bench, const char *id)
{
	return g_strconcat(bench->bisect->repository ? "git:" : "", id, NULL);
}

/* The plan's cells keep their builds, so none is looked for twice. */
static Build *
held_build(const Plan *plan, const char *spec)
{
	for (guint i = 0; i < plan->cells->len; i++)
	{
		const Cell *cell = plan->cells->pdata[i];

		for (int side = 0; side < cell->nsides; side++)
			if (cell->sides[side].build &&
				streq(cell->sides[side].build->spec, spec))
				return build_ref(cell->sides[side].build);
	}
	return NULL;
}

/* A source that does not build is a finding; any other failure is an error. */
static Build *
get_build(Workbench *bench, const char *id, int side, json_t *record)
{
	g_autofree char *spec = spec_of(bench, id);
	Build *build = bench->bisect->fixed ? build_ref(bench->bisect->fixed)
										: held_build(bench->bisect->plan, spec);

	if (!build && !json_object_get(bench->broken, id))
		build = build_get(spec, bench->bisect->options, &bench->error);
	if (error_is(bench->error, DYNO_ERROR_UNBUILDABLE))
	{
		g_autofree char *name = text_short_id(id);

		console_note("%s does not build", name);
		json_put_text(bench->broken, id, bench->error->message);
		g_clear_error(&bench->error);
	}
	if (!build && !bench->error)
		json_object_set_new(record, "failure",
							json_pack("{s:i, s:O}", "side", side, "error",
									  json_object_get(bench->broken, id)));
	return build;
}

static bool
add_cell(Workbench *bench, json_t *pair)
{
	const Bisect *bisect = bench->bisect;
	const Cell *model = bisect->plan->cells->pdata[0];
	const char *purpose = json_text_at(pair, "purpose");
	g_autoptr(json_t) record = json_pack("{s:O}", "pair", pair);
	double start = clock_seconds();
	g_autoptr(Build) a = get_build(bench, json_text_at(pair, "a"), 0, record);
	g_autoptr(Build) b =
		a ? get_build(bench, json_text_at(pair, "b"), 1, record) : NULL;
	Cell *cell = NULL;

	if (bench->error ||
		(b && !workload_bind(model->workload, a, &bench->error)))
		return false;
	json_put_number(record, "build_seconds", clock_seconds() - start);
	if (b)
	{
		cell = plan_add_cell(bisect->plan, model->label, model->workload,
							 model->clients);
		cell->shares_data = bisect->share_data && streq(purpose, "search");
		cell_add_side(cell, a, bisect->settings, NULL);
		cell_add_side(cell, b, bisect->settings, NULL);
		cell->sides[0].kernel = bisect->fixed ? json_text_at(pair, "a") : NULL;
		cell->sides[1].kernel = bisect->fixed ? json_text_at(pair, "b") : NULL;

		/* An accident such as ANALYZE's sample must not confirm itself. */
		cell->most_datasets = streq(purpose, "confirm") ? 0 : MOST_DATASETS;
	}
	return loop_add_cell(bench->loop, cell, record, &bench->error);
}

/*
 * A failure that ended the hunt may have been the machine's, and mended since.
 */
static bool
tries_again(const Workbench *bench, size_t number)
{
	const json_t *cell = json_array_get(cells_of(bench), number);

	return number < bench->stored_cells &&
		   (!streq(json_text_at(json_object_get(cell, "pair"), "purpose"),
				   "search") ||
			json_number_at(json_object_get(cell, "failure"), "side") == 0);
}

static bool
has_round_to_give(const Workbench *bench, size_t number)
{
	return g_array_index(bench->given, int, number) <
		   effort_of(json_array_get(cells_of(bench), number)).rounds;
}

/*
 * The first cell of a pair that has something to tell, or can be visited; or
 * -1.
 */
static int
find_cell(Workbench *bench, const json_t *pair)
{
	json_t *cell;
	size_t i;

	g_array_set_size(bench->given, json_array_size(cells_of(bench)));
	json_array_foreach(cells_of(bench), i, cell)
	{
		if (json_equal(json_object_get(cell, "pair"), pair) &&
			(i >= bench->stored_cells ||
			 (json_object_get(cell, "failure") && !tries_again(bench, i)) ||
			 has_round_to_give(bench, i)))
			return (int) i;
	}
	return -1;
}

/* A kernel is built by its first boot. */
static double
seconds_to_open(const json_t *cell, const json_t *sample)
{
	return json_number_at(cell, "build_seconds") +
		   json_number_at(cell, "trial_seconds") + effort_of_boot(sample);
}

static Answer
give_round(Workbench *bench, const json_t *cell, size_t round,
		   PairedRound *given)
{
	const json_t *a =
		json_array_get(json_object_get(cell, "samples"), 2 * round);
	const json_t *b =
		json_array_get(json_object_get(cell, "samples"), 2 * round + 1);
	Metric metric = metric_of_plan(bench->bisect->plan->definition);
	g_autoptr(GArray) rounds = paired_rounds_of(cell, &metric);

	if (round >= rounds->len)
	{
		const char *name;
		json_t *value;

		refuse(
			&bench->error,
			"the samples have no metric \"%s\"" HINT "they have:", metric.name);
		json_object_foreach(json_object_get(a, "metrics"), name, value)
			error_append(&bench->error, " %s", name);
		return ANSWER_STOP;
	}

	*given = paired_rounds(rounds)[round];

	/* Only stored times may steer the hunt, or a resumed one would stray. */
	bench->spent +=
		json_number_at(json_object_get(a, "details"), "visit_seconds");
	bench->rounds++;
	if (round == 0 &&
		streq(json_text_at(json_object_get(cell, "pair"), "purpose"), "search"))
		bench->lab.build_cost =
			(bench->lab.build_cost +
			 seconds_to_open(cell, b) * bench->rounds / bench->spent) /
			2;
	return ANSWER_MEASURED;
}

static void
show_progress(const Workbench *bench, const json_t *pair, const json_t *cell)
{
	const char *purpose = json_text_at(pair, "purpose");
	int rounds = effort_of(cell).rounds;
	g_autofree char *left = text_duration((MOST_TEST_ROUNDS - rounds) *
										  bench->spent / MAX(bench->rounds, 1));
	g_autofree char *bound =
		g_strdup_printf("; at most %s for these two", left);
	g_autofree char *a = text_short_id(json_text_at(pair, "a"));
	g_autofree char *b = text_short_id(json_text_at(pair, "b"));

	if (streq(purpose, "search") && bench->status)
		console_progress("%s", bench->status);
	else
		console_progress("%s %s against %s: round %d%s",
						 streq(purpose, "confirm") ? "confirming" : "comparing",
						 b, a, rounds + 1, bench->rounds > 0 ? bound : "");
}

static Answer
measure(Lab *lab, const char *a, const char *b, const char *purpose,
		PairedRound *round)
{
	Workbench *bench = (Workbench *) lab;
	g_autoptr(json_t) pair =
		json_pack("{s:s, s:s, s:s}", "a", a, "b", b, "purpose", purpose);
	double budget = bench->bisect->plan->budget;

	for (;;)
	{
		int number = find_cell(bench, pair);
		const json_t *cell =
			number < 0 ? NULL : json_array_get(cells_of(bench), number);
		const json_t *failure = json_object_get(cell, "failure");

		if (cell && has_round_to_give(bench, number))
			return give_round(
				bench, cell, g_array_index(bench->given, int, number)++, round);
		if (failure && !tries_again(bench, number))
			return json_number_at(failure, "side") == 0 ? ANSWER_A_FAILS
														: ANSWER_B_FAILS;
		if (budget > 0 && bench->spent - bench->spent_before >= budget)
			return ANSWER_STOP;

		show_progress(bench, pair, cell);
		if (!(cell ? loop_visit(bench->loop, number, &bench->error)
				   : add_cell(bench, pair)))
			return ANSWER_STOP;
	}
}

static void
report(Lab *lab, const GPtrArray *line, const Belief *belief)
{
	Workbench *bench = (Workbench *) lab;
	g_autofree char *left =
		text_duration(belief->rounds_left * bench->spent / bench->rounds);
	g_autofree char *first = text_short_id(line->pdata[belief->first]);

	g_free(bench->status);
	bench->status = g_strdup_printf(
		"%d of %u %s left; %.0f%% on %s%s; about %s to go", belief->suspects,
		line->len - 1, bench->bisect->repository ? "commits" : "kernels",
		100 * belief->probability, belief->is_narrowest ? "" : "those up to ",
		first, left);
}

static char *
parent(Lab *lab, const char *id)
{
	return history_parent(((Workbench *) lab)->bisect->repository, id);
}

static GPtrArray *
merged(Lab *lab, const char *id)
{
	const Bisect *bisect = ((Workbench *) lab)->bisect;

	return history_merged(bisect->repository, id, bisect->paths);
}

static bool
is_explained(const Workbench *bench, const json_t *pair)
{
	json_t *cell;
	size_t i;

	json_array_foreach(cells_of(bench), i, cell)
	{
		if (json_equal(json_object_get(cell, "pair"), pair) &&
			json_is_true(json_object_get(cell, "explained")))
			return true;
	}
	return false;
}

/* In cells of their own: those of a resumed hunt have no builds any more. */
static void
explain_changes(Workbench *bench, const json_t *changes)
{
	for (size_t i = 0; !bench->error && i < json_array_size(changes); i++)
	{
		const json_t *change = json_array_get(changes, i);
		g_autoptr(json_t) pair =
			json_pack("{s:s, s:s, s:s}", "a", json_text_at(change, "before"),
					  "b", json_text_at(change, "first"), "purpose", "explain");

		if (!is_explained(bench, pair) && add_cell(bench, pair))
			loop_explain(bench->loop,
						 (int) json_array_size(cells_of(bench)) - 1,
						 &bench->error);
	}
}

/* Where each build that was tried stands on the line, if it is on it */
static json_t *
positions_of(const Workbench *bench)
{
	const GPtrArray *line = bench->bisect->line;
	json_t *positions = json_object();
	json_t *cell;
	size_t i;

	json_array_foreach(cells_of(bench), i, cell)
		for (const char *const *side = ARGV("a", "b"); *side; side++)
		{
			const char *id = json_text_at(json_object_get(cell, "pair"), *side);
			guint position;

			if (g_ptr_array_find_with_equal_func((GPtrArray *) line, id,
												 g_str_equal, &position))
				json_put_number(positions, id, position);
		}
	return positions;
}

/* A report must be able to name commits without the repository. */
static json_t *
describe_commits(const Workbench *bench)
{
	json_t *commits = json_object();
	json_t *cell;
	size_t i;

	json_array_foreach(cells_of(bench), i, cell)
		for (const char *const *side = ARGV("a", "b");
			 bench->bisect->repository && *side; side++)
		{
			const char *id = json_text_at(json_object_get(cell, "pair"), *side);

			if (!json_object_get(commits, id))
				json_object_set_new(
					commits, id,
					repository_describe(bench->bisect->repository, id));
		}
	return commits;
}

static void
take_stock(Workbench *bench)
{
	json_t *cell;
	size_t i;

	bench->stored_cells = json_array_size(cells_of(bench));
	json_array_foreach(cells_of(bench), i, cell)
		bench->spent_before += effort_of(cell).seconds;
}

json_t *
lab_run(const Bisect *bisect, const char *id, GError **error)
{
	g_autoptr(Loop) loop = loop_open(bisect->plan, bisect->station, id, error);
	g_autoptr(GArray) given = g_array_new(FALSE, TRUE, sizeof(int));
	g_autoptr(json_t) broken = json_object();
	Workbench bench = {.lab = {measure, GUESSED_BUILD_COST,
							   bisect->repository ? parent : NULL,
							   bisect->repository ? merged : NULL, report},
					   .bisect = bisect,
					   .loop = loop,
					   .given = given,
					   .broken = broken};
	PairedRule rule = paired_rule_of_plan(bisect->plan->definition, 1);
	json_t *outcome;

	if (!loop)
		return NULL;
	take_stock(&bench);
	console_note("if this is cut short, go on with: pgdyno bisect --resume %s",
				 json_text_at(loop_result(loop), "id"));
	outcome = (bisect->repository || bisect->fixed
				   ? hunt_between_ends
				   : hunt_every_step)(&bench.lab, bisect->line, &rule);
	g_free(bench.status);
	if (bisect->plan->explains)
		explain_changes(&bench, json_object_get(outcome, "changes"));

	/* parent() and merged() only return NULL on an interrupt. */
	if (!bench.error)
		interrupt_check(&bench.error);
	interrupt_acknowledge();
	json_object_set_new(bisect->plan->definition, "outcome", outcome);
	json_object_set_new(bisect->plan->definition, "commits",
						describe_commits(&bench));
	json_object_set_new(bisect->plan->definition, "positions",
						positions_of(&bench));
	if (bench.error)
		g_propagate_error(error, bench.error);
	return loop_close(loop, error);
}
