/*
 * selection.c
 *	  Finding the workloads that run what a series changes.
 *
 * The base's counts of the whole suite stay in the cache, and say how much each
 * changed function weighs in each workload.  Only the workloads in which they
 * weigh most are counted with the series, and fewer still are timed.
 */
#include "validate/selection.h"

#include <math.h>

#include "common/console.h"
#include "common/json.h"
#include "measure/screen.h"
#include "survey/summary.h"
#include "validate/function_costs.h"

/* Workloads to count with the series at first, and again for what they missed
 */
#define FEWEST_COUNTED 4
#define MOST_COUNTED 12

#define FEWEST_TIMED 3
#define MOST_TIMED 5

/* A chosen workload serves a target if it has this much of the best share. */
#define GOOD_ENOUGH 0.5

/* New code is likely to run where these lines around it do. */
#define NEARBY_LINES 2

/* What a workload should run: a function, or the lines around one change in it
 */
typedef struct Target
{
	const ChangedFunction *function;
	const ChangedFile *file; /* NULL for the whole function */
	LineSpan span;			 /* in the base */
} Target;

typedef struct Candidate
{
	Workload *workload;
	double *shares; /* of each target in the base; NULL if it was not counted */
	double weight;	/* the share of all the changed functions */
	bool is_chosen;
	json_t *record; /* its entry in "counted", once it has one */
} Candidate;

typedef struct Chooser
{
	const Selection *selection;
	GArray *targets;
	GArray *candidates;
} Chooser;

static void
candidate_clear(void *arg)
{
	g_free(((Candidate *) arg)->shares);
}

static void
chooser_clear(Chooser *chooser)
{
	g_array_unref(chooser->targets);
	g_array_unref(chooser->candidates);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Chooser, chooser_clear)

static Candidate *
candidate_at(const Chooser *chooser, guint number)
{
	return &g_array_index(chooser->candidates, Candidate, number);
}

static Candidate *
candidate_of(const Chooser *chooser, const Workload *workload)
{
	Candidate *candidate = candidate_at(chooser, 0);

	while (candidate->workload != workload)
		candidate++;
	return candidate;
}

static void
add_places(const Chooser *chooser, const ChangedFile *file)
{
	for (guint i = 0; i < file->built_hunks->len; i++)
	{
		const Hunk *hunk = &g_array_index(file->built_hunks, Hunk, i);
		Target target = {
			coverage_function(
				chooser->selection->coverage, file->change->path,
				c_source_function_at(file->built[0], hunk->before.first)),
			file,
			{hunk->before.first - NEARBY_LINES,
			 hunk->before.count + 2 * NEARBY_LINES}};

		if (target.function)
			g_array_append_val(chooser->targets, target);
	}
}

/* The places come first: a workload that runs one runs its function too. */
static Chooser
chooser_new(const Selection *selection, const GPtrArray *workloads)
{
	const Coverage *coverage = selection->coverage;
	Chooser chooser = {selection, g_array_new(FALSE, FALSE, sizeof(Target)),
					   g_array_new(FALSE, FALSE, sizeof(Candidate))};

	g_array_set_clear_func(chooser.candidates, candidate_clear);
	for (guint i = 0; i < workloads->len; i++)
		g_array_append_vals(chooser.candidates,
							&(Candidate){.workload = workloads->pdata[i]}, 1);
	for (guint i = 0; i < coverage->files->len; i++)
		add_places(&chooser, coverage->files->pdata[i]);
	for (guint i = 0; i < coverage->functions->len; i++)
		g_array_append_vals(
			chooser.targets,
			&(Target){.function = coverage->functions->pdata[i]}, 1);
	return chooser;
}

/* With one side, counts all the workloads; with two, those newly chosen. */
static bool
screen_candidates(Chooser *chooser, int nsides, ScreenVisitor visit,
				  GError **error)
{
	const Selection *selection = chooser->selection;
	g_autoptr(Experiment) experiment = experiment_new("validate");
	g_autoptr(GPtrArray) cells = g_ptr_array_new();

	for (guint i = 0; i < chooser->candidates->len; i++)
	{
		const Candidate *candidate = candidate_at(chooser, i);

		if ((nsides == 1 || (candidate->is_chosen && !candidate->record)) &&
			!experiment_add_sweep(
				experiment, candidate->workload, nsides, selection->builds,
				(json_t *[]){selection->settings, selection->settings}, error))
			return false;
	}

	/* Any number of clients would be counted as one. */
	for (guint i = 0; i < experiment->cells->len; i++)
	{
		Cell *cell = experiment->cells->pdata[i];

		if (cell->clients == g_array_index(cell->workload->clients, int, 0))
			g_ptr_array_add(cells, cell);
	}
	return screen_run(cells, visit, chooser, error);
}

static void
weigh(const Screened *screened, void *arg)
{
	const Chooser *chooser = arg;
	Candidate *candidate = candidate_of(chooser, screened->cell->workload);
	g_auto(FunctionCosts) costs = {0};

	if (screened->error)
		json_put_text(chooser->selection->coverage->failed_on_base,
					  candidate->workload->name, screened->error);
	if (screened->error || candidate->shares)
		return;
	costs = function_costs_of(chooser->selection->coverage, 0,
							  screened->sides.each[0].count);
	candidate->shares = g_new0(double, chooser->targets->len + 1);
	for (guint i = 0; i < chooser->targets->len; i++)
	{
		const Target *target = &g_array_index(chooser->targets, Target, i);
		double cost = target->file
						  ? 0
						  : function_costs_function(&costs, target->function);

		candidate->weight += cost / costs.total;
		for (int j = 0; j < target->span.count; j++)
			cost += function_costs_line(&costs, target->file,
										target->span.first + j);
		candidate->shares[i] = cost / costs.total;
	}
}

static double
share_of(const Candidate *candidate, guint target)
{
	return candidate && candidate->shares ? candidate->shares[target] : 0;
}

/* NULL if none of them runs it */
static Candidate *
best_for(const Chooser *chooser, guint target, bool among_chosen)
{
	Candidate *best = NULL;

	for (guint i = 0; i < chooser->candidates->len; i++)
	{
		Candidate *candidate = candidate_at(chooser, i);

		if (candidate->is_chosen == among_chosen &&
			share_of(candidate, target) > share_of(best, target))
			best = candidate;
	}
	return best;
}

static Candidate *
heaviest_unchosen(const Chooser *chooser)
{
	Candidate *best = NULL;

	for (guint i = 0; i < chooser->candidates->len; i++)
	{
		Candidate *candidate = candidate_at(chooser, i);

		if (!candidate->is_chosen &&
			candidate->weight > (best ? best->weight : 0))
			best = candidate;
	}
	return best;
}

/* Every target gets some workload, before any gets a better one. */
static void
choose_first(const Chooser *chooser)
{
	int count = 0;
	Candidate *best;

	for (int pass = 0; pass < 2; pass++)
		for (guint i = 0; count < MOST_COUNTED && i < chooser->targets->len;
			 i++)
		{
			double served = share_of(best_for(chooser, i, true), i);

			best = best_for(chooser, i, false);
			if (best &&
				(served == 0 ||
				 (pass > 0 && served < GOOD_ENOUGH * share_of(best, i))))
			{
				best->is_chosen = true;
				count++;
			}
		}
	for (; count < FEWEST_COUNTED && (best = heaviest_unchosen(chooser));
		 count++)
		best->is_chosen = true;
}

static void
choose_for_missed(const Chooser *chooser)
{
	for (int count = 0, before = -1; count > before;)
	{
		before = count;
		for (guint i = 0; count < MOST_COUNTED && i < chooser->targets->len;
			 i++)
		{
			const Target *target = &g_array_index(chooser->targets, Target, i);
			Candidate *best = best_for(chooser, i, false);

			if (best &&
				coverage_misses(chooser->selection->coverage, target->function))
			{
				best->is_chosen = true;
				count++;
			}
		}
	}
}

static void
mark_lines(const Coverage *coverage, const FunctionCosts *costs)
{
	for (guint i = 0; i < coverage->files->len; i++)
	{
		const ChangedFile *file = coverage->files->pdata[i];

		for (guint j = 0; j < file->lines->len; j++)
		{
			ChangedLine *line = &g_array_index(file->lines, ChangedLine, j);

			line->is_measured |=
				function_costs_line(costs, file, line->built_number) > 0;
		}
	}
}

/* Keeps the workload that the function changes most, or else weighs most in. */
static void
note_function(ChangedFunction *function, const char *workload,
			  const FunctionCosts *before, const FunctionCosts *after)
{
	double a = function_costs_function(before, function);
	double b = function_costs_function(after, function);
	double effect = (b - a) / before->total;
	double share = b / after->total;
	double gain =
		fabs(effect) - fabs(json_number_at(function->instructions, "effect"));
	size_t known = json_array_size(function->workloads);

	if (b == 0)
		return;
	if (!streq(
			json_string_value(json_array_get(function->workloads, known - 1)),
			workload))
		json_append_printf(function->workloads, "%s", workload);
	if (gain < 0 ||
		(gain == 0 && share <= json_number_at(function->instructions, "share")))
		return;
	json_decref(function->instructions);
	function->instructions = json_object();
	json_put_text(function->instructions, "workload", workload);
	json_put_number(function->instructions, "a", a);
	json_put_number(function->instructions, "b", b);
	json_put_number(function->instructions, "share", share);
	json_put_number(function->instructions, "effect", effect);
}

static void
record_counts(const Screened *screened, void *arg)
{
	const Chooser *chooser = arg;
	const Coverage *coverage = chooser->selection->coverage;
	Candidate *candidate = candidate_of(chooser, screened->cell->workload);
	const char *origin =
		test_search_origin(chooser->selection->search, candidate->workload);
	g_auto(FunctionCosts) before = {0};
	g_auto(FunctionCosts) after = {0};
	json_t *record;

	/* Taken out of its test, a statement may fail through no fault of the
	 * series. */
	if (screened->error && (screened->failed_side == 0 || origin))
	{
		if (origin)
			test_search_reject(chooser->selection->search, candidate->workload);
		else
			json_put_text(coverage->failed_on_base, candidate->workload->name,
						  screened->error);
		candidate->is_chosen = false;
		g_clear_pointer(&candidate->shares, g_free);
		candidate->weight = 0;
		return;
	}
	record = json_pack("{s:n, s:n, s:b}", "instructions_ratio", "share",
					   "timed", false);

	json_put_text(record, "name", candidate->workload->name);
	json_put_text(record, "test", origin);
	json_put_text(record, "error", screened->error);
	json_array_append_new(coverage->counted, candidate->record = record);
	if (screened->error)
		return;
	before = function_costs_of(coverage, 0, screened->sides.each[0].count);
	after = function_costs_of(coverage, 1, screened->sides.each[1].count);
	mark_lines(coverage, &after);
	json_put_number(record, "instructions_ratio", after.total / before.total);
	json_put_number(record, "share", 0);
	for (guint i = 0; i < coverage->functions->len; i++)
	{
		note_function(coverage->functions->pdata[i], candidate->workload->name,
					  &before, &after);
		json_add_number(
			record, "share",
			function_costs_function(&after, coverage->functions->pdata[i]) /
				after.total);
	}
}

/* A failure comes first, then a move, then a share, which is at most 1. */
static double
urgency_of(const json_t *record, double margin)
{
	if (json_text_at(record, "error"))
		return INFINITY;
	return surveyed_has_moved(record, margin)
			   ? 2 + fabs(surveyed_change(record))
			   : fmin(json_number_at(record, "share"), 1);
}

static GPtrArray *
choose_timed(const Chooser *chooser)
{
	GPtrArray *timed = workloads_new(NULL);

	while (timed->len < MOST_TIMED)
	{
		const Candidate *best = NULL;
		double most = timed->len < FEWEST_TIMED ? 0 : 1;

		for (guint i = 0; i < chooser->candidates->len; i++)
		{
			const json_t *record = candidate_at(chooser, i)->record;

			if (record && !json_flag_at(record, "timed") &&
				urgency_of(record, chooser->selection->margin) > most)
			{
				best = candidate_at(chooser, i);
				most = urgency_of(record, chooser->selection->margin);
			}
		}
		if (!best)
			break;
		json_put_flag(best->record, "timed", true);
		g_ptr_array_add(timed, workload_ref(best->workload));
	}
	return timed;
}

static bool
changes_only_data(const Coverage *coverage)
{
	for (guint i = 0; i < coverage->functions->len; i++)
		if (((const ChangedFunction *) coverage->functions->pdata[i])
				->has_object_code)
			return false;
	return true;
}

static bool
count_all(Chooser *chooser, GError **error)
{
	for (guint i = 0; i < chooser->candidates->len; i++)
		candidate_at(chooser, i)->is_chosen = true;
	return screen_candidates(chooser, MAX_SIDES, record_counts, error);
}

static bool
count_test_statements(Chooser *chooser, GError **error)
{
	for (;;)
	{
		g_autoptr(GPtrArray) next =
			test_search_next(chooser->selection->search, error);

		if (!next || next->len == 0)
			return next != NULL;
		for (guint i = 0; i < next->len; i++)
			g_array_append_vals(
				chooser->candidates,
				&(Candidate){.workload = next->pdata[i], .is_chosen = true}, 1);
		if (!screen_candidates(chooser, MAX_SIDES, record_counts, error))
			return false;
	}
}

GPtrArray *
selection_choose(const Selection *selection, const GPtrArray *suite,
				 GError **error)
{
	g_auto(Chooser) chooser = chooser_new(selection, suite);

	if (changes_only_data(selection->coverage))
	{
		console_note("the series changes data and no function, so the whole "
					 "suite is counted");
		return count_all(&chooser, error) ? choose_timed(&chooser) : NULL;
	}
	console_note("looking for the changed code in the suite; the base's counts "
				 "are made once, and then cached");
	if (!screen_candidates(&chooser, 1, weigh, error))
		return NULL;
	choose_first(&chooser);
	if (!screen_candidates(&chooser, MAX_SIDES, record_counts, error))
		return NULL;
	choose_for_missed(&chooser);
	return screen_candidates(&chooser, MAX_SIDES, record_counts, error) &&
				   count_test_statements(&chooser, error)
			   ? choose_timed(&chooser)
			   : NULL;
}

bool
selection_check(const Selection *selection, const GPtrArray *workloads,
				GError **error)
{
	Coverage *coverage = selection->coverage;
	g_auto(Chooser) chooser = chooser_new(selection, workloads);
	json_t *record;
	size_t i;

	console_note("counting the workloads, to see if they run the changed code; "
				 "--no-coverage skips this");
	if (!count_all(&chooser, error))
		return false;
	json_array_foreach(coverage->counted, i, record)
		json_put_flag(record, "timed", true);
	for (i = 0; !coverage->workloads_unchecked && i < workloads->len; i++)
	{
		const Candidate *candidate = candidate_at(&chooser, i);

		if (!candidate->record || json_text_at(candidate->record, "error"))
			coverage->workloads_unchecked =
				g_strdup_printf("the instructions of %s could not be counted",
								candidate->workload->name);
	}
	return true;
}
