/*
 * reduce.c
 *	  Making a lead as short as it can be while B is still worse.
 *
 * Cuts are made in the tokens, where a clause, an item of a list or a bracket
 * seems to start and end.  Most bad cuts are syntax errors, which cost nothing.
 */
#include "search/reduce.h"

#include <math.h>

#include "common/interrupt.h"
#include "common/text.h"
#include "search/cause.h"
#include "search/search.h"
#include "search/tokens.h"
#include "search/trial.h"

#define QUERY_SECONDS 8.0
#define SETUP_SECONDS 10.0

/* A cut may lose some of the slowdown: this power of it must be left. */
#define KEPT_POWER 0.7
#define KEPT_POWER_OF_SMALL 0.85

/* A longer statement would make reducing it slow. */
#define WANTED_SECONDS 0.02
#define FEWEST_ROWS 100

#define FAILURE_TIMEOUT 2.0

/* A cut from one boundary ends at one of the next so many, or at the last. */
#define NEAR_BOUNDARIES 4

static const char *const *const boundaries =
	ARGV(",", "AND", "OR", "SELECT", "DISTINCT", "FROM", "WHERE", "GROUP",
		 "HAVING", "WINDOW", "ORDER", "LIMIT", "OFFSET", "FETCH", "FOR",
		 "UNION", "INTERSECT", "EXCEPT", "JOIN", "LEFT", "RIGHT", "FULL",
		 "INNER", "CROSS", "FILTER", "OVER", "PARTITION", "RETURNING", "ON",
		 "AS", "DESC", "NULLS", "INCLUDE", "PRIMARY", "NOT", "::", "+", "||");

typedef struct Reducer
{
	Servers *servers;
	json_t *lead;
	double least; /* slowdown */
	double deadline;
	bool has_other_data; /* the servers have, from a try that failed */
	guint64 digest;		 /* of A's rows, when they were last compared */
	GError *error;
} Reducer;

static Reducer
reducer_new(Servers *servers, json_t *lead, double seconds)
{
	double slowdown = case_get(lead, slowdown);

	return (Reducer){.servers = servers,
					 .lead = lead,
					 .least =
						 slowdown >= LARGE_SLOWDOWN
							 ? fmax(pow(slowdown, KEPT_POWER), LARGE_SLOWDOWN)
							 : pow(slowdown, KEPT_POWER_OF_SMALL),
					 .deadline = clock_seconds() + seconds};
}

static bool
reducer_finish(Reducer *reducer, GError **error)
{
	if (!reducer->error && reducer->has_other_data)
		servers_load(reducer->servers, reducer->lead, &reducer->error);
	if (reducer->error)
		g_propagate_error(error, reducer->error);
	return reducer->error == NULL;
}

static bool
is_over(const Reducer *reducer)
{
	return reducer->error || clock_seconds() > reducer->deadline;
}

/* A cut that leaves a join with no condition could run for minutes. */
static double
timeout_of(const json_t *lead)
{
	return 3 * case_get(lead, seconds) + 0.01;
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

static bool
holds_for(Reducer *reducer, const char *query)
{
	Timing timing;
	RowCheck check;

	if (case_is(reducer->lead, KIND_SLOWER))
		return trial_time(reducer->servers, query, timeout_of(reducer->lead),
						  reducer->least, 1.5 * reducer->least, &timing,
						  &reducer->error) &&
			   timing.slowdown >= reducer->least;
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

	/* Each server loads its own data, which may have the time or random values.
	 */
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

/* The tokens from "from" to before "to" give way to those of another range. */
typedef struct Cut
{
	guint from;
	guint to;
	guint kept_from;
	guint kept_to;
} Cut;

static void
add_cut(GArray *cuts, Cut cut)
{
	if (cut.to - cut.from > cut.kept_to - cut.kept_from)
		g_array_append_val(cuts, cut);
}

/* A long list is halved, and halved again. */
static void
add_cuts_between(GArray *cuts, const GArray *places)
{
	for (guint i = 0; i + 1 < places->len; i++)
		for (guint step = 1; i + step < places->len; step++)
		{
			guint from = g_array_index(places, guint, i);
			guint to = g_array_index(places, guint, i + step);

			if (step > NEAR_BOUNDARIES && i + step + 1 < places->len &&
				((step & (step - 1)) != 0 || i % step != 1))
				continue;
			add_cut(cuts, (Cut){from, to, 0, 0});
			if (i + step + 1 < places->len)
				add_cut(cuts, (Cut){from + 1, to + 1, 0, 0});
		}
}

/* "outer" is the range of the enclosing query. */
static void
list_cuts(const GPtrArray *tokens, guint first, guint end, Cut outer,
		  GArray *cuts)
{
	g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(guint));

	if (token_is(tokens, first, ARGV("SELECT", "WITH")))
	{
		add_cut(cuts, (Cut){outer.from, outer.to, first, end});
		add_cut(cuts, (Cut){0, tokens->len, first, end});
		outer = (Cut){first, end, 0, 0};
	}
	g_array_append_val(places, first);
	for (guint i = first; i < end; i++)
	{
		guint closing = MIN(tokens_closing(tokens, i), end);

		if (i > first && token_is(tokens, i, boundaries))
			g_array_append_val(places, i);
		if (i == first && token_is(tokens, i + 1, ARGV(",")))
			add_cut(cuts, (Cut){i, i + 2, 0, 0});

		/* A subquery may do no more than the table that it reads. */
		if (first > 0 && outer.from == first &&
			token_is(tokens, i, ARGV("FROM", "JOIN")))
			add_cut(cuts, (Cut){first - 1, end + 1, i + 1, i + 2});
		if (closing == i)
			continue;
		add_cut(cuts, (Cut){i, closing + 1, i + 1, closing});
		if (i > first)
			add_cut(cuts, (Cut){i - 1, closing + 1, i + 1, closing});
		list_cuts(tokens, i + 1, closing, outer, cuts);
		i = closing;
	}
	g_array_append_val(places, end);
	add_cuts_between(cuts, places);
}

static int
compare_cuts(const void *a, const void *b)
{
	const Cut *left = a;
	const Cut *right = b;

	return (int) (right->to - right->from - right->kept_to + right->kept_from) -
		   (int) (left->to - left->from - left->kept_to + left->kept_from);
}

static char *
apply_cut(const GPtrArray *tokens, const Cut *cut)
{
	g_autofree char *start = tokens_join(tokens, 0, cut->from);
	g_autofree char *kept = tokens_join(tokens, cut->kept_from, cut->kept_to);
	g_autofree char *rest = tokens_join(tokens, cut->to, tokens->len);

	return g_strstrip(g_strconcat(
		start, *kept && !g_str_has_suffix(start, "(") ? " " : "", kept,
		strchr(",)]", *rest) || (!*kept && g_str_has_suffix(start, "(")) ? ""
																		 : " ",
		rest, NULL));
}

/* Makes the largest cut that works.  "tried" has the texts that did not. */
static bool
cut_query(Reducer *reducer, json_t *tried)
{
	g_autoptr(GPtrArray) tokens = tokens_read(case_get(reducer->lead, query));
	g_autoptr(GArray) cuts = g_array_new(FALSE, FALSE, sizeof(Cut));

	list_cuts(tokens, 0, tokens->len, (Cut){0, tokens->len, 0, 0}, cuts);
	g_array_sort(cuts, compare_cuts);
	for (guint i = 0; i < cuts->len && !is_over(reducer); i++)
	{
		const Cut *cut = &g_array_index(cuts, Cut, i);
		g_autofree char *query = apply_cut(tokens, cut);

		if (json_flag_at(tried, query) || !text_matches("^[(A-Za-z]", query))
			continue;
		json_put_flag(tried, query, true);
		if (holds_for(reducer, query))
		{
			case_put(reducer->lead, query, query);
			return true;
		}
	}
	return false;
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
	if (tries)
		reducer->has_other_data = !holds;
	json_decref(other);
	return holds;
}

/* The table that a statement of a set-up makes, fills or indexes */
static char *
table_of(const char *statement)
{
	g_autofree char *name = text_capture(
		"(?i)^(?|CREATE TABLE \\w+ PARTITION OF (\\w+)|(?:CREATE|ALTER) TABLE "
		"(\\w+)|INSERT INTO (\\w+)|CREATE (?:UNIQUE )?INDEX .*?\\bON (\\w+)|"
		"CREATE STATISTICS .* FROM (\\w+))",
		statement);

	return name ? g_ascii_strdown(name, -1) : NULL;
}

static json_t *
without_unnamed_tables(const json_t *lead)
{
	g_autoptr(json_t) words = tokens_words(case_get(lead, query));
	json_t *other = json_deep_copy(lead);
	json_t *setup = case_get(other, setup);

	for (size_t i = json_array_size(setup); i-- > 0;)
	{
		g_autofree char *table =
			table_of(json_string_value(json_array_get(setup, i)));

		if (table && !json_flag_at(words, table))
			json_array_remove(setup, i);
	}
	return other;
}

/* The end of an item of a list that starts at "first" */
static guint
item_end(const GPtrArray *tokens, guint first)
{
	guint i = first;

	while (i < tokens->len && !token_is(tokens, i, ARGV(",", ")", "FROM")))
		i = tokens_closing(tokens, i) + 1;
	return MIN(i, tokens->len);
}

/* Removes each item of a list that starts or ends with a column's name. */
static char *
without_column(const char *statement, const char *column)
{
	g_autoptr(GPtrArray) tokens = tokens_read(statement);

	for (guint i = 1; i < tokens->len; i++)
	{
		guint end = item_end(tokens, i);
		bool is_first = !token_is(tokens, i - 1, ARGV(","));

		if (!token_is(tokens, i - 1, ARGV("(", ",", "SELECT")) || end == i ||
			!(token_is(tokens, i, ARGV(column)) ||
			  (token_is(tokens, end - 1, ARGV(column)) &&
			   token_is(tokens, end - 2, ARGV("AS")))) ||
			(is_first && !token_is(tokens, end, ARGV(","))))
			continue;
		g_ptr_array_remove_range(tokens, i - !is_first, end - i + 1);
		i = 0;
	}
	return tokens_join(tokens, 0, tokens->len);
}

/* By name, the columns that the set-up fills and the query does not name */
static json_t *
spare_columns(const json_t *lead)
{
	g_autoptr(json_t) words = tokens_words(case_get(lead, query));
	json_t *columns = json_object();
	json_t *statement;
	size_t i;

	json_array_foreach(case_get(lead, setup), i, statement)
	{
		g_autofree char *list =
			text_capture("^INSERT INTO \\S+ \\(([^()]*)\\) SELECT",
						 json_string_value(statement));
		g_auto(GStrv) names = text_capture_all("(\\w+)", list);

		for (char **name = names; *name; name++)
			if (!json_flag_at(words, *name))
				json_put_flag(columns, *name, true);
	}
	return columns;
}

static void
remove_column(json_t *record, const char *column)
{
	json_t *statement;
	size_t i;

	json_array_foreach(case_get(record, setup), i, statement)
	{
		g_autofree char *shorter =
			without_column(json_string_value(statement), column);

		if (text_matches("^(?i)(CREATE TABLE|INSERT INTO)", shorter))
			json_string_set(statement, shorter);
	}
}

static void
cut_columns(Reducer *reducer)
{
	g_autoptr(json_t) columns = spare_columns(reducer->lead);
	json_t *without_all = json_deep_copy(reducer->lead);
	const char *column;
	json_t *unused;

	json_object_foreach(columns, column, unused)
		remove_column(without_all, column);
	if (try_data(reducer, without_all))
		return;
	json_object_foreach(columns, column, unused)
	{
		json_t *other = json_deep_copy(reducer->lead);

		remove_column(other, column);
		try_data(reducer, other);
	}
}

/* Runs of statements are tried first, since few of them usually matter. */
static void
cut_statements(Reducer *reducer)
{
	for (size_t run = json_array_size(case_get(reducer->lead, setup)) / 2 + 1;
		 run > 0; run /= 2)
		for (size_t end = json_array_size(case_get(reducer->lead, setup));
			 end >= run; end -= run)
		{
			json_t *other = json_deep_copy(reducer->lead);

			for (size_t i = end; i > end - run; i--)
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
	Timing timing;
	json_t *other;

	if (case_get(lead, rows) < 3 * FEWEST_ROWS ||
		(case_is(lead, KIND_SLOWER) &&
		 !(trial_time(reducer->servers, case_get(lead, query), timeout_of(lead),
					  INFINITY, 1000, &timing, &reducer->error) &&
		   timing.seconds[SERVER_B] > WANTED_SECONDS)))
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

	try_data(&reducer, without_unnamed_tables(lead));
	cut_columns(&reducer);
	cut_settings(&reducer);
	cut_statements(&reducer);
	return reducer_finish(&reducer, error);
}
