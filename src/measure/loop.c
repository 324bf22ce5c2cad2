/*
 * loop.c
 *	  The one measuring loop.
 *
 * A round visits every open cell once, in an order of its own, so that a
 * machine whose speed drifts favours none.  A sample is stored as soon as it
 * is taken, and never dropped.
 */
#include "measure/loop.h"

#include "common/command.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "measure/alternate.h"
#include "measure/budget.h"
#include "measure/explain_rounds.h"
#include "store/elapsed.h"
#include "store/machine.h"

/* How far a cell has got */
typedef struct Track
{
	const Cell *cell;
	Method method;
	json_t *record; /* the cell in the result, with its samples */
	int rounds;
	double seconds; /* that they took */
	bool closed;
	GString *status;
} Track;

struct Loop
{
	const Plan *plan;
	int count;
	Track *tracks;
	Store *store;
	Station *station;
	json_t *result;
	int visits;
	double spent;
	bool warned_of_budget;
};

void
loop_free(Loop *loop)
{
	for (int i = 0; i < loop->count; i++)
		g_string_free(loop->tracks[i].status, TRUE);
	g_free(loop->tracks);

	g_clear_pointer(&loop->store, store_close);
	json_decref(loop->result);
	g_free(loop);
}

static Loop *
loop_new(const Plan *plan, Station *station, GError **error)
{
	g_autoptr(Loop) loop = g_new0(Loop, 1);
	json_t *machine;

	loop->plan = plan;
	loop->station = station;
	if (!(loop->store = store_open(error)) ||
		!(machine = station->describe(station, error)))
		return NULL;
	loop->result =
		json_pack("{s:s, s:o, s:O, s:[]}", "kind", plan->kind, "machine",
				  machine, "plan", plan->definition, "cells");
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
	return (StoredCell){loop->store, json_text_at(loop->result, "id"), number,
						loop->tracks[number].record};
}

/* Takes over the record.  With no cell, the track is closed. */
static Track *
add_track(Loop *loop, const Cell *cell, json_t *record)
{
	loop->tracks = g_renew(Track, loop->tracks, loop->count + 1);
	loop->tracks[loop->count] = (Track){.cell = cell,
										.method = loop->plan->method,
										.record = record,
										.closed = !cell,
										.status = g_string_new(NULL)};
	json_array_append_new(json_object_get(loop->result, "cells"), record);
	return &loop->tracks[loop->count++];
}

/*
 * In a comparison, a side that does not work is that cell's result, and the
 * other cells go on.  Takes over the error if so.
 */
static bool
fail_cell(Loop *loop, const StoredCell *stored, Errand *errand, GError **error)
{
	Track *track = &loop->tracks[stored->number];
	json_t *failure;

	/* A shutdown signals the servers too, and is no fault of theirs. */
	if (!interrupt_check(NULL))
	{
		g_clear_error(error);
		return interrupt_check(error);
	}
	if (errand->culprit == 1 && track->rounds == 0 &&
		error_is(*error, DYNO_ERROR_FAILED))
		turns_check_blame(loop->station, errand, stored, error);
	if (track->cell->nsides == 1 || errand->culprit < 0 ||
		error_is_full_disk(*error) ||
		!(error_is(*error, DYNO_ERROR_FAILED) ||
		  error_is(*error, DYNO_ERROR_UNBUILDABLE)))
		return false;
	failure = json_pack("{s:i}", "side", errand->culprit);
	json_put_text(failure, "error", (*error)->message);
	json_object_set_new(track->record, "failure", failure);
	track->closed = true;
	g_clear_error(error);
	return store_update_cell(stored, error);
}

/* The cell is not stored until it has opened. */
static bool
open_cell(Loop *loop, const Cell *cell, GError **error)
{
	Track *track = add_track(loop, cell, cell_describe(cell));
	const StoredCell unstored = {.number = loop->count - 1,
								 .record = track->record};
	g_auto(Errand) errand = {.cell = cell, .method = track->method};
	double start = clock_seconds();

	console_progress("trying %s", cell->label);
	if (!turns_choose(loop->station, &errand, &unstored, error) &&
		!fail_cell(loop, &unstored, &errand, error))
		return false;
	track->method = errand.method;
	json_put_number(track->record, "trial_seconds", clock_seconds() - start);
	return true;
}

bool
loop_add_cell(Loop *loop, const Cell *cell, json_t *more, GError **error)
{
	StoredCell stored;

	if (!cell)
		add_track(loop, NULL, json_object());
	else if (!open_cell(loop, cell, error))
	{
		/* What is not in the store must not be in the result. */
		g_string_free(loop->tracks[--loop->count].status, TRUE);
		json_array_remove(json_object_get(loop->result, "cells"), loop->count);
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
		Track *track = &loop->tracks[i];
		json_t *cell = json_array_get(json_object_get(stored, "cells"), i);
		Effort effort = effort_of(cell);

		json_copy_fields(track->record, cell, ARGV("samples", "incidents"));
		track->rounds = effort.rounds;
		track->seconds = effort.seconds;
		track->closed = track->rounds >= loop->plan->max_rounds;
		loop->visits += track->rounds;
		loop->spent += track->seconds;
	}
	console_note("resuming %s, which has %d samples; --restart begins afresh",
				 json_text_at(stored, "id"), loop->visits);
}

static bool
begin_or_resume(Loop *loop, GError **error)
{
	const Plan *plan = loop->plan;
	g_autoptr(json_t) stored = NULL;

	if (plan->resumes && !store_load_latest(loop->store, plan->kind,
											plan->definition, &stored, error))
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
	json_t *machine = json_object_get(loop->result, "machine");
	json_t *side;
	size_t i;

	if (json_object_get(machine, "cpus"))
		return true;
	json_array_foreach(json_object_get(record, "sides"), i, side)
		machine_copy_hardware(machine, json_object_get(side, "machine"));
	return !json_object_get(machine, "cpus") ||
		   store_set_machine(loop->store, json_text_at(loop->result, "id"),
							 machine, error);
}

bool
loop_visit(Loop *loop, int number, GError **error)
{
	const Plan *plan = loop->plan;
	const StoredCell stored = stored_cell(loop, number);
	Track *track = &loop->tracks[number];
	double start = clock_seconds();
	g_auto(Errand) errand = {.cell = track->cell, .method = track->method};
	g_autoptr(json_t) samples =
		turns_visit(loop->station, &errand, &stored, error);
	double took = clock_seconds() - start;
	json_t *sample;
	size_t i;

	if (!samples)
		return fail_cell(loop, &stored, &errand, error) &&
			   learn_machine(loop, track->record, error);

	/* Building is no part of measuring, even when a boot hook does it. */
	json_array_foreach(samples, i, sample)
		took -= effort_of_boot(sample);
	loop->visits++;
	loop->spent += took;
	track->rounds++;
	track->seconds += took;
	json_array_foreach(samples, i, sample)
	{
		json_put_number(sample, "round", track->rounds);
		json_put_number(json_object_get(sample, "details"), "visit",
						loop->visits);
		json_put_number(json_object_get(sample, "details"), "visit_seconds",
						took);
	}
	json_array_extend(json_object_get(track->record, "samples"), samples);
	track->closed =
		(plan->judge && plan->judge(loop->result, number, track->status)) ||
		track->rounds >= plan->max_rounds;
	return store_add_samples(loop->store, stored.id, number, STORE_SAMPLES,
							 samples, error) &&
		   (!cell_has_states(track->cell) ||
			(store_update_cell(&stored, error) &&
			 learn_machine(loop, track->record, error)));
}

bool
loop_explain(Loop *loop, int number, GError **error)
{
	const Track *track = &loop->tracks[number];
	const StoredCell stored = stored_cell(loop, number);

	return json_object_get(track->record, "failure") ||
		   evidence_gather(loop->station, &stored, loop->result, track->cell,
						   track->method, error);
}

/* At the pace so far: the time for every open cell to reach a round. */
static double
seconds_until(const Loop *loop, int round)
{
	double seconds = 0;

	for (const Track *track = loop->tracks; track < loop->tracks + loop->count;
		 track++)
		if (!track->closed && track->rounds < round)
			seconds += (double) (round - track->rounds) *
					   (track->rounds > 0 ? track->seconds / track->rounds
										  : loop->spent / MAX(loop->visits, 1));
	return seconds;
}

static void
show_progress(const Loop *loop, int number)
{
	const Plan *plan = loop->plan;
	const Track *track = &loop->tracks[number];
	const char *label = json_text_at(track->record, "label");
	double seconds = seconds_until(loop, plan->max_rounds);
	g_autofree char *left = NULL;

	if (plan->budget > 0)
		seconds = MIN(seconds, MAX(plan->budget - loop->spent,
								   seconds_until(loop, plan->min_rounds)));
	left = text_duration(seconds);
	if (loop->visits == 0)
		console_progress("round 1: %s", label);
	else
		console_progress("round %d: %s%s%s; %s %s to go", track->rounds + 1,
						 label, track->status->len ? ": " : "",
						 track->status->str, plan->judge ? "at most" : "about",
						 left);
}

static bool
wants_round(const Loop *loop, int round)
{
	const Plan *plan = loop->plan;
	bool any_open = false;

	for (int i = 0; i < loop->count; i++)
		any_open |= !loop->tracks[i].closed;
	return any_open &&
		   (round <= plan->min_rounds || plan->budget == 0 ||
			loop->spent + seconds_until(loop, round) <= plan->budget);
}

static bool
run_rounds(Loop *loop, GError **error)
{
	g_autofree int *order = g_new(int, loop->count);
	Prng prng = prng_seeded(g_random_int());

	for (int round = 1; wants_round(loop, round); round++)
	{
		prng_order(&prng, order, loop->count);
		for (int i = 0; i < loop->count; i++)
		{
			const Track *track = &loop->tracks[order[i]];

			if (track->closed || track->rounds >= round)
				continue;
			show_progress(loop, order[i]);
			if (!loop_visit(loop, order[i], error))
				return false;
		}
		if (round == 1 && !loop->warned_of_budget)
			budget_warn_at_pace(loop->plan, seconds_until(loop, 2));
	}
	for (int i = 0; loop->plan->explains && i < loop->count; i++)
		if (!loop_explain(loop, i, error))
			return false;
	return true;
}

Loop *
loop_open(const Plan *plan, Station *station, const char *id, GError **error)
{
	g_autoptr(Loop) loop = loop_new(plan, station, error);
	g_autoptr(json_t) stored = NULL;
	json_t *record;
	size_t i;

	/* It is read only now: while we waited for our turn, it may have grown. */
	if (!loop || (id ? !(stored = store_load(loop->store, id, error))
					 : !store_begin(loop->store, loop->result, error)))
		return NULL;
	if (stored &&
		json_object_get(json_object_get(loop->result, "machine"), "cpus") &&
		!machines_are_alike(json_object_get(loop->result, "machine"),
							json_object_get(stored, "machine")))
		console_warn("the machine or its kernel has changed since this began, "
					 "so a change may be of another size now");
	json_copy_fields(loop->result, stored, ARGV("id"));
	json_array_foreach(json_object_get(stored, "cells"), i, record)
	{
		add_track(loop, NULL, json_incref(record));
		loop->visits += effort_of(record).rounds;
	}
	return g_steal_pointer(&loop);
}

json_t *
loop_close(Loop *loop, GError **error)
{
	const char *id = json_text_at(loop->result, "id");

	if (*error)
	{
		store_finish(loop->store, id, loop->plan->definition, *error, NULL);
		if (loop->visits > 0)
			console_note("the samples so far are kept: pgdyno report %s", id);
		return NULL;
	}
	console_progress_done();
	return store_finish(loop->store, id, loop->plan->definition, NULL, error)
			   ? store_load(loop->store, id, error)
			   : NULL;
}

json_t *
loop_run(const Plan *plan, Station *station, GError **error)
{
	g_autoptr(Loop) loop = loop_new(plan, station, error);

	if (!loop)
		return NULL;
	loop->warned_of_budget = budget_warn_at_start(plan);
	for (guint i = 0; i < plan->cells->len; i++)
		if (!open_cell(loop, plan->cells->pdata[i], error))
			return NULL;
	if (!begin_or_resume(loop, error))
		return NULL;
	run_rounds(loop, error);
	return loop_close(loop, error);
}
