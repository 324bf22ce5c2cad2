/*
 * finding.c
 *	  Following a lead until it is a finding, and writing that to a folder.
 */
#include "search/finding.h"

#include <math.h>

#include "analysis/comparison.h"
#include "analysis/records.h"
#include "common/text.h"
#include "explain/plan_diff.h"
#include "measure/loop.h"
#include "search/leads.h"
#include "search/reduce.h"
#include "search/report.h"
#include "search/tokens.h"
#include "search/trial.h"
#include "stats/paired_rule.h"
#include "workload/workload_read.h"

#define CONFIRMING_BUDGET 30.0

/* A took a fraction of a second in the screen. */
#define CONFIRMING_TIMEOUT 10.0

/* In percent.  Many leads are tested, and a large one must stay large. */
#define LARGE_MARGIN 25.0

#define WORKLOAD_TEXT                                                          \
	"[workload]\nformat = 1\nsetup = setup.sql\nscripts = query.sql\n"

static bool
is_known(Searcher *searcher, json_t *lead, bool *known, GError **error)
{
	if (!lead_note_plans(searcher, lead, error))
		return false;
	*known = lead_is_explained(searcher, lead);
	return true;
}

static bool
put_files(const Searcher *searcher, json_t *lead, GError **error)
{
	const char *query = case_get(lead, query);

	g_autoptr(json_t) plans = trial_plans(searcher->servers, query, error);
	g_autoptr(json_t) diff =
		plans && !json_has_string(plans, "")
			? plan_diff(json_string_value(json_array_get(plans, 0)),
						json_string_value(json_array_get(plans, 1)))
			: NULL;

	json_object_set_new(lead, "setup_sql", setup_script(lead));
	json_object_set_new(lead, "query_sql",
						json_sprintf(statement_writes(query)
										 ? "BEGIN;\n%s;\nROLLBACK;\n"
										 : "%s;\n",
									 query));
	json_object_set(lead, "plans", plans);
	json_object_set_new(lead, "plan_diff",
						diff ? json_incref(json_object_get(diff, "diff"))
							 : json_null());
	return plans != NULL;
}

/* With less data, more of the query may turn out to be needless. */
bool
finding_reduce(Searcher *searcher, json_t *lead, bool *is_new, GError **error)
{
	Servers *servers = searcher->servers;
	bool holds;
	bool known = false;

	*is_new = false;
	if (!reduce_check(servers, lead, &holds, error))
		return false;
	if (!holds)
	{
		json_add_number(searcher->tried, "unconfirmed", 1);
		return true;
	}
	if (!reduce_rows(servers, lead, error) ||
		!reduce_query(servers, lead, error) ||
		!is_known(searcher, lead, &known, error) ||
		(!known && !(reduce_setup(servers, lead, error) &&
					 reduce_query(servers, lead, error) &&
					 is_known(searcher, lead, &known, error))))
		return false;
	*is_new = !known;
	return known || put_files(searcher, lead, error);
}

static bool
write_file(const char *dir, const char *name, const char *text, GError **error)
{
	g_autofree char *path = path_join(dir, name);

	return file_overwrite(path, text, error);
}

static bool
write_workload(const char *dir, const json_t *finding, GError **error)
{
	return dir_make(dir, error) &&
		   write_file(dir, "setup.sql", json_text_at(finding, "setup_sql"),
					  error) &&
		   write_file(dir, "query.sql", json_text_at(finding, "query_sql"),
					  error) &&
		   write_file(dir, WORKLOAD_FILE, WORKLOAD_TEXT, error);
}

static json_t *
run_comparison(const Search *search, const json_t *lead, GError **error)
{
	g_autoptr(Scratch) scratch = scratch_new(error);
	g_autofree char *dir = scratch ? path_join(scratch->dir, "lead") : NULL;
	g_autoptr(Workload) workload = dir && write_workload(dir, lead, error)
									   ? workload_load(dir, error)
									   : NULL;
	g_autoptr(Experiment) experiment = experiment_new("compare");
	g_autoptr(Runner) runner = NULL;
	const ServerPlan *sides = search->sides;
	Cell *cell;

	if (!workload ||
		!experiment_add_sweep(
			experiment, workload, MAX_SIDES,
			(Build *[]){sides[0].build, sides[1].build},
			(json_t *[]){sides[0].settings, sides[1].settings}, error))
		return NULL;
	cell = experiment->cells->pdata[0];
	for (int side = 0; side < MAX_SIDES; side++)
		json_array_extend(cell->sides[side].initdb_args,
						  sides[side].initdb_args);
	experiment->method =
		(Method){.pin = true, .relink = true, .timeout = CONFIRMING_TIMEOUT};
	metric_put_in_definition(experiment->definition,
							 metric_standard(METRIC(tps)));
	comparison_configure_brief(
		experiment,
		case_get(lead, slowdown) >= LARGE_SLOWDOWN ? LARGE_MARGIN : TIME_MARGIN,
		0, CONFIRMING_BUDGET);
	return loop_run(experiment, runner = runner_local(), error);
}

bool
finding_confirm(const Searcher *searcher, json_t *lead, bool *is_confirmed,
				GError **error)
{
	g_autoptr(json_t) result = NULL;
	g_autoptr(json_t) fields = NULL;

	*is_confirmed = false;
	verdict_put(lead, verdict, case_get(lead, kind));
	for (const char *const *key = ARGV("speed_ratio", "low", "high"); *key;
		 key++)
		json_put_number(lead, *key, NAN);
	if (!case_is(lead, KIND_SLOWER))
		return reduce_check(searcher->servers, lead, is_confirmed, error);
	if (!(result = run_comparison(searcher->search, lead, error)))
	{
		/* pgbench's language cannot hold every statement. */
		if (!error_is(*error, DYNO_ERROR_USAGE))
			return false;
		g_clear_error(error);
		json_add_number(searcher->tried, "untimed", 1);
		return true;
	}
	fields = comparison_of(result, 0);
	json_copy_fields(lead, fields,
					 ARGV("speed_ratio", "low", "high", "value_before",
						  "value_after", "rounds"));
	json_put_text(lead, "result", result_get(result, id));
	if (streq(verdict_get(fields, failed_side), "A"))
		json_add_number(searcher->tried, "untimed", 1);

	/* The screen only ever saw B cut off.  It may never finish. */
	if (streq(verdict_get(fields, failed_side), "B"))
	{
		g_autofree char *line =
			text_capture("(.*)", verdict_get(fields, error));

		verdict_put(lead, verdict, KIND_FAILS);
		verdict_put(lead, error, line);
		return *is_confirmed = true;
	}
	*is_confirmed =
		streq(verdict_get(fields, verdict), "slower") &&
		verdict_get(fields, high) <
			1 - json_number_at(result_get(result, plan), "margin") / 200;
	return true;
}

bool
finding_write(const json_t *document, const json_t *finding, GError **error)
{
	const char *dir = json_text_at(finding, "directory");
	g_autofree char *last = path_join(dir, "mail.txt");
	g_autofree char *mail = NULL;
	g_autofree char *plans = NULL;

	if (path_exists(last))
		return true;
	mail = report_finding_mail(document, finding);
	plans = report_finding_plans(finding);
	return write_workload(dir, finding, error) &&
		   write_file(dir, "plans.diff", plans, error) &&
		   file_write(last, mail, 0644, error);
}
