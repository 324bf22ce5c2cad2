/*
 * loop.c
 *	  Running an experiment, and storing its samples.
 *
 * A sample is stored as soon as it is taken, and is never dropped.  schedule.c
 * decides the order of the rounds, and the experiment's StopCheck when a cell
 * has had enough.
 */
#include "measure/loop.h"

#include <math.h>

#include "build/relink.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "measure/alternate.h"
#include "measure/budget.h"
#include "measure/explain_rounds.h"
#include "measure/schedule.h"
#include "measure/workspace.h"
#include "store/elapsed.h"
#include "store/machine.h"
#include "store/records.h"

/* How far a cell has got */
typedef struct CellState
{
	const Cell *cell;
	Method method;
	json_t *record; /* the cell in the result, with its samples */
	int rounds;

	bool closed;
	GString *status;
} CellState;

struct Loop
{
	const Experiment *experiment;
	int count;
	CellState *states;
	Store *store;
	Runner *runner;
	json_t *result;
	int cell_runs;

	double boot_seconds; /* in the latest round */
	bool warned_of_budget;
	json_t *not_relinked; /* the SPECs of which that was said, as keys */
};

void
loop_free(Loop *loop)
{
	for (int i = 0; i < loop->count; i++)
		g_string_free(loop->states[i].status, TRUE);
	g_free(loop->states);

	g_clear_pointer(&loop->store, store_close);
	json_decref(loop->result);
	json_decref(loop->not_relinked);
	g_free(loop);
}

static Loop *
loop_new(const Experiment *experiment, Runner *runner, GError **error)
{
	g_autoptr(Loop) loop = g_new0(Loop, 1);
	json_t *machine;

	loop->experiment = experiment;
	loop->runner = runner;
	loop->not_relinked = json_object();
	if (!(loop->store = store_open(error)) ||
		!(machine = runner->describe(runner, error)))
		return NULL;
	loop->result =
		json_pack("{s:s, s:o, s:O, s:[]}", "kind", experiment->kind, "machine",
				  machine, "plan", experiment->definition, "cells");
	return g_steal_pointer(&loop);
}

const json_t *
loop_result(const Loop *loop)
{
	return loop->result;
}

static StoredCell
stored_cell(const Loop *loop, int number)
{
	return (StoredCell){loop->store, result_get(loop->result, id), number,
						loop->states[number].record};
}

/* Takes over the record.  With no cell, it gets no rounds. */
static CellState *
add_cell_state(Loop *loop, const Cell *cell, json_t *record)
{
	loop->states = g_renew(CellState, loop->states, loop->count + 1);
	loop->states[loop->count] =
		(CellState){.cell = cell,
					.method = cell_method(loop->experiment, cell),
					.record = record,
					.closed = !cell,
					.status = g_string_new(NULL)};
	json_array_append_new(result_get(loop->result, cells), record);
	return &loop->states[loop->count++];
}

/*
 * In a comparison, a side that does not work is that cell's result, and the
 * other cells go on.  Takes over the error if so.
 */
static bool
fail_cell(Loop *loop, const StoredCell *stored, RunRequest *run, GError **error)
{
	CellState *state = &loop->states[stored->number];
	json_t *failure;

	/* A shutdown signals the servers too, and is no fault of theirs. */
	if (!interrupt_check(NULL))
	{
		g_clear_error(error);
		return interrupt_check(error);
	}
	if (run->failed_side == 1 && state->rounds == 0 &&
		error_is(*error, DYNO_ERROR_FAILED))
		alternate_check_failed_side(loop->runner, run, stored, error);
	if (state->cell->nsides == 1 || state->cell->pair_rounds > 0 ||
		run->failed_side < 0 || error_is_full_disk(*error) ||
		!(error_is(*error, DYNO_ERROR_FAILED) ||
		  error_is(*error, DYNO_ERROR_UNBUILDABLE)))
		return false;
	failure = json_pack("{s:i}", "side", run->failed_side);
	json_put_error(failure, "error", *error);
	cell_put(state->record, failure, failure);
	state->closed = true;
	g_clear_error(error);
	return store_update_cell(stored, error);
}

/* The report says so too, but by then the user has waited for it. */
static void
announce_not_relinked(const Loop *loop, const Cell *cell)
{
	if (cell->nsides == 1 || cell->microbench ||
		!cell_wants_relink(cell, &loop->experiment->method))
		return;
	for (int side = 0; side < cell->nsides; side++)
	{
		const Build *build = cell->sides[side].build;
		g_autofree char *why = NULL;

		if (build->can_relink || json_flag_at(loop->not_relinked, build->spec))
			continue;
		json_put_flag(loop->not_relinked, build->spec, true);
		console_note("%s cannot be relinked (%s), so a change of a few percent "
					 "may be due to code layout",
					 build->spec, why = relink_obstacle(build));
	}
}

/* The cell is not stored until it has opened. */
static bool
open_cell(Loop *loop, const Cell *cell, GError **error)
{
	CellState *state = add_cell_state(loop, cell, cell_describe(cell));
	const StoredCell unstored = {.number = loop->count - 1,
								 .record = state->record};
	g_auto(RunRequest) run = {.cell = cell, .method = state->method};
	double start = clock_seconds();

	announce_not_relinked(loop, cell);
	console_progress("trying %s", cell->label);
	if (!alternate_choose_method(loop->runner, &run, &unstored, error) &&
		!fail_cell(loop, &unstored, &run, error))
		return false;
	state->method = run.method;
	cell_put(state->record, trial_seconds, clock_seconds() - start);
	return true;
}

bool
loop_add_cell(Loop *loop, const Cell *cell, json_t *more, GError **error)
{
	StoredCell stored;

	if (!cell)
		add_cell_state(loop, NULL, json_object());
	else if (!open_cell(loop, cell, error))
	{
		/* What is not in the store must not be in the result. */
		g_string_free(loop->states[--loop->count].status, TRUE);
		json_array_remove(result_get(loop->result, cells), loop->count);
		return false;
	}
	stored = stored_cell(loop, loop->count - 1);
	json_object_update(stored.record, more);
	return store_update_cell(&stored, error);
}

/* Was a stored result measuring just what we are about to, on this machine? */
static bool
is_same_work(const json_t *ours, const json_t *stored)
{
	json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(ours, "cells"), i, cell)
	{
		const json_t *other =
			json_array_get(json_object_get(stored, "cells"), i);

		for (const char *const *key =
				 ARGV("label", "workload", "clients", "sides");
			 *key; key++)
			if (!json_equal(json_object_get(cell, *key),
							json_object_get(other, *key)))
				return false;
	}
	return !json_object_get(json_object_get(stored, "plan"), "slurm") &&
		   json_equal(json_object_get(ours, "machine"),
					  json_object_get(stored, "machine"));
}

static void
take_over(Loop *loop, const json_t *stored)
{
	json_copy_fields(loop->result, stored, ARGV("id"));
	for (int i = 0; i < loop->count; i++)
	{
		CellState *state = &loop->states[i];
		json_t *cell = json_array_get(json_object_get(stored, "cells"), i);

		json_copy_fields(state->record, cell, ARGV("samples", "incidents"));
		state->rounds = elapsed_of(cell).rounds;
		loop->cell_runs += state->rounds;
	}
	console_note("resuming %s, which has %d samples; --restart starts again",
				 json_text_at(stored, "id"), loop->cell_runs);
}

static bool
begin_or_resume(Loop *loop, GError **error)
{
	const Experiment *experiment = loop->experiment;
	g_autoptr(json_t) stored = NULL;

	if (experiment->resumes &&
		!store_load_latest(loop->store, experiment->kind,
						   experiment->definition, &stored, error))
		return false;
	if (!stored || streq(json_text_at(stored, "status"), "complete") ||
		!is_same_work(loop->result, stored))
		return store_begin(loop->store, loop->result, error);
	take_over(loop, stored);
	return true;
}

/* A machine that had to be booted is known only once it has been. */
static bool
learn_machine(Loop *loop, const json_t *record, GError **error)
{
	json_t *machine = result_get(loop->result, machine);
	json_t *side;
	size_t i;

	if (json_object_get(machine, "cpus"))
		return true;
	json_array_foreach(cell_get(record, sides), i, side)
		machine_copy_hardware(machine, side_get(side, machine));
	return !json_object_get(machine, "cpus") ||
		   store_set_machine(loop->store, result_get(loop->result, id), machine,
							 error);
}

/* A cell that is counted has no trial, so its first round describes it. */
static bool
learn_servers(const StoredCell *stored, json_t *samples, GError **error)
{
	bool is_changed = false;
	json_t *sample;
	size_t i;

	json_array_foreach(samples, i, sample)
	{
		json_t *details = sample_get(sample, details);

		json_object_update(json_array_get(cell_get(stored->record, sides), i),
						   json_object_get(details, "server"));
		is_changed |= json_object_del(details, "server") == 0;
	}
	return !is_changed || store_update_cell(stored, error);
}

/* No number of rounds would give a verdict on a metric that a side lacks. */
static bool
check_metric(const Loop *loop, const json_t *samples, GError **error)
{
	const json_t *definition = loop->experiment->definition;
	const char *name = json_text_at(definition, "metric");
	json_t *sample;
	size_t i;

	json_array_foreach(samples, i, sample)
	{
		g_autofree char *known = json_join_keys(sample_get(sample, metrics));

		if (name &&
			!json_is_number(json_object_get(sample_get(sample, metrics), name)))
			return refuse(error, "the samples have no metric \"%s\"", name) ||
				   error_hint(error, "they have: %s", known);
	}
	return true;
}

bool
loop_run_round(Loop *loop, int number, GError **error)
{
	const Experiment *experiment = loop->experiment;
	const StoredCell stored = stored_cell(loop, number);
	CellState *state = &loop->states[number];
	double start = clock_seconds();
	g_auto(RunRequest) run = {.cell = state->cell, .method = state->method};
	g_autoptr(json_t) samples = NULL;
	double took;
	json_t *sample;
	size_t i;

	run.method.repeat = state->rounds + 1;
	if (cell_has(state->record, ordinary_seconds) &&
		experiment->wants_long_rounds)
		run.method.seconds *=
			experiment->wants_long_rounds(loop->result, number) ? LONG_ROUND
																: SHORT_ROUND;
	samples = alternate_run_round(loop->runner, &run, &stored, error);
	took = clock_seconds() - start;
	loop->boot_seconds = 0;
	if (!samples)
		return fail_cell(loop, &stored, &run, error) &&
			   learn_machine(loop, state->record, error);
	if (!check_metric(loop, samples, error) ||
		!learn_servers(&stored, samples, error))
		return false;
	state->method.transactions = run.method.transactions;

	/* Building is no part of measuring, even when a boot hook does it. */
	json_array_foreach(samples, i, sample)
		loop->boot_seconds += elapsed_of_boot(sample);
	took -= loop->boot_seconds;
	loop->cell_runs++;
	state->rounds++;
	json_array_foreach(samples, i, sample)
	{
		sample_put(sample, round, state->rounds);
		json_put_number(sample_get(sample, details), "visit", loop->cell_runs);
		json_put_number(sample_get(sample, details), "visit_seconds", took);
	}
	json_array_extend(cell_get(state->record, samples), samples);
	state->closed = experiment->stop_check &&
					experiment->stop_check(loop->result, number, state->status);
	return store_add_samples(loop->store, stored.id, number, STORE_SAMPLES,
							 samples, error) &&
		   (!cell_must_alternate(state->cell) ||
			(store_update_cell(&stored, error) &&
			 learn_machine(loop, state->record, error)));
}

bool
loop_explain(Loop *loop, int number, GError **error)
{
	const CellState *state = &loop->states[number];
	const StoredCell stored = stored_cell(loop, number);

	return cell_get(state->record, failure) ||
		   explain_rounds_run(loop->runner, &stored, loop->result,
							  loop->experiment, state->cell, state->method,
							  error);
}

static bool
run_scheduled_round(void *arg, ScheduledRound *round, GError **error)
{
	Loop *loop = arg;
	const CellState *state = &loop->states[round->cell];
	const char *label = cell_get(state->record, label);

	if (isnan(round->seconds_left))
		console_progress("round 1: %s", label);
	else
	{
		g_autofree char *left = text_duration(round->seconds_left);

		console_progress("round %d: %s%s%s; %s %s to go", round->number, label,
						 state->status->len ? ": " : "", state->status->str,
						 loop->experiment->stop_check ? "at most" : "about",
						 left);
	}
	if (!loop_run_round(loop, round->cell, error))
		return false;
	round->is_last = state->closed;
	round->uncounted_seconds = loop->boot_seconds;
	return true;
}

static void
check_pace(void *arg, double seconds)
{
	const Loop *loop = arg;

	if (!loop->warned_of_budget)
		budget_warn_at_pace(loop->experiment, seconds);
}

static bool
run_rounds(Loop *loop, GError **error)
{
	const Experiment *experiment = loop->experiment;
	g_autofree CellProgress *cells = g_new(CellProgress, loop->count);
	const Schedule schedule = {.count = loop->count,
							   .cells = cells,
							   .min_rounds = experiment->min_rounds,
							   .max_rounds = experiment->max_rounds,
							   .budget = experiment->budget,
							   .run_round = run_scheduled_round,
							   .report_pace = check_pace,
							   .arg = loop};

	for (int i = 0; i < loop->count; i++)
	{
		Elapsed elapsed = elapsed_of(loop->states[i].record);
		g_autofree char *servers = cell_servers_key(loop->states[i].cell);

		cells[i] = (CellProgress){.rounds = elapsed.rounds,
								  .seconds = elapsed.seconds,
								  .closed = loop->states[i].closed,
								  .group = (int) g_quark_from_string(servers),
								  .repeats = loop->states[i].cell->pair_rounds};
	}
	if (!schedule_run(&schedule, error))
		return false;
	for (int i = 0; experiment->explains && i < loop->count; i++)
		if (!loop_explain(loop, i, error))
			return false;
	return true;
}

Loop *
loop_open(const Experiment *experiment, Runner *runner, const char *id,
		  GError **error)
{
	g_autoptr(Loop) loop = loop_new(experiment, runner, error);
	g_autoptr(json_t) stored = NULL;
	json_t *record;
	size_t i;

	/* Read it only now: it may have grown while we waited for the machine. */
	if (!loop || (id ? !(stored = store_load(loop->store, id, error))
					 : !store_begin(loop->store, loop->result, error)))
		return NULL;
	if (stored && json_object_get(result_get(loop->result, machine), "cpus") &&
		!machines_are_alike(result_get(loop->result, machine),
							json_object_get(stored, "machine")))
		console_warn("the machine or its kernel has changed since this began, "
					 "so a change may be of another size now");
	json_copy_fields(loop->result, stored, ARGV("id"));
	json_array_foreach(json_object_get(stored, "cells"), i, record)
	{
		add_cell_state(loop, NULL, json_incref(record));
		loop->cell_runs += elapsed_of(record).rounds;
	}
	return g_steal_pointer(&loop);
}

json_t *
loop_close(Loop *loop, GError **error)
{
	const char *id = result_get(loop->result, id);

	if (*error)
	{
		store_finish(loop->store, id, loop->experiment->definition, *error,
					 NULL);
		if (loop->cell_runs > 0)
			console_note("the samples so far are kept: pgdyno report %s", id);
		return NULL;
	}
	console_progress_done();
	return store_finish(loop->store, id, loop->experiment->definition, NULL,
						error)
			   ? store_load(loop->store, id, error)
			   : NULL;
}

json_t *
loop_run(const Experiment *experiment, Runner *runner, GError **error)
{
	g_autoptr(Loop) loop = loop_new(experiment, runner, error);

	if (!loop)
		return NULL;
	loop->warned_of_budget = budget_warn_at_start(experiment);
	for (guint i = 0; i < experiment->cells->len; i++)
		if (!open_cell(loop, experiment->cells->pdata[i], error))
			return NULL;
	if (!begin_or_resume(loop, error))
		return NULL;
	run_rounds(loop, error);
	return loop_close(loop, error);
}
