/*
 * screening.c
 *	  Trying a batch of statements cheaply, and noting the leads among them.
 *
 * Each statement is planned on both servers at the same time.  It is run there
 * if the plans differ, if it runs a patch's code, or else by chance.  Those
 * whose plan, buffers or time differ on small data run again on large data.
 * Only those that seem slower are timed with care, one server after the other.
 */
#include "search/screening.h"

#include <math.h>

#include "common/console.h"
#include "common/interrupt.h"
#include "common/text.h"
#include "search/batch.h"
#include "search/leads.h"
#include "search/steering.h"
#include "search/tokens.h"
#include "search/trial.h"
#include "search/variation.h"

#define SMALL_TIMEOUT 0.15
#define LARGE_TIMEOUT 0.3

/* By A's estimate, such a statement would take seconds. */
#define HOPELESS_COST 300000

/* Before version 18, a node that a setting disables adds this to the cost. */
#define DISABLE_COST 1e10

/* One that takes this long on small data would only time out on large. */
#define TOO_SLOW_TO_GROW 0.02

/* What makes a single run suspect */
#define SUSPECT_SLOWDOWN 1.5
#define SUSPECT_SLOWDOWN_OF_PATCH 1.1
#define SUSPECT_SECONDS 100e-6
#define SUSPECT_PLANNING 500e-6
#define SUSPECT_BUFFERS 20

/* Without a patch, one in so many statements is run though its plans agree. */
#define ONE_RUN_IN 6

#define MOST_CRASHES_OF_A 5

/* Without a patch, a statement is varied if it seems so much slower. */
#define PROMISING_SLOWDOWN 1.3

typedef struct Screener
{
	Searcher *searcher;
	json_t *batch;
	Source source;
	json_t *to_grow; /* queries */
	bool has_grown;
	bool is_incident; /* its data is not that of its source */
} Screener;

static void
tally(const Screener *screener, const char *what)
{
	json_add_number(screener->searcher->tried, what, 1);
}

static bool
add_lead(const Screener *screener, const char *query, const char *kind,
		 const Timing *timing, const char *message, GError **error)
{
	g_autoptr(json_t) lead = json_object();

	json_copy_fields(lead, screener->batch, ARGV("origin", "rows"));
	case_put(lead, setup, json_copy(case_get(screener->batch, setup)));
	case_put(lead, settings, json_copy(case_get(screener->batch, settings)));
	case_put(lead, query, query);
	case_put(lead, kind, kind);
	case_put(lead, slowdown, timing ? timing->slowdown : NAN);
	case_put(lead, seconds, timing ? timing->seconds[SERVER_A] : NAN);
	case_put(lead, error, message);
	return leads_add(screener->searcher, lead, error);
}

static bool
has_patch(const Screener *screener)
{
	return screener->searcher->steering != STEERING_NONE;
}

static bool
seems_slower(const Glance *glance, double least)
{
	return glance->endings[SERVER_B] == ENDING_TIMEOUT ||
		   glance->seconds[SERVER_B] >
			   fmax(least * glance->seconds[SERVER_A],
					glance->seconds[SERVER_A] + SUSPECT_SECONDS) ||
		   glance->buffers[SERVER_B] >
			   SUSPECT_SLOWDOWN * glance->buffers[SERVER_A] + SUSPECT_BUFFERS;
}

/* A condition may have moved to another of the same nodes. */
static bool
has_other_plan(const Glance *glance)
{
	return !glance->has_same_shape ||
		   glance->costs[SERVER_B] >
			   SUSPECT_SLOWDOWN * glance->costs[SERVER_A] + 1;
}

/* The best of many statements' times is often luck, so it is timed twice. */
static bool
time_twice(const Screener *screener, const char *query, double least,
		   Timing *timing, GError **error)
{
	Servers *servers = screener->searcher->servers;
	Timing again;

	if (!trial_time(servers, query, LARGE_TIMEOUT, least, MOST_SLOWDOWN, timing,
					error))
		return false;
	if (!(timing->slowdown >= least && timing->slowdown < 2 * LARGE_SLOWDOWN))
		return true;
	if (!trial_time(servers, query, LARGE_TIMEOUT, least, MOST_SLOWDOWN, &again,
					error))
		return false;
	if (again.slowdown < timing->slowdown)
		*timing = again;
	return true;
}

/* Between releases, too many plans differ for that to mean much. */
static void
note_if_promising(const Screener *screener, const char *query,
				  const Glance *glance, double slowdown)
{
	if (has_patch(screener) && has_other_plan(glance))
		slowdown = fmax(slowdown, PROMISING_SLOWDOWN);
	if (slowdown >=
			(has_patch(screener) ? SMALL_SLOWDOWN : PROMISING_SLOWDOWN) &&
		slowdown < LARGE_SLOWDOWN &&
		glance->seconds[SERVER_A] < TOO_SLOW_TO_GROW && !screener->is_incident)
		promising_note_slowdown(screener->searcher->promising, query,
								screener->source, slowdown);
}

static bool
check_time(const Screener *screener, const char *query, const Glance *glance,
		   double *slowdown, GError **error)
{
	bool is_patch = has_patch(screener);
	double least = is_patch ? SMALL_SLOWDOWN : LARGE_SLOWDOWN;
	Timing timing = {.slowdown = 1};

	if (seems_slower(glance,
					 is_patch ? SUSPECT_SLOWDOWN_OF_PATCH : SUSPECT_SLOWDOWN) &&
		!time_twice(screener, query, least, &timing, error))
		return false;
	*slowdown = fmax(timing.slowdown, 1);
	note_if_promising(screener, query, glance, *slowdown);
	return *slowdown < least ||
		   add_lead(screener, query, KIND_SLOWER, &timing, NULL, error);
}

/* With one plan on both sides, only a patch is likely to change the rows. */
static bool
check_rows(const Screener *screener, const char *query, const Glance *glance,
		   GError **error)
{
	RowCheck check;
	guint64 digest;

	if (glance->endings[SERVER_B] != ENDING_DONE ||
		!case_get(screener->batch, has_defined_rows) ||
		(!has_patch(screener) && glance->has_same_shape &&
		 !(fabs(glance->rows[SERVER_A] - glance->rows[SERVER_B]) > 0)))
		return true;
	if (!trial_compare_rows(screener->searcher->servers, query, &check, &digest,
							error))
		return false;
	if (check != ROWS_UNCOMPARED)
		tally(screener, "rows_compared");
	return check != ROWS_DIFFER ||
		   add_lead(screener, query, KIND_DIFFERS, NULL, NULL, error);
}

/* It is no finding, but its user will want to know it. */
static void
note_crash_of_a(const Screener *screener, const char *query,
				const Glance *glance)
{
	json_t *crashes = screener->searcher->crashes_of_a;

	tally(screener, "crashes_of_a");
	for (size_t i = 0; i < json_array_size(crashes); i++)
		if (streq(json_text_at(json_array_get(crashes, i), "query_sql"), query))
			return;
	if (json_array_size(crashes) == 0)
		console_note("A crashed on a statement, which the report will show");
	if (json_array_size(crashes) < MOST_CRASHES_OF_A)
		json_array_append_new(
			crashes,
			json_pack("{s:s, s:o, s:s, s:b}", "query_sql", query, "setup_sql",
					  setup_script(screener->batch), "error",
					  glance->errors[SERVER_A], "b_crashes_too",
					  glance->endings[SERVER_B] == ENDING_CRASH));
}

/* Did it work on A, and at least not give an ordinary error on B? */
static bool
both_took(const Screener *screener, const char *query, const Glance *glance)
{
	if (glance->endings[SERVER_A] == ENDING_CRASH)
		note_crash_of_a(screener, query, glance);
	if (glance->endings[SERVER_A] == ENDING_DONE &&
		glance->endings[SERVER_B] == ENDING_REFUSED)
		tally(screener, "refused_by_b");
	return glance->endings[SERVER_A] == ENDING_DONE &&
		   glance->endings[SERVER_B] != ENDING_REFUSED;
}

static double
timeout_of(const Screener *screener)
{
	return case_get(screener->batch, rows) == SMALL_ROWS ? SMALL_TIMEOUT
														 : LARGE_TIMEOUT;
}

typedef enum Prospect
{
	PROSPECT_NONE, /* it is invalid, or would only time out */
	PROSPECT_SAME_PLAN,
	PROSPECT_SUSPECT,
} Prospect;

/* Planning takes a fraction of the time, and tells most of what changed. */
static bool
judge_plans(const Screener *screener, const char *query, Prospect *prospect,
			GError **error)
{
	g_auto(Glance) glance = {0};

	*prospect = PROSPECT_NONE;
	if (!trial_plan(screener->searcher->servers, query, LARGE_TIMEOUT, &glance,
					error))
		return false;
	if (!both_took(screener, query, &glance))
		return true;
	tally(screener, "planned");
	if (has_other_plan(&glance))
		tally(screener, "changed_plans");
	if (glance.endings[SERVER_B] != ENDING_DONE ||
		glance.seconds[SERVER_B] >
			LARGE_SLOWDOWN * glance.seconds[SERVER_A] + SUSPECT_PLANNING)
		*prospect = PROSPECT_SUSPECT;
	else if (fmod(glance.costs[SERVER_A], DISABLE_COST) > HOPELESS_COST)
		tally(screener, "too_costly");
	else
		*prospect =
			has_other_plan(&glance) ? PROSPECT_SUSPECT : PROSPECT_SAME_PLAN;
	return true;
}

static bool
is_sampled(const Screener *screener, const char *query)
{
	return case_get(screener->batch, runs_all) ||
		   (g_str_hash(query) +
			(guint) json_number_at(screener->searcher->tried, "batches")) %
				   ONE_RUN_IN ==
			   0;
}

/* Gives whether it is worth a run on large data. */
static bool
screen_query(const Screener *screener, const char *query, bool *grows,
			 GError **error)
{
	Searcher *searcher = screener->searcher;
	bool is_first = !screener->has_grown;
	g_auto(Glance) glance = {0};
	double slowdown;

	*grows = false;
	if (!trial_glance(searcher->servers, query, timeout_of(screener), &glance,
					  error))
		return false;
	if (!both_took(screener, query, &glance))
		return true;
	tally(screener, is_first ? "ran" : "grown");
	if (glance.endings[SERVER_B] > ENDING_REFUSED)
		return add_lead(screener, query,
						glance.endings[SERVER_B] == ENDING_CRASH ? KIND_CRASHES
																 : KIND_FAILS,
						NULL,
						glance.errors[SERVER_B] ? glance.errors[SERVER_B] : "",
						error);
	if (!check_time(screener, query, &glance, &slowdown, error) ||
		(is_first && !check_rows(screener, query, &glance, error)))
		return false;

	*grows = glance.seconds[SERVER_A] < TOO_SLOW_TO_GROW &&
			 ((has_other_plan(&glance) &&
			   SUSPECT_SLOWDOWN * glance.seconds[SERVER_B] >
				   glance.seconds[SERVER_A]) ||
			  slowdown > SMALL_SLOWDOWN ||
			  glance.buffers[SERVER_B] >
				  SUSPECT_SLOWDOWN * glance.buffers[SERVER_A] + 1);
	return true;
}

static bool
screen_first(const Screener *screener, const char *query, GError **error)
{
	Steering steering = screener->searcher->steering;
	bool reaches = false;
	bool grows = false;
	Prospect prospect;

	tally(screener, "statements");
	if (!judge_plans(screener, query, &prospect, error) ||
		(prospect != PROSPECT_NONE && steering >= STEERING_PARTLY &&
		 !steering_try(screener->searcher, query, screener->source,
					   timeout_of(screener), &reaches, error)))
		return false;
	if (prospect == PROSPECT_NONE ||
		(prospect == PROSPECT_SAME_PLAN && !reaches &&
		 (steering == STEERING_WHOLLY || !is_sampled(screener, query))))
		return true;
	if (!screen_query(screener, query, &grows, error))
		return false;
	if (grows)
		json_append_printf(screener->to_grow, "%s", query);
	return true;
}

static bool
has_rows_to_grow(const json_t *batch)
{
	const json_t *setup = case_get(batch, setup);

	for (size_t i = 0;
		 case_get(batch, rows) < LARGE_ROWS && i < json_array_size(setup); i++)
		if (strstr(json_string_value(json_array_get(setup, i)), ROWS_VARIABLE))
			return true;
	return false;
}

/* A write that is rolled back still leaves dead rows, so those come last. */
static bool
screen_queries(const Screener *screener, double deadline, GError **error)
{
	json_t *query;
	size_t i;

	for (int writes = 0; writes < 2; writes++)
		json_array_foreach(case_get(screener->batch, queries), i, query)
		{
			if (clock_seconds() < deadline &&
				statement_writes(json_string_value(query)) == writes &&
				!screen_first(screener, json_string_value(query), error))
				return false;
		}
	return true;
}

/* A statement of a set-up on which B did badly is screened like any other. */
static bool
screen_incidents(Searcher *searcher, GError **error)
{
	g_autoptr(json_t) incidents = servers_take_incidents(searcher->servers);
	Screener screener = {.searcher = searcher,
						 .batch = json_array_get(incidents, 0),
						 .has_grown = true,
						 .is_incident = true};
	bool grows;

	json_add_number(searcher->tried, "setup_failures",
					(double) json_array_size(incidents));
	return !screener.batch ||
		   (servers_load(searcher->servers, screener.batch, error) &&
			screen_query(&screener,
						 json_string_value(json_array_get(
							 case_get(screener.batch, queries), 0)),
						 &grows, error));
}

bool
screening_run_batch(Searcher *searcher, double deadline, GError **error)
{
	double start = clock_seconds();
	bool is_variation = variation_is_due(searcher);
	g_autoptr(json_t) earlier = servers_take_incidents(searcher->servers);
	g_autoptr(json_t) to_grow = json_array();
	Screener screener = {.searcher = searcher, .to_grow = to_grow};
	g_autoptr(json_t) batch = screener.batch =
		(is_variation ? variation_next : batch_next)(searcher, &screener.source,
													 error);
	json_t *query;
	bool grows;
	size_t i;

	if (!batch || !servers_load(searcher->servers, batch, error) ||
		!screen_queries(&screener, deadline, error))
		return false;
	if (!has_rows_to_grow(batch) || clock_seconds() > deadline)
		json_array_clear(to_grow);
	case_put(batch, rows, LARGE_ROWS);
	screener.has_grown = true;
	if (json_array_size(to_grow) > 0 &&
		!servers_load(searcher->servers, batch, error))
		return false;
	json_array_foreach(to_grow, i, query)
	{
		if (clock_seconds() < deadline &&
			!screen_query(&screener, json_string_value(query), &grows, error))
			return false;
	}
	tally(&screener, "batches");
	if (is_variation)
	{
		tally(&screener, "varied_batches");
		json_add_number(searcher->tried, "varying_seconds",
						clock_seconds() - start);
	}
	else if (screener.source.kind != SOURCE_GRAMMAR)
		tally(&screener, screener.source.kind == SOURCE_CALLS
							 ? "call_batches"
							 : "script_batches");
	return screen_incidents(searcher, error);
}
