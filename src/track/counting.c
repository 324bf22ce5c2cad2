/*
 * counting.c
 *	  The actions of a track that count instructions.
 *
 * Each count goes into the cache as it is made.  So an action that was cut
 * short counts only what it had not yet.
 */
#include "track/counting.h"

#include <math.h>

#include "analysis/counts.h"
#include "analysis/records.h"
#include "collect/callgrind.h"
#include "common/interrupt.h"
#include "common/text.h"
#include "measure/count.h"
#include "measure/screen.h"
#include "track/skipping.h"
#include "track/tracker.h"

/* The journal only grows, so it keeps little of each. */
#define ERROR_LENGTH 400
#define KEPT_FUNCTIONS 5

/* With two, the functions whose counts only vary can be left out. */
#define EXPLAINING_REPEATS 2

typedef struct Recorder
{
	const Tracker *tracker;
	json_t *entry;
	GError *error;
} Recorder;

static void
put_error(json_t *object, const char *key, const char *text)
{
	g_autofree char *brief = text_shorten(text, ERROR_LENGTH);

	json_put_text(object, key, brief);
}

static void
record_count(const Screened *screened, void *arg)
{
	Recorder *recorder = arg;
	const Stretch *stretch = recorder->tracker->journal->current;
	const char *name = screened->cell->label;
	const json_t *count = screened->sides.each[0].count;
	double transactions = count_get(count, transactions);

	if (screened->error)
	{
		put_error(json_object_at(recorder->entry, "failures"), name,
				  screened->error);
		return;
	}
	json_put_number(entry_get(recorder->entry, counts), name,
					round(profile_get(count_get(count, profile), instructions) /
						  transactions));
	if (!json_object_get(stretch->transactions, name))
		json_put_number(json_object_at(recorder->entry, "transactions"), name,
						transactions);
	if (!recorder->error &&
		streq(entry_get(recorder->entry, purpose), PURPOSE_VISIT))
		skipping_remember(recorder->tracker, name, count, &recorder->error);
}

/* A commit that has worked before is not to blame if it now fails. */
static json_t *
blame_commit(const Tracker *tracker, int position, DynoError kind,
			 GError **error)
{
	const Stretch *stretch = tracker->journal->current;
	g_autofree char *text = NULL;
	json_t *entry;

	home_check_space(error);
	if (!error_is(*error, kind) || error_is_full_disk(*error) ||
		!interrupt_check(NULL) || position == stretch->first ||
		stretch_state(stretch, position)->is_built)
		return NULL;
	entry = entry_new(ENTRY_BROKEN, journal_id(tracker->journal, position));
	put_error(entry, "error", text = error_text(*error));
	g_clear_error(error);
	return entry;
}

/* A reference that does not build only means that nothing is skipped. */
static bool
skip_unchanged(const Tracker *tracker, const Action *action, Build *build,
			   json_t *entry, GError **error)
{
	guint all = action->workloads->len;
	g_autoptr(Build) reference = NULL;

	if (action->reference < 0 || all == 0)
		return true;
	if (!(reference = tracker_build(tracker, action->reference, NULL)))
		return interrupt_check(error);
	if (!skipping_filter(tracker, reference, build, action->workloads, error))
		return false;
	entry_put(entry, reference,
			  journal_id(tracker->journal, action->reference));
	entry_put(entry, skipped, all - action->workloads->len);
	return true;
}

/* That is a mistake in the work, more likely than a finding. */
static bool
check_base(const Tracker *tracker, const json_t *entry, GError **error)
{
	void *failure = json_object_iter(entry_get(entry, failures));

	return tracker->journal->current->visited >= 0 || !failure ||
		   json_object_size(entry_get(entry, counts)) > 0 ||
		   fail(error, "%s does not run on %.12s, where measuring starts",
				json_object_iter_key(failure), entry_get(entry, commit)) ||
		   error_detail(error, "%s",
						json_string_value(json_object_iter_value(failure))) ||
		   error_hint(error, "mend the workload, or give --restart and "
							 "another --since");
}

json_t *
counting_count(const Tracker *tracker, const Action *action, GError **error)
{
	g_autoptr(Build) build = tracker_build(tracker, action->position, error);
	g_autoptr(Experiment) experiment = experiment_new("track");
	g_autoptr(json_t) entry =
		entry_new(ENTRY_COUNT, journal_id(tracker->journal, action->position));
	g_autoptr(json_t) lacking = NULL;
	Recorder recorder = {tracker, entry, NULL};

	if (!build)
		return blame_commit(tracker, action->position, DYNO_ERROR_UNBUILDABLE,
							error);
	entry_put(entry, purpose, action->purpose);
	entry_put(entry, repeat, action->repeat);
	entry_put(entry, counts, json_object());
	if (!skip_unchanged(tracker, action, build, entry, error))
		return NULL;
	if (action->repeat == 1 &&
		!(lacking =
			  tracker_probe(tracker, action->workloads, build,
							streq(action->purpose, PURPOSE_VISIT), error)))
		return blame_commit(tracker, action->position, DYNO_ERROR_FAILED,
							error);
	if (json_object_size(lacking) > 0)
		entry_put(entry, failures, json_copy(lacking));
	for (guint i = 0; i < action->workloads->len; i++)
		if (!json_object_get(lacking, action->workloads->pdata[i]) &&
			!tracker_add_cell(tracker, experiment, action->workloads->pdata[i],
							  1, &build, error))
			return NULL;
	if (!screen_repeat(experiment->cells, action->repeat,
					   tracker->journal->current->transactions, record_count,
					   &recorder, error))
		g_clear_error(&recorder.error);
	if (recorder.error)
		g_propagate_error(error, recorder.error);
	return !*error && check_base(tracker, entry, error)
			   ? g_steal_pointer(&entry)
			   : NULL;
}

/* "cells" has a stored cell's fields for each workload. */
static void
record_samples(const Screened *screened, void *cells)
{
	json_t *cell = json_object_at(cells, screened->cell->label);
	g_autoptr(json_t) samples =
		screened->error
			? NULL
			: counted_sides_samples(&screened->sides, screened->cell);

	cell_put(cell, counter, counter_names[COUNTER_CALLGRIND]);
	for (size_t i = 0; i < json_array_size(samples); i++)
		json_append_at(cell, "samples",
					   json_incref(json_array_get(samples, i)));
}

static json_t *
brief_counts(const json_t *cell)
{
	json_t *counts = counts_summarise(cell);

	while (json_array_remove(counts_get(counts, functions), KEPT_FUNCTIONS) ==
		   0)
		continue;
	if (counts)
		counts_put(counts, moves,
				   json_largest(counts_get(counts, moves), "instructions",
								KEPT_FUNCTIONS));
	return counts;
}

static json_t *
describe_step(const Point *before, const Point *after, const json_t *cell)
{
	double ratio = point_mean(before) / point_mean(after);
	json_t *step = json_object();
	double low = ratio;
	double high = ratio;

	for (int i = 0; i < before->repeats; i++)
		for (int j = 0; j < after->repeats; j++)
		{
			low = fmin(low, before->counts[i] / after->counts[j]);
			high = fmax(high, before->counts[i] / after->counts[j]);
		}
	verdict_put(step, verdict, ratio < 1 ? "slower" : "faster");
	verdict_put(step, speed_ratio, ratio);
	verdict_put(step, low, low);
	verdict_put(step, high, high);
	verdict_put(step, value_before, point_mean(before));
	verdict_put(step, value_after, point_mean(after));
	json_put_number(step, "difference", point_mean(after) - point_mean(before));
	verdict_put(step, rounds, MIN(before->repeats, after->repeats));
	json_object_set_new(step, "counts", brief_counts(cell));
	return step;
}

json_t *
counting_explain(const Tracker *tracker, const Action *action, GError **error)
{
	const Journal *journal = tracker->journal;
	g_autoptr(Build) a = tracker_build(tracker, action->before, error);
	g_autoptr(Build) b =
		a ? tracker_build(tracker, action->position, error) : NULL;
	g_autoptr(Experiment) experiment = experiment_new("track");
	g_autoptr(json_t) cells = json_object();
	json_t *entry;

	for (guint i = 0; i < action->workloads->len; i++)
		if (!b ||
			!tracker_add_cell(tracker, experiment, action->workloads->pdata[i],
							  MAX_SIDES, (Build *[]){a, b}, error))
			return NULL;
	for (int repeat = 1; repeat <= EXPLAINING_REPEATS; repeat++)
		if (!screen_repeat(experiment->cells, repeat,
						   journal->current->transactions, record_samples,
						   cells, error))
			return NULL;
	entry = entry_new(ENTRY_STEP, journal_id(journal, action->position));
	entry_put(entry, before, journal_id(journal, action->before));
	for (guint i = 0; i < action->workloads->len; i++)
	{
		const char *name = action->workloads->pdata[i];

		json_object_set_new(
			json_object_at(entry, "steps"), name,
			describe_step(
				stretch_point(journal->current, name, action->before),
				stretch_point(journal->current, name, action->position),
				json_object_get(cells, name)));
	}
	return entry;
}
