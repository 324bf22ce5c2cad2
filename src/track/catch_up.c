/*
 * catch_up.c
 *	  Measuring on this machine, until the journal has reached the branch's tip.
 */
#include "track/catch_up.h"

#include <math.h>

#include "common/console.h"
#include "common/interrupt.h"
#include "common/text.h"
#include "track/counting.h"
#include "track/environment.h"
#include "track/timing.h"
#include "track/tracker.h"

/* After so many commits that do not build, only the tip is tried as a base. */
#define MOST_BASES 20

/* Sets "is_broken" if the failure may be the commit's own. */
static Build *
try_base(const Tracker *tracker, int position, bool *is_broken, GError **error)
{
	g_autoptr(GPtrArray) no_workloads = g_ptr_array_new();
	g_autoptr(Build) build = tracker_build(tracker, position, error);
	g_autoptr(json_t) started =
		build ? tracker_probe(tracker, no_workloads, build, true, error) : NULL;

	*is_broken =
		error_is(*error, build ? DYNO_ERROR_FAILED : DYNO_ERROR_UNBUILDABLE);
	return started ? g_steal_pointer(&build) : NULL;
}

/*
 * A new compiler may need a later commit's fix.  If nothing works, the fault is
 * the machine's, and is not recorded against any commit.
 */
static Build *
choose_base(const Tracker *tracker, int *position, GError **error)
{
	const Journal *journal = tracker->journal;
	int tip = (int) journal->commits->len - 1;
	g_autoptr(GError) first_problem = NULL;
	int tries = 0;

	for (*position = journal_settled(journal); *position <= tip; (*position)++)
	{
		bool is_broken;
		Build *build;

		if (tries > 0 && *position < tip &&
			(tries >= MOST_BASES || !journal_changes_code(journal, *position)))
			continue;
		if ((build = try_base(tracker, *position, &is_broken, error)) ||
			!is_broken)
			return build;
		console_note("%.12s does not build or start",
					 journal_id(journal, *position));
		if (tries++ == 0)
			first_problem = g_steal_pointer(error);
		g_clear_error(error);
	}
	g_propagate_error(error, g_steal_pointer(&first_problem));
	return NULL;
}

/* It starts where the last one was finished, so that no commit is left out. */
static bool
begin_stretch(Tracker *tracker, json_t *environment, GError **error)
{
	const Stretch *last = journal_last_stretch(tracker->journal);
	int base;
	g_autoptr(Build) build = choose_base(tracker, &base, error);
	g_autoptr(json_t) entry = NULL;
	json_t *reason;
	size_t i;

	if (!build)
		return false;
	entry = entry_new(ENTRY_STRETCH, journal_id(tracker->journal, base));
	if (last)
		entry_put(entry, reasons,
				  environment_differences(entry_get(last->entry, environment),
										  environment));
	environment_note_libraries(environment, build);
	entry_put(entry, environment, json_incref(environment));
	json_array_foreach(entry_get(entry, reasons), i, reason)
		console_note("the %s changed, so a new stretch begins at %.12s",
					 json_string_value(reason), entry_get(entry, commit));
	return tracker_add(tracker, entry, error);
}

static bool
fits_stretch(const Tracker *tracker, const json_t *environment)
{
	const Stretch *stretch = tracker->journal->current;
	g_autoptr(json_t) differences =
		stretch ? environment_differences(
					  entry_get(stretch->entry, environment), environment)
				: NULL;

	return stretch && json_array_size(differences) == 0;
}

static void
announce(const Journal *journal, const Action *action)
{
	const GPtrArray *names = action->workloads;
	g_autofree char *work = names->len == 1
								? g_strdup(names->pdata[0])
								: g_strdup_printf("%u workloads", names->len);
	g_autofree char *commit = g_strdup_printf(
		"%.12s (%d of %u)", journal_id(journal, action->position),
		action->position, journal->commits->len - 1);

	if (action->kind == ACTION_COUNT && names->len > 0)
		console_note("counting %s%s on %s%s",
					 action->reference >= 0 && names->len > 1 ? "up to " : "",
					 work, commit, action->repeat > 1 ? " again" : "");
	else if (action->kind == ACTION_STEP)
		console_note("the count of %s has a step at %s", work, commit);
	else if (action->kind == ACTION_BISECT)
		console_note("bisecting %s by time, up to %s", work, commit);
	else if (action->kind == ACTION_TIMING || action->kind == ACTION_LEVEL)
		console_note("timing %s on %s against %.12s", work, commit,
					 journal_id(journal, action->before));
}

static json_t *
perform(const Tracker *tracker, const Action *action, GError **error)
{
	const Journal *journal = tracker->journal;
	json_t *entry;

	switch (action->kind)
	{
		case ACTION_COUNT:
			return counting_count(tracker, action, error);
		case ACTION_STEP:
			return counting_explain(tracker, action, error);
		case ACTION_TIMING:
		case ACTION_LEVEL:
			return timing_compare(tracker, action, error);
		case ACTION_BISECT:
			return timing_bisect(tracker, action, error);
		default:
			entry =
				entry_new(ENTRY_SETTLED, journal_id(journal, action->position));
			entry_put(entry, tip, journal_id(journal, journal->current->last));
			return entry;
	}
}

/* What was measured while the compiler was upgraded, say, is not recorded. */
static bool
take_action(Tracker *tracker, json_t **environment, GError **error)
{
	g_auto(Action) action =
		plan_next(tracker->journal, tracker->track->margins);
	double start = clock_seconds();
	g_autoptr(json_t) entry = NULL;

	announce(tracker->journal, &action);
	if (!(entry = perform(tracker, &action, error)))
		return false;
	entry_put(entry, seconds, round(10 * (clock_seconds() - start)) / 10);
	if (entry_is(entry, ENTRY_BROKEN))
		console_note("%.12s does not build or start", entry_get(entry, commit));
	json_decref(*environment);
	return (*environment = environment_describe(tracker, error)) &&
		   interrupt_check(error) &&
		   (!fits_stretch(tracker, *environment) ||
			tracker_add(tracker, entry, error));
}

bool
catch_up(Tracker *tracker, GError **error)
{
	g_autoptr(json_t) environment = environment_describe(tracker, error);

	while (environment && !journal_is_finished(tracker->journal))
		if (!(fits_stretch(tracker, environment)
				  ? take_action(tracker, &environment, error)
				  : begin_stretch(tracker, environment, error)))
			return false;
	return environment && timing_prune(tracker, error);
}
