/*
 * timing.c
 *	  The actions of a track that time work.
 *
 * Each is an ordinary comparison or bisect, with a result of its own.  Its
 * definition has a key that names the action.  After a kill that finds the
 * result again, so that no round is lost, and none is run twice.
 */
#include "track/timing.h"

#include <math.h>

#include "analysis/comparison.h"
#include "analysis/records.h"
#include "bisect/steps.h"
#include "bisect/summary.h"
#include "source/history.h"
#include "track/tracker.h"
#include "workload/metric_table.h"
#include "workload/work_record.h"

/* In seconds, unless there is a --budget */
#define STEP_BUDGET 60.0
#define LEVEL_BUDGET 240.0

/* As a multiple of the budget of one comparison */
#define BISECT_BUDGETS 20

#define KEPT_RESULTS 100

/* As in a bisect, a small step is tested with a margin that is smaller yet. */
#define MARGIN_PER_STEP 0.25

static Experiment *
new_experiment(const Tracker *tracker, const Action *action, const char *kind)
{
	const Journal *journal = tracker->journal;
	const Experiment *model = tracker->track->model;
	Experiment *experiment = experiment_new(kind);
	g_autofree char *key = g_strdup_printf(
		"%s %zu %d %s %s %s", tracker->id, journal->current->number,
		action->kind, journal_id(journal, action->before),
		journal_id(journal, action->position),
		(const char *) action->workloads->pdata[0]);

	experiment->method = model->method;
	experiment->explains = model->explains && action->kind != ACTION_LEVEL;
	experiment->needs_counts = model->needs_counts;
	metric_copy_definition(experiment->definition, model->definition);
	json_put_text(experiment->definition, "track", tracker->id);
	json_put_text(experiment->definition, "track_action", key);
	json_put_flag(experiment->definition, "against_base",
				  action->kind == ACTION_LEVEL);
	return experiment;
}

/* Gives the result of an earlier try at the same action, or NULL. */
static bool
find_earlier(const Tracker *tracker, const Experiment *experiment,
			 json_t **result, GError **error)
{
	g_autoptr(json_t) like = json_object();

	json_copy_fields(like, experiment->definition, ARGV("track_action"));
	return store_load_latest(tracker->store, experiment->kind, like, result,
							 error);
}

static bool
is_complete(const json_t *result)
{
	return streq(result_get(result, status), "complete");
}

static void
add_words(GPtrArray *words, const json_t *more)
{
	for (size_t i = 0; i < json_array_size(more); i++)
		strlist_add(words, ARGV(json_string_value(json_array_get(more, i))));
}

/* The command is one that would do the same without a track. */
static void
record_work(const Tracker *tracker, Experiment *experiment,
			const char *const *start)
{
	const Track *track = tracker->track;
	g_autoptr(GPtrArray) words = strlist_new(start);
	g_autoptr(GPtrArray) workloads = g_ptr_array_new();
	const json_t *previous = NULL;
	json_t *work;

	for (guint i = 0; i < experiment->cells->len; i++)
	{
		const Cell *cell = experiment->cells->pdata[i];
		const json_t *options = tracker_work(tracker, cell->label)->options;

		if (!g_ptr_array_find(workloads, cell->workload, NULL))
			g_ptr_array_add(workloads, cell->workload);
		if (!json_equal(options, previous))
			add_words(words, previous = options);
	}
	add_words(words, track->options);
	work = work_record_new((char *const *) strlist_vector(words));
	work_record_add_workloads(work, workloads, track->settings);
	for (int side = 0; side < MAX_SIDES; side++)
		work_record_add_patches(work,
								(const char *const *) track->build->patches);
	json_object_set_new(experiment->definition, "work", work);
}

static double
margin_of(const Tracker *tracker, const Action *action)
{
	const Journal *journal = tracker->journal;
	double margin = tracker->track->margins.time;

	for (guint i = 0;
		 action->kind == ACTION_TIMING && i < action->workloads->len; i++)
	{
		const json_t *step =
			json_object_get(json_object_get(journal->current->steps,
											action->workloads->pdata[i]),
							journal_id(journal, action->position));

		margin = fmin(margin, round(1e4 * MARGIN_PER_STEP *
									fabs(log(verdict_get(step, speed_ratio)))) /
								  100);
	}
	return margin;
}

static void
configure(const Tracker *tracker, const Action *action, Experiment *experiment)
{
	double margin = margin_of(tracker, action);
	double budget = tracker->track->budget * experiment->cells->len;
	bool is_brief = true;

	for (guint i = 0; i < experiment->cells->len; i++)
		is_brief &=
			((const Cell *) experiment->cells->pdata[i])->workload->area !=
			NULL;
	if (is_brief)
		comparison_configure_brief(experiment, margin, budget,
								   action->kind == ACTION_LEVEL ? LEVEL_BUDGET
																: STEP_BUDGET);
	else
		comparison_configure(experiment, margin, budget);
	experiment->resumes = true;
}

/* Workloads that a side cannot run get their error in "timings" instead. */
static bool
add_cells(const Tracker *tracker, const Action *action, Build *const *builds,
		  Experiment *experiment, json_t *timings, GError **error)
{
	const char *name;
	json_t *reason;

	for (int side = 0; action->kind == ACTION_LEVEL && side < MAX_SIDES; side++)
	{
		g_autoptr(json_t) lacking = tracker_probe(tracker, action->workloads,
												  builds[side], false, error);

		if (!lacking)
			return false;
		json_object_foreach(lacking, name, reason)
			json_object_set_new(
				timings, name,
				json_pack("{s:s, s:O}", "verdict", "failed", "error", reason));
	}
	for (guint i = 0; i < action->workloads->len; i++)
		if (!json_object_get(timings, action->workloads->pdata[i]) &&
			!tracker_add_cell(tracker, experiment, action->workloads->pdata[i],
							  MAX_SIDES, builds, error))
			return false;
	return true;
}

static void
record_verdicts(json_t *entry, const json_t *result)
{
	json_t *cell;
	size_t i;

	entry_put(entry, result, result_get(result, id));
	json_array_foreach(result_get(result, cells), i, cell)
	{
		g_autoptr(json_t) fields = comparison_of(result, i);
		json_t *timing =
			json_object_at(entry_get(entry, timings), cell_get(cell, label));

		json_copy_fields(timing, fields,
						 ARGV("verdict", "speed_ratio", "low", "high", "rounds",
							  "round_sd", "error"));
		json_copy_fields(timing, result_get(result, plan), ARGV("margin"));
	}
}

json_t *
timing_compare(const Tracker *tracker, const Action *action, GError **error)
{
	const Journal *journal = tracker->journal;
	g_autoptr(Experiment) experiment =
		new_experiment(tracker, action, "compare");
	g_autoptr(Build) a = tracker_build(tracker, action->before, error);
	g_autoptr(Build) b =
		a ? tracker_build(tracker, action->position, error) : NULL;
	g_autoptr(json_t) entry =
		entry_new(action->kind == ACTION_LEVEL ? ENTRY_LEVEL : ENTRY_TIMING,
				  journal_id(journal, action->position));
	g_autoptr(json_t) result = NULL;

	entry_put(entry, before, journal_id(journal, action->before));
	entry_put(entry, timings, json_object());
	if (!b ||
		!add_cells(tracker, action, (Build *[]){a, b}, experiment,
				   entry_get(entry, timings), error) ||
		!find_earlier(tracker, experiment, &result, error))
		return NULL;
	if (experiment->cells->len == 0)
		return g_steal_pointer(&entry);
	if (!is_complete(result))
	{
		json_decref(result);
		record_work(tracker, experiment, ARGV("compare", a->spec, b->spec));
		configure(tracker, action, experiment);
		if (!(result =
				  host_options_run(tracker->track->where, experiment, error)))
			return NULL;
	}
	record_verdicts(entry, result);
	return g_steal_pointer(&entry);
}

static json_t *
run_bisect(const Tracker *tracker, const Action *action, Experiment *experiment,
		   const char *id, GError **error)
{
	const Track *track = tracker->track;
	const TrackedWork *work =
		tracker_work(tracker, action->workloads->pdata[0]);
	const char *good = journal_id(tracker->journal, action->before);
	const char *bad = journal_id(tracker->journal, action->position);
	char *no_paths[] = {NULL};
	g_autoptr(GPtrArray) commits =
		history_commits(track->repository, good, bad, no_paths, error);
	g_autoptr(json_t) options = json_copy(work->options);
	g_autoptr(Runner) runner = host_options_runner(track->where);

	if (!commits)
		return NULL;
	experiment_add_cell(experiment, work->name, work->workload, work->clients);
	record_work(tracker, experiment,
				ARGV("bisect", "--good", good, "--bad", bad));
	json_array_extend(options, (json_t *) track->options);
	json_object_set(experiment->definition, "compare_options", options);
	bisect_describe(experiment, track->repository, commits,
					track->margins.time);
	experiment->budget =
		BISECT_BUDGETS * (track->budget > 0 ? track->budget : STEP_BUDGET);
	return bisect_run(&(Bisect){.experiment = experiment,
								.runner = runner,
								.settings = track->settings,
								.options = track->build,
								.stops_at_merges = true,
								.commits = commits,
								.repository = track->repository,
								.paths = no_paths},
					  id, error);
}

json_t *
timing_bisect(const Tracker *tracker, const Action *action, GError **error)
{
	const Journal *journal = tracker->journal;
	g_autoptr(Experiment) experiment =
		new_experiment(tracker, action, "bisect");
	g_autoptr(json_t) earlier = NULL;
	g_autoptr(json_t) result = NULL;
	g_autoptr(json_t) document = json_object();
	json_t *entry;

	if (!find_earlier(tracker, experiment, &earlier, error) ||
		!(result = is_complete(earlier)
					   ? json_incref(earlier)
					   : run_bisect(tracker, action, experiment,
									result_get(earlier, id), error)))
		return NULL;
	bisect_summarise(result, document);
	entry = entry_new(ENTRY_BISECT, journal_id(journal, action->position));
	entry_put(entry, before, journal_id(journal, action->before));
	entry_put(entry, workload, action->workloads->pdata[0]);
	entry_put(entry, result, result_get(result, id));
	json_copy_fields(entry, document, ARGV("changes"));
	entry_put(entry, is_resolved,
			  json_flag_at(document, "finished") &&
				  !json_object_get(document, "suspect") &&
				  g_strv_contains(ARGV("found", "same"),
								  json_text_at(document, "verdict")));
	return entry;
}

/* The rounds against the base alone would take megabytes a day. */
bool
timing_prune(const Tracker *tracker, GError **error)
{
	g_autoptr(json_t) all = json_pack("{s:s}", "track", tracker->id);
	g_autoptr(json_t) levels =
		json_pack("{s:s, s:b}", "track", tracker->id, "against_base", true);

	return store_prune(tracker->store, levels, 0, error) &&
		   store_prune(tracker->store, all, KEPT_RESULTS, error);
}
