/*
 * explain_rounds.c
 *	  The rounds that explain a cell, and do not count toward its verdict.
 *
 * A profiler slows a server, so they are kept apart from the samples.  Their
 * number depends on the clock and never on what they show, which lets an
 * explanation use ordinary intervals.
 */
#include "measure/explain_rounds.h"

#include <math.h>

#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "measure/alternate.h"
#include "measure/schedule.h"
#include "store/records.h"
#include "workload/metric_table.h"

#define ROUNDS_ALONE 2
#define FEWEST_ROUNDS 6
#define MOST_ROUNDS 10
#define ENOUGH_SECONDS 90.0

/* Under callgrind, a longer transaction would take minutes to count. */
#define LONGEST_COUNTED_MS 250
#define COUNT_REPEATS 2

/* For each side in a round.  An odd rate keeps out of step with timers. */
#define WANTED_SAMPLES 6000
#define FASTEST_HERTZ 4999

/* Wait events are sampled for so many times a round's length, up to a limit. */
#define SAMPLED_ROUNDS 5
#define LONGEST_SAMPLED_SECONDS 3.0

typedef struct ExplainState
{
	Runner *runner;
	const StoredCell *stored;
	const Cell *cell;
	Method method;
	json_t *evidence; /* the samples so far */

	/* Why there are no "plans", "profile", "waits", "counts" or more "rounds"
	 */
	json_t *gaps;
} ExplainState;

/* By any earlier round of the same work: a bisect's are in other cells. */
static int
choose_hertz(const json_t *result, const char *label)
{
	double busiest = 0;
	json_t *cell;
	json_t *sample;
	size_t i;
	size_t j;

	json_array_foreach(result_get(result, cells), i, cell)
		json_array_foreach(cell_get(cell, samples), j, sample)
		{
			if (streq(cell_get(cell, label), label))
				busiest = fmax(busiest, metrics_get(sample_get(sample, metrics),
													cpu_seconds));
		}
	return (int) fmin(WANTED_SAMPLES / busiest, FASTEST_HERTZ) | 1;
}

static bool
note_gap(const ExplainState *state, const char *what, const char *cause,
		 GError **error)
{
	json_put_text(state->gaps, what, cause);
	json_object_set(state->stored->record, "gaps", state->gaps);
	return interrupt_check(error);
}

/* A full disk is an error, so that the rounds can be run again later. */
static bool
note_failure(const ExplainState *state, const char *what, const GError *problem,
			 GError **error)
{
	g_autofree char *cause = error_text(problem);

	if (!error_is_full_disk(problem))
		return note_gap(state, what, cause, error);
	return fail(error, "%s", problem->message) || error_inherit(error, problem);
}

static bool
take_plans(const ExplainState *state, GError **error)
{
	g_auto(RunRequest) run = {
		.kind = RUN_QUERY_PLANS, .cell = state->cell, .method = state->method};
	g_autoptr(GError) problem = NULL;
	json_t *plans = runner_ask(state->runner, &run, state->stored, &problem);

	if (!plans)
		return note_failure(state, "plans", problem, error);
	json_object_set_new(state->stored->record, "plans", plans);
	return store_update_cell(state->stored, error);
}

static bool
take_round(void *arg, ScheduledRound *round, GError **error)
{
	ExplainState *state = arg;
	const StoredCell *stored = state->stored;
	g_auto(RunRequest) run = {.cell = state->cell, .method = state->method};
	g_autoptr(GError) problem = NULL;
	g_autoptr(json_t) samples = NULL;
	json_t *sample;
	size_t i;

	if (!isnan(round->seconds_left))
	{
		g_autofree char *left = text_duration(round->seconds_left);

		console_progress("explaining %s: about %s to go", state->cell->label,
						 left);
	}
	if (!(samples = alternate_run_round(state->runner, &run, stored, &problem)))
	{
		round->is_last = true;
		return note_failure(state, "rounds", problem, error);
	}
	if (run.unprofiled)
	{
		state->method.profile_hertz = 0;
		if (!note_gap(state, "profile", run.unprofiled, error))
			return false;
	}
	json_array_foreach(samples, i, sample)
		sample_put(sample, round, round->number);
	json_array_extend(state->evidence, samples);
	return store_add_samples(stored->store, stored->id, stored->number,
							 STORE_EVIDENCE, samples, error);
}

static bool
take_rounds(ExplainState *state, GError **error)
{
	const Schedule schedule = {
		.count = 1,
		.cells = &(CellProgress){0},
		.min_rounds = FEWEST_ROUNDS,
		.max_rounds = state->cell->nsides == 1 ? ROUNDS_ALONE : MOST_ROUNDS,
		.budget = ENOUGH_SECONDS,
		.run_round = take_round,
		.arg = state};

	return schedule_run(&schedule, error);
}

/*
 * This takes a round of its own, since the sampler's backend would show in the
 * profile and the counters.  The sides run whole, so that a session is never
 * idle for the other's sake.
 */
static bool
take_waits(const ExplainState *state, GError **error)
{
	g_auto(RunRequest) run = {.cell = state->cell, .method = state->method};
	g_autoptr(GError) problem = NULL;
	g_autoptr(json_t) samples = NULL;
	json_t *sample;
	size_t i;

	if (run.method.load_transactions > 0 ||
		state->cell->microbench != MICROBENCH_NONE)
		return note_gap(state, "waits", "this work has no sessions", error);
	if (json_object_get(state->gaps, "rounds"))
		return true;
	run.method.kind = METHOD_WHOLE;
	run.method.samples_waits = true;
	run.method.profile_hertz = 0;
	run.method.seconds = CLAMP(LONGEST_SAMPLED_SECONDS, run.method.seconds,
							   SAMPLED_ROUNDS * run.method.seconds);
	if (!(samples = alternate_run_round(state->runner, &run, state->stored,
										&problem)))
		return note_failure(state, "waits", problem, error);
	cell_put(state->stored->record, waits, json_array());
	json_array_foreach(samples, i, sample)
		json_array_append(
			cell_get(state->stored->record, waits),
			json_object_get(sample_get(sample, details), "sampled"));
	return true;
}

static bool
check_length(const ExplainState *state, GError **error)
{
	json_t *sample;
	size_t i;

	json_array_foreach(state->evidence, i, sample)
	{
		if (metrics_get(sample_get(sample, metrics), p50_ms) >
			LONGEST_COUNTED_MS)
			return fail(error, "the transactions are long") ||
				   error_hint(error,
							  "--metric instructions counts them anyway");
	}
	return true;
}

/* Returns a cell's record with only a counter and samples. */
static json_t *
count_cell(const ExplainState *state, GError **error)
{
	g_auto(RunRequest) run = {.kind = RUN_CHOOSE_METHOD,
							  .cell = state->cell,
							  .method = {.kind = METHOD_COUNTS}};
	g_autoptr(json_t) description = NULL;
	g_autoptr(json_t) counts = json_pack("{s:[]}", "samples");

	if (!check_length(state, error) ||
		!(description = runner_ask(state->runner, &run, state->stored, error)))
		return NULL;
	console_progress("counting the instructions of %s", state->cell->label);
	cell_put(counts, counter, cell_get(description, counter));
	run.kind = RUN_ROUND;
	while (run.method.repeat++ < COUNT_REPEATS)
	{
		g_autoptr(json_t) samples =
			runner_ask(state->runner, &run, state->stored, error);

		if (!samples)
			return NULL;
		json_array_extend(cell_get(counts, samples), samples);
	}
	return g_steal_pointer(&counts);
}

static bool
take_counts(const ExplainState *state, const Experiment *experiment,
			GError **error)
{
	g_autoptr(json_t) record = json_copy(state->stored->record);
	g_autoptr(GError) problem = NULL;
	json_t *counts;

	cell_put(record, evidence, json_incref(state->evidence));
	if (state->cell->nsides == 1 || cell_must_alternate(state->cell) ||
		cell_get(record, counter) || !experiment->needs_counts(record))
		return true;
	if (!(counts = count_cell(state, &problem)))
		return note_failure(state, "counts", problem, error);
	cell_put(state->stored->record, counts, counts);
	return true;
}

/* A cell that was counted is explained by timed rounds too. */
static bool
choose_timed_method(ExplainState *state, const Experiment *experiment,
					GError **error)
{
	g_auto(RunRequest) run = {.kind = RUN_CHOOSE_METHOD,
							  .cell = state->cell,
							  .method = experiment->method};
	g_autoptr(json_t) description = NULL;

	run.method.kind = METHOD_AUTO;
	description = runner_ask(state->runner, &run, state->stored, error);
	state->method = run.method;
	return description != NULL;
}

bool
explain_rounds_run(Runner *runner, const StoredCell *stored,
				   const json_t *result, const Experiment *experiment,
				   const Cell *cell, Method method, GError **error)
{
	g_autoptr(json_t) gaps = json_object();
	g_autoptr(json_t) evidence = json_array();
	ExplainState state = {runner, stored, cell, method, evidence, gaps};

	if (method.kind == METHOD_COUNTS &&
		!choose_timed_method(&state, experiment, error))
		return false;
	state.method.profile_hertz = choose_hertz(result, cell->label);

	/*
	 * A sandbox shows the new program under the installed one's name, and perf
	 * would take its symbols from the wrong file.
	 */
	for (int side = 0; side < cell->nsides; side++)
		state.method.relink &= !cell->sides[side].build->confined;

	console_progress("explaining %s", cell->label);
	if (!take_plans(&state, error) || !take_rounds(&state, error) ||
		!take_waits(&state, error) || !take_counts(&state, experiment, error))
		return false;
	cell_put(stored->record, explained, true);
	return store_update_cell(stored, error);
}
