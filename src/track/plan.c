/*
 * plan.c
 *	  What a track does next.
 *
 * A workload's series has only real counts, and any two neighbours in it that
 * differ are bisected.  Skipping a workload, or jumping to the tip, therefore
 * only puts work off: no commit is blamed until it and the one before it have
 * both been counted, several times.
 */
#include "track/plan.h"

#include <math.h>

#include "analysis/records.h"
#include "track/gaps.h"

/* With more new commits than this, the tip is counted first. */
#define MOST_IN_TURN 10

/*
 * A skipped workload can still change, through a constant or through the way
 * its data is loaded.  So none is skipped once in so many commits.
 */
#define COMMITS_PER_WHOLE_VISIT 25

/* No workload's noise comes near such a change. */
#define LARGE_CHANGE 0.05

/* A change under so many thresholds gets all the repeats that there are. */
#define NEAR_THRESHOLD 1.5

#define MOST_TIMED_PER_STEP 3

/* How many standard errors two levels must be apart to be worth a bisect */
#define LEVEL_ERRORS 3

/* In the order in which they are met, for gaps that start together */
typedef enum NeedKind
{
	NEED_NOISE,
	NEED_SEARCH,
	NEED_REPEAT,
	NEED_STEP,
} NeedKind;

/* What one workload lacks in the range after "before", up to "after" */
typedef struct Need
{
	NeedKind kind;
	const char *workload;
	int before;
	int after;
	int position; /* to count */
	int repeat;
} Need;

typedef struct Planner
{
	const Journal *journal;
	const Stretch *stretch;
	Margins margins;
	GArray *needs;
	Action action;
} Planner;

void
action_clear(Action *action)
{
	g_ptr_array_unref(action->workloads);
}

/* Returns true, so that a caller can return what it does. */
static bool
choose(Planner *planner, ActionKind kind, int before, int position)
{
	planner->action.kind = kind;
	planner->action.before = before;
	planner->action.position = position;
	return true;
}

static bool
choose_count(Planner *planner, const char *purpose, int position, int repeat)
{
	planner->action.purpose = purpose;
	planner->action.repeat = repeat;
	return choose(planner, ACTION_COUNT, -1, position);
}

/* "how" is "counted" or "timed". */
static GPtrArray *
workloads_that_are(const Planner *planner, const char *how)
{
	GPtrArray *names = g_ptr_array_new();
	const char *name;
	json_t *workload;

	json_object_foreach(stretch_workloads(planner->stretch), name, workload)
	{
		if (json_flag_at(workload, how))
			g_ptr_array_add(names, (char *) name);
	}
	return names;
}

static bool
choose_visit(Planner *planner, const char *purpose, int position, int reference)
{
	g_ptr_array_extend_and_steal(planner->action.workloads,
								 workloads_that_are(planner, "counted"));
	planner->action.reference = reference;
	return choose_count(planner, purpose, position, 1);
}

static bool
is_candidate(const Planner *planner, int position)
{
	return journal_changes_code(planner->journal, position) &&
		   !stretch_state(planner->stretch, position)->broken;
}

/* The base counts as one. */
static int
previous_candidate(const Planner *planner, int position)
{
	do
		position--;
	while (position > planner->stretch->first &&
		   !is_candidate(planner, position));
	return position;
}

/* Near the middle, a commit that was built before is nearly as good. */
static int
middle_of(const Planner *planner, const GArray *run)
{
	int count = (int) run->len;

	for (int away = 0; away <= count / 4; away++)
		for (int i = (count - 1) / 2 - away; i <= (count - 1) / 2 + away;
			 i += MAX(2 * away, 1))
			if (stretch_state(planner->stretch, g_array_index(run, int, i))
					->is_built)
				return g_array_index(run, int, i);
	return g_array_index(run, int, (count - 1) / 2);
}

/*
 * The commit to count between two points, or -1 if none is left.  Failures
 * tend to come in a row, so it is in the longest run that has none.
 */
static int
choose_between(const Planner *planner, const char *workload, int before,
			   const Point *after)
{
	g_autoptr(GArray) run = g_array_new(FALSE, FALSE, sizeof(int));
	int parent = previous_candidate(planner, after->position);
	guint longest = 0;
	int chosen = -1;

	/* The workload was skipped until a commit changed code that it runs. */
	if (parent > before && !stretch_point(planner->stretch, workload, parent) &&
		streq(entry_get(after->entry, reference),
			  journal_id(planner->journal, parent)))
		return parent;
	for (int position = before + 1; position <= after->position; position++)
	{
		if (position < after->position &&
			!journal_changes_code(planner->journal, position))
			continue;
		if (position < after->position && is_candidate(planner, position) &&
			!stretch_point(planner->stretch, workload, position))
		{
			g_array_append_val(run, position);
			continue;
		}
		if (run->len > longest)
			chosen = middle_of(planner, run);
		longest = MAX(longest, run->len);
		g_array_set_size(run, 0);
	}
	return chosen;
}

static bool
need_search(Planner *planner, const char *workload, int before,
			const Point *after)
{
	int position = choose_between(planner, workload, before, after);

	if (position >= 0)
		g_array_append_vals(planner->needs,
							&(Need){NEED_SEARCH, workload, before,
									after->position, position, 1},
							1);
	return position >= 0;
}

/* "point" is the end of the gap that is to be counted again. */
static void
need(Planner *planner, NeedKind kind, const char *workload, const Gap *gap,
	 const Point *point)
{
	g_array_append_vals(planner->needs,
						&(Need){kind, workload, gap->before->position,
								gap->after->position, point->position,
								kind == NEED_STEP ? 0 : point->repeats + 1},
						1);
}

static void
examine_gap(Planner *planner, const char *workload, const Gap *gap,
			double threshold)
{
	double size = fabs(gap->change);
	const Point *fewer = gap_less_counted(gap);
	int repeats = size < NEAR_THRESHOLD * threshold ? MOST_REPEATS
				  : size < LARGE_CHANGE				? MOST_REPEATS - 1
													: 2;

	if (gap->is_step || size <= threshold || !gap_is_separated(gap, threshold))
		return;
	if (size < LARGE_CHANGE && isnan(journal_noise(planner->journal, workload)))
		need(planner, NEED_NOISE, workload, gap, gap->after);
	else if (!need_search(planner, workload, gap->before->position, gap->after))
		need(planner, fewer->repeats < repeats ? NEED_REPEAT : NEED_STEP,
			 workload, gap, fewer->repeats < repeats ? fewer : gap->after);
}

/* The newest points have no later count that would bring them into a gap. */
static void
examine_end(Planner *planner, const char *workload)
{
	const GArray *points = stretch_points(planner->stretch, workload);
	int visited = planner->stretch->visited;
	guint good = points->len;
	const Point *last;

	while (good > 0 && g_array_index(points, Point, good - 1).failure)
		good--;
	if (good == 0)
		return;
	last = &g_array_index(points, Point, good - 1);
	if (good < points->len)
		need_search(planner, workload, last->position, last + 1);
	else if (last->position < visited &&
			 streq(entry_get(last->entry, purpose), PURPOSE_REVERT))
		g_array_append_vals(planner->needs,
							&(Need){NEED_SEARCH, workload, last->position,
									visited + 1, visited, 1},
							1);
}

/* A workload may need a feature that came at some later commit. */
static void
examine_start(Planner *planner, const char *workload)
{
	const GArray *points = stretch_points(planner->stretch, workload);
	guint failed = 0;

	while (failed < points->len && g_array_index(points, Point, failed).failure)
		failed++;
	if (failed > 0 && failed < points->len)
		need_search(planner, workload,
					g_array_index(points, Point, failed - 1).position,
					&g_array_index(points, Point, failed));
}

/* A high threshold leaves few gaps to repeat, and so would never come down. */
static void
keep_learning(Planner *planner, const char *workload, double threshold)
{
	int whole = planner->stretch->whole;
	const Point *point = stretch_point(planner->stretch, workload, whole);

	if (threshold > log1p(planner->margins.count / 100) && point &&
		!point->failure && point->repeats == 1)
		g_array_append_vals(planner->needs,
							&(Need){NEED_NOISE, workload, -1, whole, whole, 2},
							1);
}

static void
find_step_needs(Planner *planner, const char *workload)
{
	g_autoptr(GArray) gaps =
		gaps_of(planner->journal, planner->stretch, workload);
	double threshold =
		gaps_threshold(planner->journal, workload, planner->margins.count);

	for (guint i = 0; i < gaps->len; i++)
		examine_gap(planner, workload, &g_array_index(gaps, Gap, i), threshold);
	examine_start(planner, workload);
	examine_end(planner, workload);
	keep_learning(planner, workload, threshold);
}

/* Only the gaps that added most are split, until those are single commits. */
static void
find_creep_needs(Planner *planner, const char *workload)
{
	g_auto(Creep) creep =
		creep_of(planner->journal, workload, planner->margins.count,
				 planner->stretch->visited, planner->stretch);

	for (guint i = 0; i < creep.contributors->len; i++)
	{
		const Gap *gap = &g_array_index(creep.contributors, Gap, i);

		if (gap->stretch != planner->stretch)
			continue;
		if (isnan(journal_noise(planner->journal, workload)))
		{
			need(planner, NEED_NOISE, workload, gap, gap->after);
			return;
		}
		if (!need_search(planner, workload, gap->before->position,
						 gap->after) &&
			gap_less_counted(gap)->repeats < CONTRIBUTOR_REPEATS)
			need(planner, NEED_REPEAT, workload, gap, gap_less_counted(gap));
	}
}

static int
compare_needs(const void *a, const void *b)
{
	const Need *left = a;
	const Need *right = b;

	return left->before != right->before ? left->before - right->before
										 : (int) left->kind - (int) right->kind;
}

/* The oldest comes first, so that each build is near the one before. */
static const Need *
find_needs(Planner *planner, void (*find)(Planner *, const char *))
{
	g_autoptr(GPtrArray) counted = workloads_that_are(planner, "counted");

	for (guint i = 0; i < counted->len; i++)
		find(planner, counted->pdata[i]);
	g_array_sort(planner->needs, compare_needs);
	return planner->needs->len > 0 ? &g_array_index(planner->needs, Need, 0)
								   : NULL;
}

static bool
is_met_by(const Planner *planner, const Need *other, const Need *chosen)
{
	if (other->repeat != chosen->repeat)
		return false;
	if (chosen->kind == NEED_SEARCH)
		return other->before < chosen->position &&
			   chosen->position < other->after &&
			   !stretch_point(planner->stretch, other->workload,
							  chosen->position);
	return other->position == chosen->position &&
		   (chosen->kind != NEED_STEP || other->before == chosen->before);
}

static bool
choose_need(Planner *planner, const Need *chosen)
{
	GPtrArray *workloads = planner->action.workloads;

	if (!chosen)
		return false;
	for (guint i = 0; i < planner->needs->len; i++)
	{
		const Need *other = &g_array_index(planner->needs, Need, i);

		if (is_met_by(planner, other, chosen) &&
			!g_ptr_array_find(workloads, other->workload, NULL))
			g_ptr_array_add(workloads, (char *) other->workload);
	}
	if (chosen->kind == NEED_STEP)
		return choose(planner, ACTION_STEP, chosen->before, chosen->after);
	return choose_count(planner,
						chosen->repeat > 1 ? PURPOSE_REPEAT : PURPOSE_SEARCH,
						chosen->position, chosen->repeat);
}

/* The largest rises, and then the largest falls */
static void
add_largest_steps(Planner *planner, json_t *steps)
{
	g_autoptr(json_t) ranks = json_object();
	g_autoptr(json_t) largest = NULL;
	const char *name;
	json_t *step;

	json_object_foreach(steps, name, step)
	{
		double ratio = verdict_get(step, speed_ratio);

		json_put_number(ranks, name, ratio < 1 ? 1 / ratio : 1 - 1 / ratio);
	}
	largest = json_largest_fields(ranks, MOST_TIMED_PER_STEP);
	json_object_foreach(steps, name, step)
	{
		if (json_object_get(largest, name))
			g_ptr_array_add(planner->action.workloads, (char *) name);
	}
}

/* A step is timed once no other workload can turn out to share it. */
static bool
choose_timing(Planner *planner, const Need *next)
{
	const Stretch *stretch = planner->stretch;

	for (guint i = 0; i < stretch->entries->len; i++)
	{
		const json_t *entry = stretch->entries->pdata[i];
		const char *before = entry_get(entry, before);
		const char *commit = entry_get(entry, commit);
		int older = journal_position(planner->journal, before);

		if (!entry_is(entry, ENTRY_STEP) || (next && next->before <= older) ||
			stretch_find(stretch, ENTRY_TIMING, before, commit))
			continue;
		add_largest_steps(planner, entry_get(entry, steps));
		return choose(planner, ACTION_TIMING, older,
					  journal_position(planner->journal, commit));
	}
	return false;
}

static bool
choose_for_steps(Planner *planner)
{
	const Need *next = find_needs(planner, find_step_needs);

	return choose_timing(planner, next) || choose_need(planner, next);
}

/* A change and its revert cancel out, unless a count lies between them. */
static bool
choose_revert(Planner *planner)
{
	const Stretch *stretch = planner->stretch;
	g_autoptr(GPtrArray) counted = workloads_that_are(planner, "counted");

	for (int position = stretch->first + 1;
		 counted->len > 0 && position <= stretch->visited; position++)
	{
		int parent = previous_candidate(planner, position);

		if (commit_get(planner->journal->commits->pdata[position],
					   may_revert) &&
			journal_changes_code(planner->journal, position) &&
			!stretch_state(stretch, parent)->is_visited)
			return choose_visit(planner, PURPOSE_REVERT, parent,
								is_candidate(planner, position) ? position
																: -1);
	}
	return false;
}

static bool
choose_new_commit(Planner *planner)
{
	const Stretch *stretch = planner->stretch;
	g_autoptr(GPtrArray) counted = workloads_that_are(planner, "counted");
	int oldest = -1;
	int newest = -1;
	int count = 0;
	int chosen;

	for (int position = stretch->last; position > stretch->visited; position--)
		if (is_candidate(planner, position))
		{
			oldest = position;
			newest = MAX(newest, position);
			count++;
		}
	chosen = count > MOST_IN_TURN || counted->len == 0 ? newest : oldest;
	return count > 0 &&
		   choose_visit(planner, PURPOSE_VISIT, chosen,
						journal_candidates(planner->journal, stretch->whole,
										   chosen) < COMMITS_PER_WHOLE_VISIT
							? stretch->visited
							: -1);
}

/* A workload's timing against the base, or NULL for the base itself */
static const json_t *
level_at(const Planner *planner, const char *workload, int position)
{
	const json_t *entry = stretch_find(planner->stretch, ENTRY_LEVEL, NULL,
									   journal_id(planner->journal, position));

	return json_object_get(entry_get(entry, timings), workload);
}

/* Measuring from the last bisect lets small changes add up until they show. */
static int
last_bisected(const Planner *planner, const char *workload)
{
	const GPtrArray *entries = planner->stretch->entries;

	for (guint i = entries->len; i-- > 0;)
		if (entry_is(entries->pdata[i], ENTRY_BISECT) &&
			streq(entry_get(entries->pdata[i], workload), workload))
			return journal_position(planner->journal,
									entry_get(entries->pdata[i], commit));
	return planner->stretch->first;
}

static double
variance_of(const json_t *level)
{
	return level ? pow(verdict_get(level, round_sd), 2) /
					   verdict_get(level, rounds)
				 : 0;
}

/* This only decides what is bisected.  The bisect has a test of its own. */
static bool
levels_differ(const json_t *older, const json_t *newer, double margin)
{
	double change = log(verdict_get(newer, speed_ratio) /
						(older ? verdict_get(older, speed_ratio) : 1));

	/* One round has no variance, and so can show nothing. */
	return fabs(change) > log1p(margin / 100) &&
		   fabs(change) >
			   LEVEL_ERRORS * sqrt(variance_of(older) + variance_of(newer));
}

static bool
choose_for_timed(Planner *planner)
{
	const Stretch *stretch = planner->stretch;
	g_autoptr(GPtrArray) timed = workloads_that_are(planner, "timed");

	if (timed->len == 0 || stretch->visited == stretch->first)
		return false;
	if (!stretch_find(stretch, ENTRY_LEVEL, NULL,
					  journal_id(planner->journal, stretch->visited)))
	{
		g_ptr_array_extend(planner->action.workloads, timed, NULL, NULL);
		return choose(planner, ACTION_LEVEL, stretch->first, stretch->visited);
	}
	for (guint i = 0; i < timed->len; i++)
	{
		int before = last_bisected(planner, timed->pdata[i]);

		if (before >= stretch->visited ||
			!levels_differ(level_at(planner, timed->pdata[i], before),
						   level_at(planner, timed->pdata[i], stretch->visited),
						   planner->margins.time))
			continue;
		g_ptr_array_add(planner->action.workloads, timed->pdata[i]);
		return choose(planner, ACTION_BISECT, before, stretch->visited);
	}
	return false;
}

Action
plan_next(const Journal *journal, Margins margins)
{
	const Stretch *stretch = journal->current;
	g_autoptr(GArray) needs = g_array_new(FALSE, FALSE, sizeof(Need));
	Planner planner = {journal,
					   stretch,
					   margins,
					   needs,
					   {.workloads = g_ptr_array_new(), .reference = -1}};

	if (stretch->visited < 0)
		choose_visit(&planner, PURPOSE_VISIT, stretch->first, -1);
	else if (!choose_revert(&planner) && !choose_for_steps(&planner) &&
			 !choose_new_commit(&planner) &&
			 !choose_need(&planner, find_needs(&planner, find_creep_needs)) &&
			 !choose_for_timed(&planner))
		choose(&planner, ACTION_SETTLE, -1, stretch->visited);
	return planner.action;
}
