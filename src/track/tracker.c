/*
 * tracker.c
 *	  Finding a track in the store, and adding to its journal.
 */
#include "track/tracker.h"

#include "common/console.h"
#include "common/lock.h"
#include "common/text.h"
#include "measure/probe.h"
#include "store/machine.h"

void
tracker_free(Tracker *tracker)
{
	g_clear_pointer(&tracker->journal, journal_free);
	g_clear_pointer(&tracker->store, store_close);
	json_decref(tracker->result);
	if (tracker->lock >= 0)
		close(tracker->lock);
	g_free(tracker);
}

static char *
identity_of(const Track *track)
{
	g_autofree char *objects = realpath(track->repository->objects, NULL);
	g_autoptr(json_t) all =
		json_pack("[o, o, O]", json_from_bytes(objects ? objects : ""),
				  json_from_bytes(track->branch), track->identity);

	return json_sha256(all, JSON_COMPACT);
}

static Fd
take_lock(const char *identity, GError **error)
{
	g_autofree char *dir = home_dir("tracks", error);
	g_autofree char *path =
		dir ? g_strdup_printf("%s/%.16s.lock", dir, identity) : NULL;

	return path ? lock_take(path, "another pgdyno that has the same track",
							error)
				: -1;
}

/* A --since that moves on, such as master~10, must not begin a track a day. */
static bool
reaches_back_to(const Track *track, const json_t *stored, const char *since)
{
	const char *start = json_text_at(result_get(stored, plan), "since");
	g_autofree char *answer =
		since && start ? repository_ask(track->repository,
										ARGV("merge-base", "--is-ancestor",
											 "--end-of-options", start, since),
										NULL)
					   : NULL;

	return !since || answer;
}

static bool
begin(Tracker *tracker, const char *identity, const char *since, GError **error)
{
	g_autofree char *home = home_dir(".", error);

	if (!home)
		return false;
	tracker->result = json_pack("{s:s, s:o, s:{s:s, s:s, s:i}, s:[]}", "kind",
								"track", "machine", machine_describe(home),
								"plan", "identity", identity, "since", since,
								"journal_format", JOURNAL_FORMAT, "cells");
	return true;
}

/* These may differ from one run to the next. */
static void
update_definition(const Track *track, json_t *definition)
{
	json_object_update(definition, track->model->definition);
	json_put_text(definition, "repo", track->repository->dir);
	json_put_text(definition, "branch", track->branch);
	json_object_set(definition, "compare_options", (json_t *) track->options);
	json_put_number(definition, "margin", track->margins.count);
	json_put_number(definition, "time_margin", track->margins.time);
}

static bool
load_or_begin(Tracker *tracker, const char *identity, const char *tip,
			  const char *since, GError **error)
{
	const Track *track = tracker->track;
	g_autoptr(json_t) like = json_pack("{s:s}", "identity", identity);
	json_t *definition;

	if (!track->restarts && !store_load_latest(tracker->store, "track", like,
											   &tracker->result, error))
		return false;
	if (tracker->result && !reaches_back_to(track, tracker->result, since))
		g_clear_pointer(&tracker->result, json_decref);
	if (!tracker->result &&
		!begin(tracker, identity, since ? since : tip, error))
		return false;
	definition = result_get(tracker->result, plan);
	update_definition(track, definition);
	if (!result_has(tracker->result, id))
		return true;
	console_note("going on with the track %s; --restart begins another",
				 tracker->id = result_get(tracker->result, id));
	return format_check(tracker->id,
						json_number_at(definition, "journal_format"),
						JOURNAL_FORMAT, error);
}

Tracker *
tracker_open(const Track *track, GError **error)
{
	g_autoptr(Tracker) tracker = g_new0(Tracker, 1);
	g_autofree char *identity = identity_of(track);
	g_autofree char *tip =
		repository_commit(track->repository, track->branch, error);
	g_autofree char *since = NULL;

	tracker->track = track;
	tracker->lock = -1;
	if (!tip ||
		(track->since && !(since = repository_commit(track->repository,
													 track->since, error))) ||
		(tracker->lock = take_lock(identity, error)) < 0 ||
		!(tracker->store = store_open(error)) ||
		!load_or_begin(tracker, identity, tip, since, error))
		return NULL;
	tracker->journal = journal_read(result_get(tracker->result, cells));
	return g_steal_pointer(&tracker);
}

/* A command that is refused before it has an entry leaves no result. */
bool
tracker_add_all(Tracker *tracker, json_t *entries, GError **error)
{
	json_t *stored = result_get(tracker->result, cells);
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *taken = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
	json_t *entry;
	size_t i;

	if (!tracker->id)
	{
		if (!store_begin(tracker->store, tracker->result, error))
			return false;
		console_note("beginning the track %s",
					 tracker->id = result_get(tracker->result, id));
	}
	json_array_foreach(entries, i, entry)
	{
		if (!entry_get(entry, taken))
			entry_put(entry, taken, taken);
	}
	if (!store_add_cells(tracker->store, tracker->id,
						 (int) json_array_size(stored), entries, error))
		return false;
	json_array_extend(stored, entries);
	journal_free(tracker->journal);
	tracker->journal = journal_read(stored);
	return true;
}

bool
tracker_add(Tracker *tracker, json_t *entry, GError **error)
{
	g_autoptr(json_t) entries = json_pack("[O]", entry);

	return tracker_add_all(tracker, entries, error);
}

json_t *
tracker_finish(Tracker *tracker, GError **error)
{
	const json_t *definition = result_get(tracker->result, plan);
	const Stretch *stretch = tracker->journal->current;
	const json_t *machine =
		stretch
			? json_object_get(entry_get(stretch->entry, environment), "machine")
			: NULL;

	console_progress_done();
	if (*error && tracker->id &&
		store_finish(tracker->store, tracker->id, definition, *error, NULL) &&
		store_make_latest(tracker->store, tracker->id, NULL))
		console_note("what was measured is kept; the same command goes on "
					 "from there");
	return !*error &&
				   (!machine || store_set_machine(tracker->store, tracker->id,
												  machine, error)) &&
				   store_finish(tracker->store, tracker->id, definition, NULL,
								error) &&
				   store_make_latest(tracker->store, tracker->id, error)
			   ? store_load(tracker->store, tracker->id, error)
			   : NULL;
}

const TrackedWork *
tracker_work(const Tracker *tracker, const char *name)
{
	const GPtrArray *all = tracker->track->work;

	for (guint i = 0; i < all->len; i++)
		if (streq(((const TrackedWork *) all->pdata[i])->name, name))
			return all->pdata[i];
	g_assert_not_reached();
}

Build *
tracker_build(const Tracker *tracker, int position, GError **error)
{
	g_autofree char *spec =
		g_strconcat("git:", journal_id(tracker->journal, position), NULL);

	return build_get(spec, tracker->track->build, error);
}

bool
tracker_add_cell(const Tracker *tracker, Experiment *experiment,
				 const char *name, int nsides, Build *const *builds,
				 GError **error)
{
	const TrackedWork *work = tracker_work(tracker, name);
	Cell *cell;

	if (!workload_bind(work->workload, builds[0], error))
		return false;
	cell = experiment_add_cell(experiment, name, work->workload, work->clients);
	for (int side = 0; side < nsides; side++)
		cell_add_side(cell, builds[side], tracker->track->settings, NULL);
	return true;
}

json_t *
tracker_probe(const Tracker *tracker, const GPtrArray *names, Build *build,
			  bool must_start, GError **error)
{
	g_autoptr(GPtrArray) workloads = g_ptr_array_new();
	g_autoptr(json_t) failing = NULL;
	json_t *lacking;

	for (guint i = 0; i < names->len; i++)
		g_ptr_array_add(workloads,
						tracker_work(tracker, names->pdata[i])->workload);
	if ((must_start || probe_is_needed(workloads)) &&
		!(failing = probe_failing(workloads, build, error)))
		return NULL;
	lacking = json_object();
	for (guint i = 0; i < names->len; i++)
	{
		const Workload *workload = workloads->pdata[i];

		if (json_flag_at(failing, workload->probe))
			json_object_set_new(lacking, names->pdata[i],
								json_sprintf("it needs %s", workload->needs));
	}
	return lacking;
}
