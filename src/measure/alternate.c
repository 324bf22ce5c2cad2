/*
 * alternate.c
 *	  Running a round, with the sides together or one after the other.
 *
 * Sides that need different kernels or settings of the machine cannot be up
 * together, so they alternate.  The machine is booted or prepared for every
 * sample, even if it is in the right state already.  Otherwise the random
 * effects of one boot, such as the memory layout, would bias every round.
 */
#include "measure/alternate.h"

#include "common/json.h"
#include "measure/method.h"
#include "store/records.h"

static json_t *
side_record(const StoredCell *stored, size_t side)
{
	return json_array_get(cell_get(stored->record, sides), side);
}

/* The description's servers are those of the sides from "first" on. */
static void
record_choice(const StoredCell *stored, json_t *description, int first)
{
	json_t *server;
	size_t i;

	json_array_foreach(json_object_get(description, "servers"), i, server)
		json_object_update(side_record(stored, first + i), server);
	json_object_del(description, "servers");
	json_object_update(stored->record, description);
}

static bool
has_one_build(const Cell *cell)
{
	return streq(cell->sides[0].build->prefix, cell->sides[1].build->prefix);
}

bool
alternate_choose_method(Runner *runner, RunRequest *run,
						const StoredCell *stored, GError **error)
{
	g_autoptr(json_t) description = NULL;

	if (cell_must_alternate(run->cell))
	{
		method_fit(run->cell->workload, &run->method);
		return !run->method.pgbench || has_one_build(run->cell) ||
			   refuse(error,
					  "each side would be driven by its own pgbench, and that "
					  "would count") ||
			   error_hint(
				   error,
				   "give A and B the same build, or use pgdyno's driver");
	}
	run->kind = RUN_CHOOSE_METHOD;
	if (!(description = runner_ask(runner, run, stored, error)))
		return false;
	record_choice(stored, description, 0);
	return true;
}

static json_t *
run_side(Runner *runner, RunRequest *run, int side, const StoredCell *stored,
		 GError **error)
{
	const Cell *cell = run->cell;
	Cell alone = cell_side_alone(cell, side);
	g_auto(RunRequest) request = {.kind = RUN_SIDE_ALONE,
								  .cell = &alone,
								  .method = run->method,
								  .seed = run->seed};
	g_autoptr(json_t) answer = NULL;
	json_t *sample;

	/* One program has one layout on both sides. */
	request.method.relink &= !has_one_build(cell);
	if (!(answer = runner_ask(runner, &request, stored, error)))
	{
		/*
		 * A kernel that keeps hanging is skipped, like one that does not build.
		 */
		if (alone.sides[0].kernel && error_is(*error, DYNO_ERROR_LOST))
		{
			error_recast(error, DYNO_ERROR_LOST, DYNO_ERROR_UNBUILDABLE);
			request.failed_side = 0;
		}
		run->failed_side = request.failed_side < 0 ? -1 : side;
		return NULL;
	}
	if (!run->unprofiled)
		run->unprofiled = g_steal_pointer(&request.unprofiled);
	record_choice(stored, json_object_get(answer, "description"), side);
	json_object_set(side_record(stored, side), "machine",
					json_object_get(answer, "machine"));
	sample = json_object_get(answer, "sample");
	sample_put(sample, side, side);
	return json_incref(sample);
}

json_t *
alternate_run_round(Runner *runner, RunRequest *run, const StoredCell *stored,
					GError **error)
{
	int first = g_random_boolean();
	g_autoptr(json_t) earlier = NULL;
	g_autoptr(json_t) later = NULL;
	json_t *unpaired;

	run->kind = RUN_ROUND;
	if (!cell_must_alternate(run->cell))
		return runner_ask(runner, run, stored, error);

	run->seed = g_random_int() | 1;
	if (!(earlier = run_side(runner, run, first, stored, error)))
		return NULL;

	/* It is kept, though without its partner it will never count. */
	json_append_at(stored->record, "unpaired", json_incref(earlier));
	if (!store_update_cell(stored, error) ||
		!(later = run_side(runner, run, 1 - first, stored, error)))
		return NULL;
	unpaired = cell_get(stored->record, unpaired);
	json_array_remove(unpaired, json_array_size(unpaired) - 1);
	json_object_set_new(json_object_get(later, "details"), "first",
						json_false());
	return first == 0 ? json_pack("[O, O]", earlier, later)
					  : json_pack("[O, O]", later, earlier);
}

void
alternate_check_failed_side(Runner *runner, RunRequest *failed,
							const StoredCell *stored, GError **error)
{
	Cell alone = cell_side_alone(failed->cell, 0);
	g_auto(RunRequest) run = {
		.kind = cell_must_alternate(&alone) ? RUN_SIDE_ALONE : RUN_ROUND,
		.cell = &alone,
		.method = method_brief(&alone, &failed->method)};
	g_autoptr(GError) problem = NULL;
	g_autoptr(json_t) answer = runner_ask(runner, &run, stored, &problem);

	if (answer)
		return;
	failed->failed_side = run.failed_side;
	g_clear_error(error);
	g_propagate_error(error, g_steal_pointer(&problem));
}
