/*
 * slurm_array.c
 *	  A result whose cells are measured by the jobs of a Slurm array.
 *
 * The jobs never open the store; the submitting machine imports their results.
 * All other state is in the shared directory or in Slurm's queue, so a command
 * can exit at any point and a later one can continue.
 */
#include "remote/slurm_array.h"

#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "remote/slurm.h"
#include "remote/slurm_dir.h"
#include "store/export.h"
#include "store/machine.h"
#include "store/records.h"
#include "store/store.h"

#define MEASURED "measured"

struct SlurmArray
{
	Store *store;
	json_t *result; /* may lack the samples of cells imported earlier */
	const char *id;
	char *name; /* of its jobs */
	char *dir;
};

void
slurm_array_free(SlurmArray *array)
{
	g_clear_pointer(&array->store, store_close);
	json_decref(array->result);
	g_free(array->name);
	g_free(array->dir);
	g_free(array);
}

static json_t *
definition_of(const SlurmArray *array)
{
	return result_get(array->result, plan);
}

static json_t *
cells_of(const SlurmArray *array)
{
	return result_get(array->result, cells);
}

static void
set_names(SlurmArray *array)
{
	array->id = result_get(array->result, id);
	array->name = g_strconcat("pgdyno-", array->id, NULL);
	array->dir =
		path_join(json_text_at(definition_of(array), "shared"), array->name);
}

SlurmArray *
slurm_array_begin(const Experiment *experiment,
				  const char *const *sbatch_options, GError **error)
{
	g_autoptr(SlurmArray) array = g_new0(SlurmArray, 1);
	g_autofree char *shared = slurm_dir_parent(error);

	if (!shared || !(array->store = store_open(error)))
		return NULL;
	array->result =
		json_pack("{s:s, s:{}, s:o}", "kind", experiment->kind, "machine",
				  "plan", json_copy(experiment->definition));
	json_object_update_new(definition_of(array),
						   json_pack("{s:b, s:o}", "slurm", true,
									 "sbatch_options",
									 json_from_strings(sbatch_options)));
	json_put_text(definition_of(array), "shared", shared);
	for (guint i = 0; i < experiment->cells->len; i++)
		json_append_at(array->result, "cells",
					   cell_describe(experiment->cells->pdata[i]));
	if (!store_begin(array->store, array->result, error))
		return NULL;
	set_names(array);
	if (slurm_dir_write(array->dir, experiment, error))
		return g_steal_pointer(&array);
	store_finish(array->store, array->id, definition_of(array), *error, NULL);
	tree_remove(array->dir, NULL);
	return NULL;
}

SlurmArray *
slurm_array_open(const char *id, GError **error)
{
	g_autoptr(SlurmArray) array = g_new0(SlurmArray, 1);
	g_autoptr(json_t) like = json_pack("{s:b}", "slurm", true);

	if (!(array->store = store_open(error)) ||
		(id ? !(array->result = store_load(array->store, id, error))
			: !store_load_latest(array->store, NULL, like, &array->result,
								 error)))
		return NULL;

	/* An imported one names a directory that we did not make. */
	if (!json_text_at(definition_of(array), "shared") ||
		result_get(array->result, imported))
	{
		if (id)
			refuse(error, "result %s was not submitted to Slurm from here", id);
		else
			refuse(error, "nothing was submitted to Slurm from here");
		error_hint(error, "add --slurm to run, compare, replay or validate");
		return NULL;
	}
	set_names(array);
	return g_steal_pointer(&array);
}

static bool
is_measured(const json_t *cell)
{
	return cell_get(cell, job) != NULL;
}

/* The job's builds are our copies, so the facts of the originals stay. */
static bool
import_cell(SlurmArray *array, size_t number, const char *path, GError **error)
{
	g_autoptr(json_t) theirs = export_read(path, error);
	json_t *measured = json_array_get(result_get(theirs, cells), 0);
	json_t *cell = json_array_get(cells_of(array), number);
	json_t *side;
	size_t i;

	if (!theirs)
		return error_hint(error,
						  "remove that file, and run: pgdyno slurm resume %s",
						  array->id);
	json_array_foreach(cell_get(measured, sides), i, side)
		json_copy_fields(side, json_array_get(cell_get(cell, sides), i),
						 ARGV("build"));
	json_object_update(cell, measured);
	json_copy_fields(cell, theirs, ARGV("machine"));
	return store_fill_cell(
		&(StoredCell){array->store, array->id, (int) number, cell}, error);
}

/* The result's machine is the kind that most of its cells had. */
static bool
choose_machine(const SlurmArray *array, GError **error)
{
	const json_t *commonest = NULL;
	int most = 0;
	json_t *cell;
	json_t *other;
	size_t i;
	size_t j;

	json_array_foreach(cells_of(array), i, cell)
	{
		int count = 0;

		json_array_foreach(cells_of(array), j, other)
			count += is_measured(cell) && is_measured(other) &&
					 machines_are_alike(cell_get(cell, machine),
										cell_get(other, machine));
		if (count > most)
		{
			most = count;
			commonest = cell_get(cell, machine);
		}
	}
	return !commonest ||
		   store_set_machine(array->store, array->id, commonest, error);
}

static bool
finish(const SlurmArray *array, const GError *cause, GError **error)
{
	if (!store_finish(array->store, array->id, definition_of(array), cause,
					  error))
		return false;

	/* A job that is still exiting may hold its log open. */
	if (!cause)
		tree_remove(array->dir, NULL);
	return true;
}

/* Gives the number of cells that still have no result. */
static bool
import_cells(SlurmArray *array, size_t *missing, GError **error)
{
	bool any = false;
	json_t *cell;
	size_t i;

	*missing = 0;
	json_array_foreach(cells_of(array), i, cell)
	{
		g_autofree char *path = slurm_dir_result(array->dir, i);

		if (!is_measured(cell) && path_exists(path))
		{
			if (!import_cell(array, i, path, error))
				return false;
			any = true;
		}
		*missing += !is_measured(cell);
	}
	return ((!any && *missing > 0) || choose_machine(array, error)) &&
		   (*missing > 0 || finish(array, NULL, error));
}

/* Another pgdyno may have imported cells, and then removed their files. */
static bool
refresh(SlurmArray *array, GError **error)
{
	g_autoptr(json_t) stored = store_load_brief(array->store, array->id, error);
	json_t *cell;
	size_t i;

	json_array_foreach(result_get(stored, cells), i, cell)
		json_copy_fields(json_array_get(cells_of(array), i), cell,
						 ARGV("job", "machine"));
	return stored != NULL;
}

/* The queue is read first: a job that had ended by then has left its file. */
json_t *
slurm_array_status(SlurmArray *array, GError **error)
{
	g_autoptr(json_t) states = slurm_states(array->name, error);
	json_t *status;
	json_t *cell;
	size_t missing;
	size_t i;

	if (!states)
	{
		error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_LOST);
		return NULL;
	}
	if (!refresh(array, error) || !import_cells(array, &missing, error))
		return NULL;
	status = json_pack("{s:s, s:s}", "id", array->id, "status",
					   missing == 0 ? "complete" : "stopped");
	json_array_foreach(cells_of(array), i, cell)
	{
		g_autofree char *task = g_strdup_printf("%zu", i);
		const char *state =
			is_measured(cell) ? MEASURED : json_text_at(states, task);

		if (!is_measured(cell) && !slurm_has_ended(state))
			json_put_text(status, "status", "running");
		json_append_at(status, "cells",
					   json_pack("{s:O, s:s?}", "label",
								 json_object_get(cell, "label"), "state",
								 state));
	}
	return status;
}

static size_t
count_cells(const json_t *status, const char *state)
{
	size_t count = 0;
	json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(status, "cells"), i, cell)
		count += streq(json_text_at(cell, "state"), state);
	return count;
}

bool
slurm_array_submit(SlurmArray *array, GError **error)
{
	g_autoptr(json_t) status = slurm_array_status(array, error);
	g_autofree char *script = path_join(array->dir, SLURM_DIR_SCRIPT);
	g_autoptr(GPtrArray) options = strlist_new(NULL);
	g_autoptr(GPtrArray) tasks = strlist_new(NULL);
	g_autofree char *list = NULL;
	json_t *item;
	size_t i;

	json_array_foreach(json_object_get(status, "cells"), i, item)
	{
		if (slurm_has_ended(json_text_at(item, "state")))
			strlist_printf(tasks, "%zu", i);
	}
	if (tasks->len == 0)
		return status != NULL;
	json_array_foreach(json_object_get(definition_of(array), "sbatch_options"),
					   i, item)
		strlist_add(options, ARGV(json_string_value(item)));
	list = g_strjoinv(",", (char **) strlist_vector(tasks));
	if (!slurm_submit(array->name, array->dir, script, list,
					  strlist_vector(options), error))
		return false;
	console_note(
		"submitted %u job%s; to see their state, run: pgdyno slurm status %s",
		tasks->len, plural(tasks->len), array->id);
	return true;
}

/* Quotes the log of the first job that left no result. */
static bool
fail_unfinished(const SlurmArray *array, const json_t *status, GError **error)
{
	const json_t *cells = json_object_get(status, "cells");
	size_t first = 0;
	g_autofree char *path = NULL;
	g_autofree char *log = NULL;
	g_autofree char *tail = NULL;
	const char *state;

	while (streq(state = json_text_at(json_array_get(cells, first), "state"),
				 MEASURED))
		first++;
	path = slurm_dir_log(array->dir, first);
	log = file_peek(path);
	tail = text_last_lines(log ? log : "", 8);
	fail(error, "%zu of %zu cells have no result; the job of \"%s\" is %s",
		 json_array_size(cells) - count_cells(status, MEASURED),
		 json_array_size(cells),
		 json_text_at(json_array_get(cells, first), "label"),
		 state ? state : "gone from the queue");
	if (*tail)
		error_detail(error, "%s", tail);
	else if (streq(state, "FAILED"))
		error_hint(error, "it left no log: PGDYNO_SHARED must name a "
						  "directory that the nodes share");
	finish(array, *error, NULL);
	return error_hint(error,
					  "\"pgdyno slurm resume %s\" submits those cells again, "
					  "and \"pgdyno report %s\" shows the others",
					  array->id, array->id);
}

bool
slurm_array_wait(SlurmArray *array, GError **error)
{
	double start = clock_seconds();
	double last_seen_running = start;

	for (;;)
	{
		g_autoptr(json_t) status = slurm_array_status(array, error);
		const char *stage = json_text_at(status, "status");
		double now = clock_seconds();
		bool may_lag = now - last_seen_running < SLURM_LAG_SECONDS;

		if (streq(stage, "complete"))
			return true;
		if (streq(stage, "stopped") &&
			!(may_lag && count_cells(status, "COMPLETED") > 0))
			return fail_unfinished(array, status, error);
		if (streq(stage, "running"))
			last_seen_running = now;
		if (status)
			console_progress(
				"%zu of %zu cells measured; %zu running, %zu in the queue",
				count_cells(status, MEASURED), json_array_size(cells_of(array)),
				count_cells(status, "RUNNING"), count_cells(status, "PENDING"));
		else if (may_lag && error_is(*error, DYNO_ERROR_LOST))
			g_clear_error(error);
		if (*error || !slurm_pause(now - start, error))
		{
			console_note("the jobs keep running; to wait for them, run: pgdyno "
						 "slurm wait %s",
						 array->id);
			return false;
		}
	}
}

bool
slurm_array_cancel(SlurmArray *array, GError **error)
{
	g_autoptr(GError) cause = NULL;
	size_t missing;

	error_set(&cause, DYNO_ERROR_INTERRUPTED, "cancelled");
	return slurm_cancel(array->name, error) &&
		   import_cells(array, &missing, error) &&
		   (missing == 0 || finish(array, cause, error));
}

json_t *
slurm_array_result(const SlurmArray *array, GError **error)
{
	return store_load(array->store, array->id, error);
}
