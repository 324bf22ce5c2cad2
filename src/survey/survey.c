/*
 * survey.c
 *	  Counting the suite on two servers, and timing what that leaves in doubt.
 *
 * The counts only choose what is timed.  They do not depend on the noise of the
 * timing, so that choice adds no false alarms, and the timed cells share the
 * usual risk among them.
 */
#include "survey/survey.h"

#include <math.h>

#include "analysis/comparison.h"
#include "analysis/counts.h"
#include "common/console.h"
#include "measure/counter.h"
#include "measure/screen.h"
#include "store/machine.h"
#include "survey/summary.h"
#include "workload/work_record.h"

#define DEFAULT_BUDGET 240.0

/* For each, a budget times one more of the workloads that moved. */
#define SECONDS_PER_MOVED 24.0
#define FEWEST_MOVED 2

#define KEPT_FUNCTIONS 10

typedef struct SurveyState
{
	const GPtrArray *cells;
	json_t *entries; /* a SurveyedRecord for each of them */
} SurveyState;

static json_t *
new_entry(const Cell *cell)
{
	g_autoptr(json_t) record = cell_describe(cell);
	json_t *entry = json_object();

	json_copy_fields(entry, record,
					 ARGV("label", "workload", "clients", "names"));
	surveyed_put(entry, area, cell->workload->area);
	surveyed_put(entry, title, cell->workload->title);
	surveyed_put(entry, always_timed, counter_misses_cost(cell->workload));
	surveyed_put(entry, instructions_ratio, NAN);
	surveyed_put(entry, functions, json_array());
	return entry;
}

static void
record_counts(json_t *entry, const Screened *screened)
{
	g_autoptr(json_t) cell = json_object();
	g_autoptr(json_t) counts = NULL;
	json_t *function;
	size_t i;

	cell_put(cell, counter, counter_names[COUNTER_CALLGRIND]);
	cell_put(cell, samples,
			 counted_sides_samples(&screened->sides, screened->cell));
	counts = counts_summarise(cell);
	surveyed_put(entry, instructions_a, round(counts_get(counts, a)));
	surveyed_put(entry, instructions_b, round(counts_get(counts, b)));
	surveyed_put(entry, instructions_ratio,
				 counts_get(counts, b) / counts_get(counts, a));
	json_array_foreach(counts_get(counts, functions), i, function)
	{
		if (i < KEPT_FUNCTIONS)
			json_append_at(
				entry, "functions",
				json_pack("{s:O, s:o}", "name",
						  json_object_get(function, "name"), "difference",
						  json_from_number(
							  round(json_number_at(function, "difference") -
									json_number_at(function, "moved")))));
	}
}

static void
record_screened(const Screened *screened, void *arg)
{
	const SurveyState *state = arg;
	guint number;
	json_t *entry;

	g_ptr_array_find((GPtrArray *) state->cells, screened->cell, &number);
	entry = json_array_get(state->entries, number);
	if (!screened->error)
		record_counts(entry, screened);
	else
	{
		verdict_put(entry, failed_side, screened->failed_side == 0 ? "A" : "B");
		verdict_put(entry, error, screened->error);
	}
}

/* One that a chosen workload's function explains would tell little more. */
static json_t *
largest_unchosen(const json_t *entries, int sign, double margin,
				 const json_t *causes)
{
	json_t *best = NULL;
	json_t *entry;
	size_t i;

	json_array_foreach(entries, i, entry)
	{
		if (!surveyed_get(entry, is_timed) &&
			surveyed_has_moved(entry, margin) &&
			sign * surveyed_change(entry) > 0 &&
			!json_flag_at(causes, surveyed_cause(entry)) &&
			(!best ||
			 fabs(surveyed_change(entry)) > fabs(surveyed_change(best))))
			best = entry;
	}
	return best;
}

/* Takes rises and falls in turn. */
static void
choose_moved(const json_t *entries, double margin, int room)
{
	for (int pass = 0; pass < 2; pass++)
	{
		g_autoptr(json_t) causes = json_object();

		for (int sign = 1, misses = 0; room > 0 && misses < 2; sign = -sign)
		{
			json_t *entry = largest_unchosen(entries, sign, margin,
											 pass == 0 ? causes : NULL);

			misses = entry ? 0 : misses + 1;
			if (!entry)
				continue;
			surveyed_put(entry, is_timed, true);
			if (surveyed_cause(entry))
				json_put_flag(causes, surveyed_cause(entry), true);
			room--;
		}
	}
}

static void
keep_cells_to_time(const Survey *survey, const json_t *entries)
{
	GPtrArray *cells = survey->experiment->cells;
	g_autoptr(GPtrArray) workloads = g_ptr_array_new();
	double budget = survey->budget > 0 ? survey->budget : DEFAULT_BUDGET;
	json_t *entry;
	size_t i;

	json_array_foreach(entries, i, entry)
		surveyed_put(entry, is_timed,
					 surveyed_get(entry, always_timed) &&
						 !verdict_get(entry, error));
	choose_moved(
		entries, survey->margin,
		(int) CLAMP(budget / SECONDS_PER_MOVED, FEWEST_MOVED, MAX_CELLS));
	for (i = cells->len; i-- > 0;)
	{
		Workload *workload = ((Cell *) cells->pdata[i])->workload;

		if (!surveyed_get(json_array_get(entries, i), is_timed))
			g_ptr_array_remove_index(cells, i);
		else if (!g_ptr_array_find(workloads, workload, NULL))
			g_ptr_array_insert(workloads, 0, workload);
	}
	work_record_add_workloads(
		json_object_get(survey->experiment->definition, "work"), workloads,
		survey->settings);
}

static bool
count_all(Experiment *experiment, json_t *entries, GError **error)
{
	SurveyState state = {experiment->cells, entries};
	g_autoptr(GPtrArray) counted = g_ptr_array_new();

	for (guint i = 0; i < experiment->cells->len; i++)
	{
		Cell *cell = experiment->cells->pdata[i];

		json_array_append_new(entries, new_entry(cell));
		if (cell->clients == 1)
			g_ptr_array_add(counted, cell);
	}
	return screen_run(counted, record_screened, &state, error);
}

static json_t *
store_untimed(Experiment *experiment, GError **error)
{
	g_autoptr(Store) store = store_open(error);
	g_autoptr(Scratch) scratch = store ? scratch_new(error) : NULL;

	return scratch ? store_unmeasured(store, experiment->kind,
									  machine_describe(scratch->dir),
									  experiment->definition, error)
				   : NULL;
}

json_t *
survey_run(const Survey *survey, GError **error)
{
	Experiment *experiment = survey->experiment;
	g_autoptr(json_t) first = cell_describe(experiment->cells->pdata[0]);
	json_t *entries = json_array();

	json_copy_fields(experiment->definition, first, ARGV("sides", "names"));
	json_object_set_new(experiment->definition, "surveyed", entries);
	json_put_number(experiment->definition, "margin", survey->margin);
	if (!count_all(experiment, entries, error))
		return NULL;
	keep_cells_to_time(survey, entries);
	if (experiment->cells->len == 0)
		return store_untimed(experiment, error);

	console_note("timing %u of the %zu workloads", experiment->cells->len,
				 json_array_size(entries));
	comparison_configure_brief(experiment, survey->margin, survey->budget,
							   DEFAULT_BUDGET);
	return host_options_run(survey->where, experiment, error);
}
