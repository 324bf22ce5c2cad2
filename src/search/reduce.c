/*
 * reduce.c
 *	  Making a lead as short as it can be while B is still worse.
 */
#include "search/reduce.h"

#include <math.h>

#include "common/interrupt.h"
#include "common/text.h"
#include "search/cause.h"
#include "search/cuts.h"
#include "search/search.h"
#include "search/setup_cuts.h"
#include "search/tokens.h"
#include "search/trial.h"

#define QUERY_SECONDS 8.0
#define SETUP_SECONDS 10.0

/*
 * A cut may lose some of the slowdown: a power of it must be left.  A higher
 * power applies for as long as that leaves only a modest slowdown.
 */
#define KEPT_POWER 0.7
#define KEPT_POWER_OF_MODEST 0.8
#define MODEST_SLOWDOWN 2.5

#define TIMINGS_OF_SMALL 3

/* A longer statement would make reducing it slow. */
#define WANTED_SECONDS 0.02
#define FEWEST_ROWS 100

#define FAILURE_TIMEOUT 2.0

typedef struct Reducer
{
	Servers *servers;
	json_t *lead;
	double least; /* slowdown */
	double deadline;
	bool has_cut;
	bool has_other_data; /* the servers have, from a try that failed */
	guint64 digest;		 /* of A's rows, when they were last compared */
	GError *error;
} Reducer;

static Reducer
reducer_new(Servers *servers, json_t *lead, double seconds)
{
	double slowdown = case_get(lead, slowdown);
	double least =
		fmax(pow(slowdown, KEPT_POWER),
			 fmin(pow(slowdown, KEPT_POWER_OF_MODEST), MODEST_SLOWDOWN));

	return (Reducer){.servers = servers,
					 .lead = lead,
					 .least = least,
					 .deadline = clock_seconds() + seconds};
}

/* A cut that leaves a join with no condition could run for minutes. */
static double
timeout_of(const json_t *lead)
{
	return 3 * case_get(lead, seconds) + 0.01;
}

/* Cuts may have left it at the limit, where noise would refuse any more. */
static void
time_again(Reducer *reducer)
{
	json_t *lead = reducer->lead;
	Timing timing;

	if (!case_is(lead, KIND_SLOWER) ||
		case_get(lead, slowdown) < LARGE_SLOWDOWN ||
		!trial_time(reducer->servers, case_get(lead, query), timeout_of(lead),
					LARGE_SLOWDOWN, MOST_SLOWDOWN, &timing, &reducer->error) ||
		isnan(timing.slowdown))
		return;
	case_put(lead, slowdown, fmax(timing.slowdown, LARGE_SLOWDOWN));
	case_put(lead, seconds, timing.seconds[SERVER_A]);
}

static bool
reducer_finish(Reducer *reducer, GError **error)
{
	if (!reducer->error && reducer->has_other_data)
		servers_load(reducer->servers, reducer->lead, &reducer->error);
	if (!reducer->error && reducer->has_cut)
		time_again(reducer);
	if (reducer->error)
		g_propagate_error(error, reducer->error);
	return reducer->error == NULL;
}

static bool
is_over(const Reducer *reducer)
{
	return reducer->error || clock_seconds() > reducer->deadline;
}

/* The error's text follows the statement, as long as it is the same error. */
static bool
still_fails(Reducer *reducer, const char *query)
{
	g_auto(Outcomes) outcomes = {0};
	const Outcome *b = &outcomes.of[SERVER_B];

	if (!servers_try_both(reducer->servers, query, FAILURE_TIMEOUT, &outcomes,
						  &reducer->error) ||
		outcomes.of[SERVER_A].ending != ENDING_DONE ||
		b->ending != (case_is(reducer->lead, KIND_CRASHES) ? ENDING_CRASH
														   : ENDING_INTERNAL) ||
		!cause_errors_are_alike(b->error, case_get(reducer->lead, error)))
		return false;
	case_put(reducer->lead, error, b->error);
	return true;
}

/* Among hundreds of tries, noise alone would let a bad cut pass once. */
static bool
is_still_slower(Reducer *reducer, const char *query)
{
	for (int i = reducer->least < LARGE_SLOWDOWN ? TIMINGS_OF_SMALL : 1; i > 0;
		 i--)
	{
		Timing timing;

		if (!trial_time(reducer->servers, query, timeout_of(reducer->lead),
						reducer->least, 1.5 * reducer->least, &timing,
						&reducer->error) ||
			!(timing.slowdown >= reducer->least))
			return false;
	}
	return true;
}

static bool
holds_for(Reducer *reducer, const char *query)
{
	RowCheck check;

	if (case_is(reducer->lead, KIND_SLOWER))
		return is_still_slower(reducer, query);
	if (case_is(reducer->lead, KIND_DIFFERS))
		return trial_compare_rows(reducer->servers, query, &check,
								  &reducer->digest, &reducer->error) &&
			   check == ROWS_DIFFER;
	return still_fails(reducer, query);
}

static bool
holds_on_new_data(Reducer *reducer)
{
	return servers_load(reducer->servers, reducer->lead, &reducer->error) &&
		   holds_for(reducer, case_get(reducer->lead, query));
}

bool
reduce_check(Servers *servers, json_t *lead, bool *holds, GError **error)
{
	Reducer reducer = reducer_new(servers, lead, 0);
	guint64 digest;

	*holds = holds_on_new_data(&reducer);
	digest = reducer.digest;

	/* Each server loads its own data, which may have random values. */
	if (*holds && case_is(lead, KIND_DIFFERS))
		*holds = holds_on_new_data(&reducer) && reducer.digest == digest;

	/* The screen met the failure under EXPLAIN, which may be what it takes. */
	if (!*holds && !reducer.error && case_get(lead, error) &&
		!g_str_has_prefix(case_get(lead, query), "EXPLAIN"))
	{
		json_object_set_new(
			lead, "query",
			json_sprintf("EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) %s",
						 case_get(lead, query)));
		*holds = holds_for(&reducer, case_get(lead, query));
	}
	return reducer_finish(&reducer, error);
}

/*
 * Tries each cut once, from the largest, and returns whether any worked.
 * "tried" has the texts that did not.
 */
static bool
cut_query(Reducer *reducer, json_t *tried)
{
	g_autoptr(GPtrArray) tokens = tokens_read(case_get(reducer->lead, query));
	g_autoptr(GArray) cuts = cuts_list(tokens);
	bool is_shorter = false;

	for (guint i = 0; i < cuts->len && !is_over(reducer); i++)
	{
		g_autofree char *query =
			cut_apply(tokens, &g_array_index(cuts, Cut, i));
		guint count = cuts->len;

		if (json_flag_at(tried, query) || !text_matches("^[(A-Za-z]", query))
			continue;
		json_put_flag(tried, query, true);
		if (!holds_for(reducer, query))
			continue;
		case_put(reducer->lead, query, query);
		is_shorter = reducer->has_cut = true;
		g_ptr_array_unref(tokens);
		g_array_unref(cuts);
		cuts = cuts_list(tokens = tokens_read(query));

		/* The larger cuts have just failed, so it goes on from here. */
		i = (guint) ((guint64) i * cuts->len / count) - 1;
	}
	return is_shorter;
}

bool
reduce_query(Servers *servers, json_t *lead, GError **error)
{
	Reducer reducer = reducer_new(servers, lead, QUERY_SECONDS);
	g_autoptr(json_t) tried = json_object();

	while (cut_query(&reducer, tried))
		continue;
	return reducer_finish(&reducer, error);
}

/* The lead becomes "other" if B is still worse on that.  Takes over "other". */
static bool
try_data(Reducer *reducer, json_t *other)
{
	bool tries = !is_over(reducer) && !json_equal(other, reducer->lead);
	bool holds = tries &&
				 servers_load(reducer->servers, other, &reducer->error) &&
				 holds_for(reducer, case_get(other, query));

	if (holds)
		json_copy_fields(reducer->lead, other,
						 ARGV("setup", "settings", "rows"));
	reducer->has_cut |= holds;
	if (tries)
		reducer->has_other_data = !holds;
	json_decref(other);
	return holds;
}

/* Returns a copy of the lead, changed by a function. */
static json_t *
copy_with(const Reducer *reducer, void (*change)(json_t *))
{
	json_t *other = json_deep_copy(reducer->lead);

	change(other);
	return other;
}

/* Changes all those columns, or else each one that allows it. */
static void
change_columns(Reducer *reducer, json_t *(*list)(const json_t *),
			   void (*change)(json_t *, const char *))
{
	g_autoptr(json_t) columns = list(reducer->lead);
	json_t *with_all = json_deep_copy(reducer->lead);
	const char *column;
	json_t *unused;

	json_object_foreach(columns, column, unused)
		change(with_all, column);
	if (try_data(reducer, with_all) || json_object_size(columns) < 2)
		return;
	json_object_foreach(columns, column, unused)
	{
		json_t *other = json_deep_copy(reducer->lead);

		change(other, column);
		try_data(reducer, other);
	}
}

/* Few queries can do without these, so a run of statements leaves them. */
static bool
is_essential(const json_t *statement)
{
	return text_matches(
		"^(CREATE TABLE \\w+ \\([^(]*\\)$|"
		"INSERT INTO .* FROM generate_series\\(1, " ROWS_VARIABLE ")",
		json_string_value(statement));
}

/* Runs of statements are tried first, since few of them usually matter. */
static void
cut_statements(Reducer *reducer)
{
	for (size_t run = json_array_size(case_get(reducer->lead, setup)) / 2 + 1;
		 run > 0; run /= 2)
		for (size_t end = json_array_size(case_get(reducer->lead, setup));
			 end >= run;
			 end = MIN(end - run,
					   json_array_size(case_get(reducer->lead, setup))))
		{
			json_t *other = json_deep_copy(reducer->lead);

			for (size_t i = end; i > end - run; i--)
				if (run == 1 || !is_essential(json_array_get(
									case_get(other, setup), i - 1)))
					json_array_remove(case_get(other, setup), i - 1);
			try_data(reducer, other);
		}
}

static void
cut_settings(Reducer *reducer)
{
	g_autoptr(json_t) settings = json_copy(case_get(reducer->lead, settings));
	json_t *without_all = json_deep_copy(reducer->lead);
	const char *name;
	json_t *unused;

	json_object_clear(case_get(without_all, settings));
	if (try_data(reducer, without_all))
		return;
	json_object_foreach(settings, name, unused)
	{
		json_t *other = json_deep_copy(reducer->lead);

		json_object_del(case_get(other, settings), name);
		try_data(reducer, other);
	}
}

/* A slowdown keeps the size that shows it best, unless that takes too long. */
static bool
cut_rows(Reducer *reducer)
{
	json_t *lead = reducer->lead;
	g_auto(Outcome) outcome = {0};
	json_t *other;

	if (case_get(lead, rows) < 3 * FEWEST_ROWS ||
		(case_is(lead, KIND_SLOWER) &&
		 !(servers_try(reducer->servers, SERVER_B, case_get(lead, query),
					   WANTED_SECONDS, &outcome, &reducer->error) &&
		   outcome.ending == ENDING_TIMEOUT)))
		return false;
	other = json_deep_copy(lead);
	case_put(other, rows, 100 * floor(case_get(lead, rows) / 300));
	return try_data(reducer, other);
}

bool
reduce_rows(Servers *servers, json_t *lead, GError **error)
{
	Reducer reducer = reducer_new(servers, lead, SETUP_SECONDS);

	while (cut_rows(&reducer))
		continue;
	return reducer_finish(&reducer, error);
}

bool
reduce_setup(Servers *servers, json_t *lead, GError **error)
{
	Reducer reducer = reducer_new(servers, lead, SETUP_SECONDS);

	try_data(&reducer, copy_with(&reducer, setup_cut_unnamed));
	change_columns(&reducer, setup_spare_columns, setup_cut_column);
	try_data(&reducer, copy_with(&reducer, setup_cut_partitions));
	cut_statements(&reducer);
	cut_settings(&reducer);
	change_columns(&reducer, setup_columns, setup_simplify_column);
	return reducer_finish(&reducer, error);
}
