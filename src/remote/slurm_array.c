/*
 * slurm_array.c
 *	  A result whose cells are measured by the jobs of a Slurm array.
 *
 * Only this side touches the store.  All else that it knows is in the shared
 * directory or in Slurm's queue, so it can be left and taken up at any point.
 */
#include "remote/slurm_array.h"

#include "common/command.h"
#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "remote/slurm.h"
#include "remote/slurm_dir.h"
#include "store/export.h"
#include "store/machine.h"
#include "store/store.h"

#define MEASURED "measured"

/* A controller is shared, and must not be asked often for hours. */
#define SHORTEST_PAUSE 1.0
#define LONGEST_PAUSE 30.0

/* NFS may hide a new file for a minute, and a controller may be restarting. */
#define LAG_SECONDS 90.0

struct Campaign
{
	Store *store;
	json_t
		*result; /* has a cell's samples only if they were imported just now */
	const char *id;
	char *name; /* of its jobs */
	char *dir;
};

void
campaign_free(Campaign *campaign)
{
	g_clear_pointer(&campaign->store, store_close);
	json_decref(campaign->result);
	g_free(campaign->name);
	g_free(campaign->dir);
	g_free(campaign);
}

static json_t *
plan_of(const Campaign *campaign)
{
	return json_object_get(campaign->result, "plan");
}

static json_t *
cells_of(const Campaign *campaign)
{
	return json_object_get(campaign->result, "cells");
}

static void
name_campaign(Campaign *campaign)
{
	campaign->id = json_text_at(campaign->result, "id");
	campaign->name = g_strconcat("pgdyno-", campaign->id, NULL);
	campaign->dir =
		path_join(json_text_at(plan_of(campaign), "shared"), campaign->name);
}

Campaign *
campaign_begin(const Plan *plan, const char *const *sbatch_options,
			   GError **error)
{
	g_autoptr(Campaign) campaign = g_new0(Campaign, 1);
	const char *chosen = g_getenv("PGDYNO_SHARED");
	g_autofree char *shared = chosen && *chosen
								  ? g_canonicalize_filename(chosen, NULL)
								  : home_dir("campaigns", error);

	if (!shared || !(campaign->store = store_open(error)))
		return NULL;
	campaign->result =
		json_pack("{s:s, s:{}, s:o}", "kind", plan->kind, "machine", "plan",
				  json_copy(plan->definition));
	json_object_update_new(plan_of(campaign),
						   json_pack("{s:b, s:o}", "slurm", true,
									 "sbatch_options",
									 json_from_strings(sbatch_options)));
	json_put_text(plan_of(campaign), "shared", shared);
	for (guint i = 0; i < plan->cells->len; i++)
		json_append_at(campaign->result, "cells",
					   cell_describe(plan->cells->pdata[i]));
	if (!store_begin(campaign->store, campaign->result, error))
		return NULL;
	name_campaign(campaign);
	if (orders_write(campaign->dir, plan, error))
		return g_steal_pointer(&campaign);
	store_finish(campaign->store, campaign->id, plan_of(campaign), *error,
				 NULL);
	tree_remove(campaign->dir, NULL);
	return NULL;
}

Campaign *
campaign_open(const char *id, GError **error)
{
	g_autoptr(Campaign) campaign = g_new0(Campaign, 1);
	g_autoptr(json_t) like = json_pack("{s:b}", "slurm", true);

	if (!(campaign->store = store_open(error)) ||
		(id ? !(campaign->result = store_load(campaign->store, id, error))
			: !store_load_latest(campaign->store, NULL, like, &campaign->result,
								 error)))
		return NULL;

	/* An imported one names a directory that we did not make. */
	if (!json_text_at(plan_of(campaign), "shared") ||
		json_text_at(campaign->result, "imported"))
	{
		refuse(error,
			   "%s was submitted to Slurm from here" HINT
			   "add --slurm to replay, compare or validate",
			   id ? "no such result" : "nothing");
		return NULL;
	}
	name_campaign(campaign);
	return g_steal_pointer(&campaign);
}

static bool
is_measured(const json_t *cell)
{
	return json_object_get(cell, "job") != NULL;
}

/* The job's builds are our copies, so the facts of the originals stay. */
static bool
import_cell(Campaign *campaign, size_t number, const char *path, GError **error)
{
	g_autoptr(json_t) theirs = parcel_read(path, error);
	json_t *measured = json_array_get(json_object_get(theirs, "cells"), 0);
	json_t *cell = json_array_get(cells_of(campaign), number);
	json_t *side;
	size_t i;

	if (!theirs)
		return error_append(
			error, HINT "remove that file, and run: pgdyno slurm resume %s",
			campaign->id);
	json_array_foreach(json_object_get(measured, "sides"), i, side)
		json_copy_fields(side,
						 json_array_get(json_object_get(cell, "sides"), i),
						 ARGV("build"));
	json_object_update(cell, measured);
	json_copy_fields(cell, theirs, ARGV("machine"));
	return store_fill_cell(
		&(StoredCell){campaign->store, campaign->id, (int) number, cell},
		error);
}

/* The result's machine is the kind that most of its cells had. */
static bool
choose_machine(const Campaign *campaign, GError **error)
{
	const json_t *commonest = NULL;
	int most = 0;
	json_t *cell;
	json_t *other;
	size_t i;
	size_t j;

	json_array_foreach(cells_of(campaign), i, cell)
	{
		int count = 0;

		json_array_foreach(cells_of(campaign), j, other)
			count += is_measured(cell) && is_measured(other) &&
					 machines_are_alike(json_object_get(cell, "machine"),
										json_object_get(other, "machine"));
		if (count > most)
		{
			most = count;
			commonest = json_object_get(cell, "machine");
		}
	}
	return !commonest ||
		   store_set_machine(campaign->store, campaign->id, commonest, error);
}

static bool
finish(const Campaign *campaign, const GError *cause, GError **error)
{
	if (!store_finish(campaign->store, campaign->id, plan_of(campaign), cause,
					  error))
		return false;

	/* A job that is still exiting may hold its log open. */
	if (!cause)
		tree_remove(campaign->dir, NULL);
	return true;
}

/* Gives the number of cells that still have no result. */
static bool
import_cells(Campaign *campaign, size_t *missing, GError **error)
{
	bool any = false;
	json_t *cell;
	size_t i;

	*missing = 0;
	json_array_foreach(cells_of(campaign), i, cell)
	{
		g_autofree char *path = orders_result(campaign->dir, i);

		if (!is_measured(cell) && path_exists(path))
		{
			if (!import_cell(campaign, i, path, error))
				return false;
			any = true;
		}
		*missing += !is_measured(cell);
	}
	return ((!any && *missing > 0) || choose_machine(campaign, error)) &&
		   (*missing > 0 || finish(campaign, NULL, error));
}

/* Another pgdyno may have imported cells, and then removed their files. */
static bool
refresh(Campaign *campaign, GError **error)
{
	g_autoptr(json_t) stored =
		store_load_brief(campaign->store, campaign->id, error);
	json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(stored, "cells"), i, cell)
		json_copy_fields(json_array_get(cells_of(campaign), i), cell,
						 ARGV("job", "machine"));
	return stored != NULL;
}

/* The queue is read first: a job that had ended by then has left its file. */
json_t *
campaign_status(Campaign *campaign, GError **error)
{
	g_autoptr(json_t) states = slurm_states(campaign->name, error);
	json_t *status;
	json_t *cell;
	size_t missing;
	size_t i;

	if (!states)
	{
		error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_LOST);
		return NULL;
	}
	if (!refresh(campaign, error) || !import_cells(campaign, &missing, error))
		return NULL;
	status = json_pack("{s:s, s:s}", "id", campaign->id, "status",
					   missing == 0 ? "complete" : "stopped");
	json_array_foreach(cells_of(campaign), i, cell)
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
campaign_submit(Campaign *campaign, GError **error)
{
	g_autoptr(json_t) status = campaign_status(campaign, error);
	g_autofree char *script = path_join(campaign->dir, ORDERS_SCRIPT);
	g_autoptr(GPtrArray) options = args_new(NULL);
	g_autoptr(GPtrArray) tasks = args_new(NULL);
	g_autofree char *list = NULL;
	json_t *item;
	size_t i;

	json_array_foreach(json_object_get(status, "cells"), i, item)
	{
		if (slurm_has_ended(json_text_at(item, "state")))
			args_printf(tasks, "%zu", i);
	}
	if (tasks->len == 0)
		return status != NULL;
	json_array_foreach(json_object_get(plan_of(campaign), "sbatch_options"), i,
					   item)
		args_add(options, ARGV(json_string_value(item)));
	list = g_strjoinv(",", (char **) args_end(tasks));
	if (!slurm_submit(campaign->name, campaign->dir, script, list,
					  args_end(options), error))
		return false;
	console_note("submitted %u job%s; see \"pgdyno slurm status %s\", or its "
				 "wait and cancel",
				 tasks->len, tasks->len == 1 ? "" : "s", campaign->id);
	return true;
}

/* With the words of the first job that has left no result */
static bool
fail_unfinished(const Campaign *campaign, const json_t *status, GError **error)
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
	path = orders_log(campaign->dir, first);
	log = file_peek(path);
	tail = text_last_lines(log ? log : "", 8);
	fail(error, "%zu of %zu cells have no result; the job of \"%s\" is %s",
		 json_array_size(cells) - count_cells(status, MEASURED),
		 json_array_size(cells),
		 json_text_at(json_array_get(cells, first), "label"),
		 state ? state : "gone from the queue");
	if (*tail)
		error_append(error, DETAIL "%s", tail);
	else if (streq(state, "FAILED"))
		error_append(error, HINT "it left no log: PGDYNO_SHARED must name a "
								 "directory that the nodes share");
	finish(campaign, *error, NULL);
	return error_append(error,
						HINT "\"pgdyno slurm resume %s\" submits them again, "
							 "and \"pgdyno report %s\" shows the rest",
						campaign->id, campaign->id);
}

bool
campaign_wait(Campaign *campaign, GError **error)
{
	double start = clock_seconds();
	double last_seen_running = start;

	for (;;)
	{
		g_autoptr(json_t) status = campaign_status(campaign, error);
		const char *stage = json_text_at(status, "status");
		double now = clock_seconds();
		bool may_lag = now - last_seen_running < LAG_SECONDS;

		if (streq(stage, "complete"))
			return true;
		if (streq(stage, "stopped") &&
			!(may_lag && count_cells(status, "COMPLETED") > 0))
			return fail_unfinished(campaign, status, error);
		if (streq(stage, "running"))
			last_seen_running = now;
		if (status)
			console_progress(
				"%zu of %zu cells measured; %zu running, %zu in the queue",
				count_cells(status, MEASURED),
				json_array_size(cells_of(campaign)),
				count_cells(status, "RUNNING"), count_cells(status, "PENDING"));
		else if (may_lag && error_is(*error, DYNO_ERROR_LOST))
			g_clear_error(error);
		if (*error ||
			!interrupt_wait(
				-1, CLAMP((now - start) / 20, SHORTEST_PAUSE, LONGEST_PAUSE),
				error))
		{
			console_note("the jobs go on; to come back: pgdyno slurm wait %s",
						 campaign->id);
			return false;
		}
	}
}

bool
campaign_cancel(Campaign *campaign, GError **error)
{
	g_autoptr(GError) cause =
		g_error_new(DYNO_ERROR, DYNO_ERROR_INTERRUPTED, "cancelled");
	size_t missing;

	return slurm_cancel(campaign->name, error) &&
		   import_cells(campaign, &missing, error) &&
		   (missing == 0 || finish(campaign, cause, error));
}

json_t *
campaign_result(const Campaign *campaign, GError **error)
{
	return store_load(campaign->store, campaign->id, error);
}
