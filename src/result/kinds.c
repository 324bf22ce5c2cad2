/*
 * kinds.c
 *	  The kinds of result, one for each command that stores one.
 *
 * A new kind needs a row in the table here.  Every output format then has it.
 */
#include "result/kinds.h"

#include "analysis/bottleneck.h"
#include "analysis/cell_summary.h"
#include "analysis/comparison.h"
#include "analysis/geometric_mean.h"
#include "analysis/warnings.h"
#include "bisect/chart.h"
#include "bisect/report.h"
#include "bisect/summary.h"
#include "common/json.h"
#include "explain/explanation.h"
#include "replay/report.h"
#include "replay/summary.h"
#include "report/parts.h"
#include "report/result_charts.h"
#include "report/wait_shares.h"
#include "search/records.h"
#include "search/report.h"
#include "survey/report.h"
#include "survey/summary.h"
#include "trace/report.h"
#include "track/chart.h"
#include "track/records.h"
#include "track/report.h"
#include "track/summary.h"
#include "validate/report.h"
#include "validate/summary.h"
#include "workload/metric_table.h"

/* A trace that lost this share of its waits still shows the hot relation. */
#define FEW_LOST 0.1

static void
summarise_cells(const json_t *result, json_t *document)
{
	json_t *summaries = json_array();
	json_t *cell;
	size_t i;

	json_array_foreach(result_get(result, cells), i, cell)
	{
		json_t *summary = cell_summarise(result, cell);

		if (summary_get(summary, sides))
		{
			json_object_update_new(summary, comparison_of(result, i));

			/* A cell that failed in its trial has none. */
			summary_put(summary, method, summary_get(cell, method));
		}
		summary_put(summary, explanation, explanation_of(cell));
		json_array_append_new(summaries, summary);
	}
	json_copy_fields(document, result_get(result, plan),
					 ARGV("margin", "time_command", "skipped"));
	if (json_object_get(document, "margin"))
	{
		metric_copy_definition(document, result_get(result, plan));
		json_object_set_new(
			document, "geometric_means",
			geometric_means(summaries, json_number_at(document, "margin")));
	}
	json_object_set_new(document, "cells", summaries);
	json_object_set_new(document, "warnings", warnings_of(result));
}

static void
summarise_validation(const json_t *result, json_t *document)
{
	summarise_cells(result, document);
	validate_summarise(result, document);
}

static void
summarise_survey(const json_t *result, json_t *document)
{
	summarise_cells(result, document);
	survey_summarise(result, document);
}

static void
summarise_bisect(const json_t *result, json_t *document)
{
	bisect_summarise(result, document);
	json_object_set_new(document, "warnings", warnings_of(result));
}

static bool
is_representative(const json_t *trace)
{
	return json_number_at(trace, "min_duration") == 0 &&
		   json_number_at(trace, "lost") <=
			   FEW_LOST * json_number_at(trace, "waits");
}

/* A trace has no cells or samples.  It is stored already summarised. */
static void
summarise_trace(const json_t *result, json_t *document)
{
	const json_t *sampled =
		json_object_get(result_get(result, plan), "sampled");

	json_object_update(document, result_get(result, plan));
	if (sampled)
		json_object_set_new(
			document, "bottleneck",
			bottleneck_of(sampled, is_representative(document)
									   ? json_object_get(document, "relations")
									   : NULL));
}

static void
draw_trace(const json_t *result, const json_t *document, Charts *charts)
{
	wait_shares_draw(json_object_get(document, "sampled"), charts);
}

static json_t *
trace_rows(const json_t *result)
{
	const json_t *trace = result_get(result, plan);
	json_t *rows;
	const char *state;
	json_t *share;

	if (!json_text_at(trace, "only_sampled"))
		return json_incref(json_object_get(trace, "locks"));
	rows = json_array();
	json_object_foreach(
		json_object_get(json_object_get(trace, "sampled"), "shares"), state,
		share)
		json_array_append_new(
			rows, json_pack("{s:s, s:O}", "state", state, "share", share));
	return rows;
}

static bool
check_cells(const json_t *document, GError **error)
{
	json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(document, "cells"), i, cell)
	{
		const char *cause = verdict_get(cell, error);

		if (cause)
			return fail(
				error, "%s failed in %s: %.*s", verdict_get(cell, failed_side),
				summary_get(cell, label), (int) strcspn(cause, "\n"), cause);
	}
	return true;
}

static const ResultKind kinds[] = {
	{"bisect", summarise_bisect, report_bisect, bisect_draw,
	 .report_in_html = report_path, .check_outcome = bisect_check_outcome},
	{"compare", summarise_cells, report_compare, result_charts_draw,
	 .check_outcome = check_cells},
	{"replay", replay_summarise, report_replay, result_charts_draw,
	 .check_outcome = check_cells},
	{"run", summarise_cells, report_run, result_charts_draw,
	 .check_outcome = check_cells},
	{"search", search_summarise, report_search, search_draw,
	 .csv_rows = search_csv_rows, .format_key = "search_format",
	 .format = SEARCH_FORMAT},
	{"survey", summarise_survey, report_survey, survey_draw,
	 .check_outcome = check_cells},
	{"trace", summarise_trace, report_trace, draw_trace,
	 .csv_rows = trace_rows},
	{"track", track_summarise, report_track, track_draw,
	 .csv_rows = track_csv_rows, .format_key = "journal_format",
	 .format = JOURNAL_FORMAT},
	{"validate", summarise_validation, report_validate, result_charts_draw,
	 .check_outcome = validate_check_outcome, .is_mail = true},
};

const ResultKind *
result_kind(const json_t *result, GError **error)
{
	const char *name = result_get(result, kind);

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (streq(kinds[i].name, name))
			return &kinds[i];
	fail(error, "this pgdyno does not know results of the kind \"%s\"", name);
	error_hint(error, "use a newer pgdyno");
	return NULL;
}

bool
result_check_outcome(const json_t *document, GError **error)
{
	const ResultKind *kind = result_kind(document, error);

	return kind &&
		   (!kind->check_outcome || kind->check_outcome(document, error));
}
