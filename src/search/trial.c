/*
 * trial.c
 *	  Trying one statement on both servers, with the data that they have.
 */
#include "search/trial.h"

#include <math.h>

#include "common/text.h"
#include "search/symptoms.h"

#define TIMEOUT 1.0
#define LONGEST_TIMEOUT 10.0

/* A smaller difference could be that of one wake-up. */
#define LEAST_SECONDS 100e-6

/* No cold cache makes so large a difference, so one run shows it. */
#define AMPLE_SECONDS 0.25

/* Quick statements are repeated until A has had this long. */
#define WANTED_SECONDS 0.004
#define FEWEST_RUNS 2
#define MOST_RUNS 7

/* Their rows may rightly depend on the order of the input, or on the moment. */
#define UNDEFINED_ROWS                                                         \
	"(?i)\\b(LIMIT|OFFSET|FETCH|OVER|DISTINCT ON|\\w+agg\\w*|any_value|"       \
	"ARRAY(?= ?\\()|TABLESAMPLE|\\w*random\\w*|uuid\\w*|array_s\\w+|now|"      \
	"\\w*timestamp|timeofday|current_\\w+|localtime\\w*|today|tomorrow|"       \
	"yesterday|nextval|currval|lastval|ctid|[xc]m(in|ax)|\\w*oid|reg\\w+|"     \
	"txid\\w+|version|\\w*explain\\w*|float[48]?|real|double|stddev\\w*|"      \
	"var_\\w+|avg|COLLATE|INSERT|UPDATE|DELETE|MERGE|CREATE|ALTER|ANALYZE)\\b"

#define OTHER_PLANS                                                            \
	"SET LOCAL enable_hashagg = off; SET LOCAL enable_hashjoin = off;"         \
	"SET LOCAL enable_seqscan = off;"

void
glance_clear(Glance *glance)
{
	json_decref(glance->plans[SERVER_A]);
	json_decref(glance->plans[SERVER_B]);
	g_free(glance->errors[SERVER_A]);
	g_free(glance->errors[SERVER_B]);
	*glance = (Glance){0};
}

static bool
has_plan(const char *query)
{
	return text_matches(
		"(?i)^(\\(|(SELECT|WITH|VALUES|TABLE|INSERT|UPDATE|DELETE|MERGE)\\b)",
		query);
}

static json_t *
plan_of(const Outcome *outcome)
{
	return outcome->ending == ENDING_DONE && PQntuples(outcome->rows) == 1
			   ? json_loads(PQgetvalue(outcome->rows, 0, 0), 0, NULL)
			   : NULL;
}

static void
read_side(Glance *glance, int side, const Outcome *outcome)
{
	const json_t *whole = json_array_get(glance->plans[side], 0);
	const json_t *top = json_object_get(whole, "Plan");

	glance->endings[side] = outcome->ending;
	glance->errors[side] = g_strdup(outcome->error);
	glance->costs[side] = json_number_at(top, "Total Cost");

	/* EXPLAIN's own time leaves out its output, but not the waits for a CPU. */
	glance->seconds[side] =
		fmin(outcome->seconds, (json_number_at(whole, "Planning Time") +
								json_number_at(whole, "Execution Time")) /
								   1000);
	glance->buffers[side] = json_number_at(top, "Shared Hit Blocks") +
							json_number_at(top, "Shared Read Blocks");
	glance->rows[side] = json_number_at(top, "Actual Rows");
}

static bool
explain(Servers *servers, const char *prefix, const char *query, double timeout,
		Glance *glance, GError **error)
{
	g_autofree char *sql =
		g_strconcat(has_plan(query) ? prefix : "", query, NULL);
	g_auto(Outcomes) outcomes = {0};

	glance_clear(glance);
	if (!servers_try_both(servers, sql, timeout, &outcomes, error))
		return false;
	glance->has_plans = has_plan(query);
	for (int side = SERVER_A; side <= SERVER_B; side++)
	{
		if (glance->has_plans)
			glance->plans[side] = plan_of(&outcomes.of[side]);
		read_side(glance, side, &outcomes.of[side]);
	}
	glance->has_same_shape =
		plans_have_same_shape(glance->plans[SERVER_A], glance->plans[SERVER_B]);

	return true;
}

bool
trial_glance(Servers *servers, const char *query, double timeout,
			 Glance *glance, GError **error)
{
	return explain(servers,
				   "EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) ",
				   query, timeout, glance, error);
}

bool
trial_plan(Servers *servers, const char *query, double timeout, Glance *glance,
		   GError **error)
{
	return explain(servers, "EXPLAIN (FORMAT JSON) ", query, timeout, glance,
				   error);
}

bool
trial_time(Servers *servers, const char *query, double timeout, double least,
		   double most, Timing *timing, GError **error)
{
	g_auto(Outcome) outcome = {0};
	double best = INFINITY;
	double spent = 0;

	*timing = (Timing){NAN, {INFINITY, INFINITY}};
	for (int run = 1; run <= MOST_RUNS; run++)
	{
		timing->slowdown = NAN;
		if (!servers_try(servers, SERVER_A, query, timeout, &outcome, error))
			return false;
		if (outcome.ending != ENDING_DONE)
			break;
		timing->seconds[SERVER_A] = best = fmin(best, outcome.seconds);
		spent += outcome.seconds;
		if (!servers_try(
				servers, SERVER_B, query,
				fmin(most * best, fmax(AMPLE_SECONDS, 1.5 * least * best)) +
					0.002,
				&outcome, error))
			return false;
		if (outcome.ending > ENDING_TIMEOUT)
			break;
		timing->seconds[SERVER_B] =
			fmin(timing->seconds[SERVER_B], outcome.seconds);
		timing->slowdown = timing->seconds[SERVER_B] - best < LEAST_SECONDS
							   ? 1
							   : timing->seconds[SERVER_B] / best;

		/* A's first run is slow if it fills the caches, but only by so much. */
		if ((run >= FEWEST_RUNS || best > WANTED_SECONDS) &&
			timing->slowdown < least)
			break;
		if ((run >= FEWEST_RUNS || timing->seconds[SERVER_B] > AMPLE_SECONDS) &&
			least >= 1.5 &&
			(spent > WANTED_SECONDS || timing->slowdown > 2 * least))
			break;
	}
	return true;
}

/* Equal numbers can be written with more or fewer zeros. */
static guint
hash_value(const char *text)
{
	g_autofree char *plain = text_matches("^-?\\d+\\.\\d*0$", text)
								 ? text_capture("^(.*?)\\.?0+$", text)
								 : NULL;

	return g_str_hash(plain ? plain : text);
}

/* It does not depend on the order of the rows. */
static guint64
digest_of(const PGresult *rows)
{
	guint64 digest = PQntuples(rows);

	for (int row = 0; row < PQntuples(rows); row++)
	{
		guint64 hash = 1;

		for (int column = 0; column < PQnfields(rows); column++)
		{
			const char *text = PQgetvalue(rows, row, column);

			hash = (hash ^ (PQgetisnull(rows, row, column) ? 1
							: strchr(text, '.')			   ? hash_value(text)
												: g_str_hash(text))) *
				   G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
			hash ^= hash >> 29;
		}
		digest += hash;
	}
	return digest;
}

static bool
has_floats(const PGresult *rows)
{
	/* From pg_type.dat; clients may rely on these. */
	for (int column = 0; column < PQnfields(rows); column++)
		if (PQftype(rows, column) == 700 || PQftype(rows, column) == 701)
			return true;
	return false;
}

bool
trial_compare_rows(Servers *servers, const char *query, RowCheck *check,
				   guint64 *digest, GError **error)
{
	g_autofree char *replanned = g_strconcat(OTHER_PLANS, query, NULL);
	g_auto(Outcomes) both = {0};
	g_auto(Outcome) again = {0};
	const Outcome *a = &both.of[SERVER_A];
	const Outcome *b = &both.of[SERVER_B];

	*check = ROWS_UNCOMPARED;
	if (text_matches(UNDEFINED_ROWS, query))
		return true;
	if (!servers_try_both(servers, query, TIMEOUT, &both, error))
		return false;
	if (a->ending != ENDING_DONE || b->ending != ENDING_DONE ||
		has_floats(a->rows))
		return true;
	if ((*digest = digest_of(a->rows)) == digest_of(b->rows))
	{
		*check = ROWS_SAME;
		return true;
	}
	if (!servers_try(servers, SERVER_A, replanned, TIMEOUT, &again, error))
		return false;
	if (again.ending == ENDING_DONE && digest_of(again.rows) == *digest)
		*check = ROWS_DIFFER;
	return true;
}

json_t *
trial_plans(Servers *servers, const char *query, GError **error)
{
	g_autofree char *sql = g_strconcat("EXPLAIN ", query, NULL);
	g_auto(Outcomes) outcomes = {0};
	json_t *plans;

	if (!servers_try_both(servers, sql, LONGEST_TIMEOUT, &outcomes, error))
		return NULL;
	plans = json_array();
	for (int side = SERVER_A; side <= SERVER_B; side++)
	{
		const PGresult *rows = outcomes.of[side].rows;
		g_autoptr(GString) text = g_string_new(NULL);

		for (int row = 0; row < PQntuples(rows); row++)
			g_string_append_printf(text, "%s%s", row > 0 ? "\n" : "",
								   PQgetvalue(rows, row, 0));
		json_append_printf(plans, "%s", text->str);
	}
	return plans;
}
