/*
 * screening.c
 *	  Trying a batch of statements cheaply, and noting the leads among them.
 *
 * Each statement is planned on both servers at the same time, and is run there
 * if the plans differ, or else by chance.  Those whose plan, buffers or time
 * differ on small data run again on large data.  Only those
 * that then seem slower are timed with care, one server after the other.
 */
#include "search/screening.h"

#include <math.h>

#include "common/interrupt.h"
#include "common/text.h"
#include "search/batch.h"
#include "search/cause.h"
#include "search/steering.h"
#include "search/tokens.h"
#include "search/trial.h"

#define SMALL_TIMEOUT 0.15
#define LARGE_TIMEOUT 0.3
#define PLANNING_TIMEOUT 5.0

/* One that takes this long on small data would only time out on large. */
#define TOO_SLOW_TO_GROW 0.02

/* What makes a single run suspect */
#define SUSPECT_SLOWDOWN 1.5
#define SUSPECT_SECONDS 100e-6
#define SUSPECT_PLANNING 500e-6
#define SUSPECT_BUFFERS 20

/* B is cut off at this slowdown, which is enough to rank it. */
#define MOST_SLOWDOWN 50

/* Without a patch, one in so many statements is run though its plans agree. */
#define ONE_RUN_IN 6

#define MOST_COST_RATIO 10

#define MOST_LEADS 200
#define MOST_PROMISING 25

typedef struct Screener
{
	Searcher *searcher;
	json_t *batch;
	int script;
	json_t *to_grow; /* queries */
	bool has_grown;
} Screener;

static void
tally(const Screener *screener, const char *what)
{
	json_add_number(screener->searcher->tried, what, 1);
}

bool
lead_note_plans(const Searcher *searcher, json_t *lead, GError **error)
{
	g_auto(Glance) glance = {0};

	if (!case_get(lead, error) &&
		!trial_plan(searcher->servers, case_get(lead, query), PLANNING_TIMEOUT,
					&glance, error))
		return false;
	case_put(lead, features,
			 glance.features ? json_incref(glance.features) : json_object());
	case_put(lead, cost_ratio, glance.costs[SERVER_B] / glance.costs[SERVER_A]);
	return true;
}

bool
lead_is_small(const json_t *lead)
{
	return case_get(lead, slowdown) < LARGE_SLOWDOWN;
}

/*
 * Two plans of about the same cost swap places with any change in the planner.
 * If B itself thinks its plan far costlier, it can no longer find A's.  That is
 * the likelier fault, and a short statement is the quicker to reduce.
 */
double
lead_rank(const json_t *lead)
{
	double size = case_is(lead, KIND_SLOWER)	? log2(case_get(lead, slowdown))
				  : case_is(lead, KIND_DIFFERS) ? 2
												: MOST_SLOWDOWN;

	if (lead_is_small(lead))
		return size;
	return 1 + size *
				   fmin(fmax(case_get(lead, cost_ratio), 1), MOST_COST_RATIO) /
				   sqrt((double) strlen(case_get(lead, query)));
}

bool
lead_is_explained(Searcher *searcher, const json_t *lead)
{
	json_t *finding;
	size_t i;

	json_array_foreach(searcher->findings, i, finding)
	{
		if (!cause_explains(finding, lead))
			continue;
		json_add_number(finding, "similar", 1);
		return true;
	}
	return false;
}

/* Keeps the best few of an array, by a function of its items. */
static void
keep_best(json_t *items, size_t most, double (*rank)(const json_t *))
{
	size_t worst = 0;

	if (json_array_size(items) <= most)
		return;
	for (size_t i = 1; i < json_array_size(items); i++)
		if (rank(json_array_get(items, i)) < rank(json_array_get(items, worst)))
			worst = i;
	json_array_remove(items, worst);
}

/* Of leads that look alike, only the best waits its turn. */
static bool
add_lead(const Screener *screener, const char *query, const char *kind,
		 const Timing *timing, const char *message, GError **error)
{
	Searcher *searcher = screener->searcher;
	g_autoptr(json_t) lead = json_object();
	json_t *other;
	size_t i;

	json_copy_fields(lead, screener->batch, ARGV("origin", "rows"));
	case_put(lead, setup, json_copy(case_get(screener->batch, setup)));
	case_put(lead, settings, json_copy(case_get(screener->batch, settings)));
	case_put(lead, query, query);
	case_put(lead, kind, kind);
	case_put(lead, slowdown, timing ? timing->slowdown : NAN);
	case_put(lead, seconds, timing ? timing->seconds[SERVER_A] : NAN);
	case_put(lead, error, message);
	if (!lead_note_plans(searcher, lead, error))
		return false;
	tally(screener, "leads");
	if (lead_is_explained(searcher, lead))
		return true;
	json_array_foreach(searcher->leads, i, other)
	{
		if (!cause_is_same(other, lead))
			continue;
		if (lead_rank(lead) > lead_rank(other))
			json_array_set(searcher->leads, i, lead);
		return true;
	}
	json_array_append(searcher->leads, lead);
	keep_best(searcher->leads, MOST_LEADS, lead_rank);
	return true;
}

static double
promise_of(const json_t *record)
{
	return json_number_at(record, "promise");
}

/* It is tried again on other data, and mutated. */
static void
note_promising(const Screener *screener, const char *query, double promise)
{
	Searcher *searcher = screener->searcher;
	json_t *record;
	size_t i;

	if (screener->script >= 0)
	{
		g_array_append_val(searcher->promising_scripts, screener->script);
		return;
	}
	json_array_foreach(searcher->promising, i, record)
	{
		if (!streq(case_get(record, query), query))
			continue;
		json_put_number(record, "promise", (promise_of(record) + promise) / 2);
		return;
	}
	json_array_append_new(
		searcher->promising,
		json_pack("{s:s, s:f}", "query", query, "promise", promise));
	keep_best(searcher->promising, MOST_PROMISING, promise_of);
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

static bool
check_time(const Screener *screener, const char *query, const Glance *glance,
		   double *slowdown, GError **error)
{
	bool is_steered = screener->searcher->is_steered;
	double least = is_steered ? SMALL_SLOWDOWN : LARGE_SLOWDOWN;
	Timing timing = {.slowdown = 1};

	if (seems_slower(glance, is_steered ? SMALL_SLOWDOWN : SUSPECT_SLOWDOWN) &&
		!trial_time(screener->searcher->servers, query, LARGE_TIMEOUT, least,
					MOST_SLOWDOWN, &timing, error))
		return false;
	*slowdown = fmax(timing.slowdown, 1);
	return *slowdown < least ||
		   add_lead(screener, query, KIND_SLOWER, &timing, NULL, error);
}

/* A view or a function could hide a LIMIT, say. */
static bool
has_only_tables(const json_t *batch)
{
	const json_t *setup = case_get(batch, setup);

	for (size_t i = 0; i < json_array_size(setup); i++)
		if (text_matches(
				"(?i)^CREATE (\\w+ "
				")*?(VIEW|FUNCTION|AGGREGATE|RULE)\\b|\\bpg_(?!c_utf8)",
				json_string_value(json_array_get(setup, i))))
			return false;
	return true;
}

/* With one plan on both sides, only a patch is likely to change the rows. */
static bool
check_rows(const Screener *screener, const char *query, const Glance *glance,
		   GError **error)
{
	RowCheck check;
	guint64 digest;

	if (glance->endings[SERVER_B] != ENDING_DONE ||
		!has_only_tables(screener->batch) ||
		(!screener->searcher->is_steered && glance->has_same_shape &&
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

/* Did it work on A, and at least not give an ordinary error on B? */
static bool
both_took(const Screener *screener, const Glance *glance)
{
	if (glance->endings[SERVER_A] == ENDING_CRASH)
		tally(screener, "crashes_of_a");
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

/* A condition may have moved to another of the same nodes. */
static bool
has_other_plan(const Glance *glance)
{
	return !glance->has_same_shape ||
		   glance->costs[SERVER_B] >
			   SUSPECT_SLOWDOWN * glance->costs[SERVER_A] + 1;
}

/* Planning takes a fraction of the time, and tells most of what changed. */
static bool
is_worth_running(const Screener *screener, const char *query, bool *worth,
				 GError **error)
{
	g_auto(Glance) glance = {0};

	*worth = false;
	if (!trial_plan(screener->searcher->servers, query, LARGE_TIMEOUT, &glance,
					error))
		return false;
	if (!both_took(screener, &glance))
		return true;
	tally(screener, "planned");
	if (has_other_plan(&glance))
		tally(screener, "changed_plans");
	*worth = screener->searcher->is_steered || has_other_plan(&glance) ||
			 glance.endings[SERVER_B] != ENDING_DONE ||
			 glance.seconds[SERVER_B] >
				 LARGE_SLOWDOWN * glance.seconds[SERVER_A] + SUSPECT_PLANNING ||
			 (g_str_hash(query) +
			  (guint) json_number_at(screener->searcher->tried, "batches")) %
					 ONE_RUN_IN ==
				 0;
	return true;
}

/* Gives whether it is worth a run on large data. */
static bool
screen_query(const Screener *screener, const char *query, double calls,
			 bool *grows, GError **error)
{
	Searcher *searcher = screener->searcher;
	bool is_first = !screener->has_grown;
	g_auto(Glance) glance = {0};
	double slowdown;

	*grows = false;
	if (!trial_glance(searcher->servers, query, timeout_of(screener), &glance,
					  error))
		return false;
	if (!both_took(screener, &glance))
		return true;
	tally(screener, is_first ? "ran" : "grown");
	if (glance.endings[SERVER_B] > ENDING_REFUSED)
		return add_lead(screener, query,
						glance.endings[SERVER_B] == ENDING_CRASH ? KIND_CRASHES
																 : KIND_FAILS,
						NULL, glance.error ? glance.error : "", error);
	if (!check_time(screener, query, &glance, &slowdown, error) ||
		(is_first && !check_rows(screener, query, &glance, error)))
		return false;

	/* A change that is called often has the most room to matter. */
	if (searcher->is_steered && is_first)
		note_promising(screener, query, slowdown + log2(calls) / 200);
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
	double calls = 1;
	bool runs = false;
	bool grows = false;

	tally(screener, "statements");
	if (screener->searcher->is_steered &&
		!steering_count_calls(screener->searcher, query, timeout_of(screener),
							  &calls, error))
		return false;
	if ((calls > 0 && !is_worth_running(screener, query, &runs, error)) ||
		(runs && !screen_query(screener, query, calls, &grows, error)))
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
	Screener screener = {searcher, json_array_get(incidents, 0), -1, NULL,
						 true};
	bool grows;

	json_add_number(searcher->tried, "setup_failures",
					(double) json_array_size(incidents));
	return !screener.batch ||
		   (servers_load(searcher->servers, screener.batch, error) &&
			screen_query(&screener,
						 json_string_value(json_array_get(
							 case_get(screener.batch, queries), 0)),
						 1, &grows, error));
}

bool
screening_run_batch(Searcher *searcher, double deadline, GError **error)
{
	g_autoptr(json_t) earlier = servers_take_incidents(searcher->servers);
	g_autoptr(json_t) to_grow = json_array();
	Screener screener = {.searcher = searcher, .to_grow = to_grow};
	g_autoptr(json_t) batch = screener.batch =
		batch_next(searcher, &screener.script, error);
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
			!screen_query(&screener, json_string_value(query), 1, &grows,
						  error))
			return false;
	}
	tally(&screener, "batches");
	if (screener.script >= 0)
		tally(&screener, "script_batches");
	return screen_incidents(searcher, error);
}
