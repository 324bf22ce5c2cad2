/*
 * batch.c
 *	  Making the next batch of a search: data, settings and statements.
 *
 * A batch is drawn from the seed and its own number.  Each source always gives
 * its tables the same columns, so a statement can be tried on other data of it.
 */
#include "search/batch.h"

#include "common/text.h"
#include "search/calls.h"
#include "search/constructs.h"
#include "search/grammar.h"
#include "search/mutate.h"
#include "search/setup_cuts.h"
#include "search/tokens.h"

#define GENERATED_QUERIES 600
#define MUTANTS_PER_QUERY 4

#define MUTANTS_ON_SAME_DATA 12
#define MUTANTS_ON_OTHER_DATA 1
#define MOST_MUTATIONS 3

/* The sources take turns.  These numbers give each a like share of the time. */
#define CALLS_PER_TURN 12
#define SCRIPTS_PER_TURN 24
#define BATCHES_PER_TURN (1 + CALLS_PER_TURN + SCRIPTS_PER_TURN)

/* The most of the screen's time that goes to promising statements */
#define PROMISING_SHARE 0.15
#define PROMISING_SHARE_OF_PATCH 0.4

/* A "*" or a mutation may stand for one of these. */
#define COMMON_COLUMNS "^(id|a|b|s)$"

#define COLUMNS_QUERY                                                          \
	"SELECT c.oid::regclass::text AS name, json_agg(json_build_array("         \
	"    quote_ident(attname), format_type(atttypid, atttypmod), typname)"     \
	"    ORDER BY attnum) AS columns"                                          \
	" FROM pg_class c JOIN pg_attribute ON attrelid = c.oid"                   \
	"   JOIN pg_type t ON t.oid = atttypid"                                    \
	" WHERE relowner = current_user::text::regrole AND relkind IN ('r', 'p')"  \
	"   AND NOT relispartition AND attnum > 0 AND attgenerated = ''"           \
	"   AND attidentity = '' AND pg_relation_size(c.oid) < 65536"              \
	" GROUP BY c.oid ORDER BY c.oid"

const char *const batch_rules[] = {"settings",	  "setup",		  "statement",
								   "extra_index", MUTATION_RULES, CALL_RULES,
								   NULL};

typedef struct Maker
{
	Searcher *searcher;
	GRand *random;
	json_t *batch;
} Maker;

static char *
draw(const Maker *maker, const char *rule, const char *argument)
{
	return grammar_expand(maker->searcher->grammar, rule, argument,
						  maker->random);
}

static guint
draw_below(const Maker *maker, size_t count)
{
	return g_rand_int_range(maker->random, 0, (int) count);
}

static void
add_query(const Maker *maker, char *query)
{
	if (query)
		json_append_at(maker->batch, "queries", json_string(query));
	g_free(query);
}

static void
add_statements(const Maker *maker, const char *script)
{
	g_autoptr(GPtrArray) statements = tokens_split_script(script);

	for (guint i = 0; i < statements->len; i++)
		json_append_at(maker->batch, "setup",
					   json_string(statements->pdata[i]));
}

/* A setting of the user's may be the very difference between the sides. */
static void
add_settings(const Maker *maker)
{
	g_autofree char *drawn = draw(maker, "settings", NULL);
	g_auto(GStrv) assignments = text_capture_all("(\\S+)", drawn);
	json_t *settings = json_object_at(maker->batch, "settings");
	const char *name;
	json_t *value;

	settings_parse(settings, assignments, NULL);
	for (int side = 0; side < 2; side++)
		json_object_foreach(maker->searcher->search->sides[side].settings, name,
							value)
			json_object_del(settings, name);
}

static json_t *
generated_batch(Maker *maker)
{

	g_autofree char *setup = draw(maker, "setup", NULL);

	maker->batch = json_pack("{s:s, s:b}", "origin", "generated SQL",
							 "has_defined_rows", true);
	add_statements(maker, setup);
	return maker->batch;
}

/* A column of a type that the grammar has no values for gets its default. */
static void
fill_table(const Maker *maker, const char *table, const json_t *columns)
{
	g_autoptr(GString) names = g_string_new(NULL);
	g_autoptr(GString) values = g_string_new(NULL);
	g_autofree char *target = NULL;
	g_autofree char *index = NULL;
	json_t *column;
	size_t i;

	json_array_foreach(columns, i, column)
	{
		const char *name = json_string_value(json_array_get(column, 0));
		g_autofree char *rule = g_strconcat(
			"value_", json_string_value(json_array_get(column, 2)), NULL);
		g_autofree char *value = draw(maker, rule, NULL);

		if (!value)
			continue;
		g_string_append_printf(
			values, "%s(%s)::%s AS %s", names->len ? ", " : "", value,
			json_string_value(json_array_get(column, 1)), name);
		g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
	}
	if (names->len == 0)
		return;
	json_append_printf(
		case_get(maker->batch, setup),
		"INSERT INTO %s (%s) SELECT %s FROM generate_series(1, " ROWS_VARIABLE
		") g ON CONFLICT DO NOTHING",
		table, names->str, values->str);
	column =
		json_array_get(columns, draw_below(maker, json_array_size(columns)));
	target = g_strdup_printf("%s (%s)", table,
							 json_string_value(json_array_get(column, 0)));
	add_statements(maker, index = draw(maker, "extra_index", target));
}

/* The server knows the columns, however the script came by them. */
static bool
fill_tables(const Maker *maker, GError **error)
{
	Servers *servers = maker->searcher->servers;
	g_autoptr(json_t) tables = NULL;
	json_t *table;
	size_t i;

	if (json_array_size(case_get(maker->batch, setup)) > 0 &&
		!(servers_load(servers, maker->batch, error) &&
		  (tables = servers_ask(servers, COLUMNS_QUERY, error))))
		return false;
	json_array_foreach(tables, i, table)
		fill_table(maker, json_text_at(table, "name"),
				   json_object_get(table, "columns"));
	json_object_del(maker->batch, "needs_rows");
	return true;
}

static bool
has_only_tables(const json_t *batch)
{
	const json_t *setup = case_get(batch, setup);

	for (size_t i = 0; i < json_array_size(setup); i++)
		if (text_matches(
				"(?i)^CREATE (\\w+ )*?(VIEW|FUNCTION|AGGREGATE|RULE)\\b|\\bpg_",
				json_string_value(json_array_get(setup, i))))
			return false;
	return true;
}

static char *
mutant_of(const Maker *maker, const char *query)
{
	return mutate(query, maker->searcher->grammar, maker->random);
}

static bool
script_batch(Maker *maker, guint index, GError **error)
{
	json_t *batch = maker->batch =
		scripts_batch(maker->searcher->scripts, index);

	case_put(batch, rows, SMALL_ROWS);
	case_put(batch, has_defined_rows, has_only_tables(batch));
	add_settings(maker);
	for (size_t i = json_array_size(case_get(batch, queries)); i-- > 0;)
		for (int j = 0; j < MUTANTS_PER_QUERY; j++)
			add_query(maker,
					  mutant_of(maker, json_string_value(json_array_get(
										   case_get(batch, queries), i))));
	return fill_tables(maker, error);
}

/* So many statements are generated, if the source is the grammar. */
static json_t *
draw_batch(Searcher *searcher, Source source, int statements, GError **error)
{
	g_autoptr(GRand) random = g_rand_new_with_seed_array(
		(guint32[]){searcher->search->seed, source.number}, 2);
	Maker maker = {searcher, random, NULL};

	if (source.kind == SOURCE_SCRIPTS)
	{
		if (!script_batch(&maker, source.index, error))
			g_clear_pointer(&maker.batch, json_decref);
		return maker.batch;
	}
	maker.batch =
		source.kind == SOURCE_GRAMMAR
			? generated_batch(&maker)
			: calls_batch(json_array_get(searcher->calls, source.index),
						  searcher->grammar, random);
	add_settings(&maker);
	case_put(maker.batch, runs_all, source.kind == SOURCE_CALLS);

	/* Some plans differ only on large data. */
	case_put(maker.batch, rows,
			 source.kind == SOURCE_GRAMMAR &&
					 source.number / BATCHES_PER_TURN % 4 == 3
				 ? LARGE_ROWS
				 : SMALL_ROWS);
	for (int i = 0; source.kind == SOURCE_GRAMMAR && i < statements; i++)
		add_query(&maker, draw(&maker, "statement", NULL));
	return maker.batch;
}

/* A step that shares no factor with their count visits them all in turn. */
static guint
visit(const Searcher *searcher, guint64 number, size_t count)
{
	const guint64 prime = 1000003;

	return (number + 7919 * (guint64) searcher->search->seed) * prime % count;
}

static Source
source_in_turn(const Searcher *searcher, guint32 number)
{
	guint64 turn = number / BATCHES_PER_TURN;
	guint place = number % BATCHES_PER_TURN;
	size_t groups = json_array_size(searcher->calls);

	if (place == 0)
		return (Source){SOURCE_GRAMMAR, 0, number};
	if (place <= CALLS_PER_TURN && groups > 0)
		return (Source){SOURCE_CALLS,
						visit(searcher, turn * CALLS_PER_TURN + place, groups),
						number};
	return (Source){SOURCE_SCRIPTS,
					visit(searcher, turn * SCRIPTS_PER_TURN + place,
						  scripts_count(searcher->scripts)),
					number};
}

/* Loading takes most of the time of a batch that has few statements. */
static void
cut_setup_for(json_t *batch, const char *query)
{
	g_autoptr(json_t) spare = NULL;
	const char *column;
	json_t *unused;

	case_put(batch, query, query);
	setup_cut_unnamed(batch);
	spare = setup_spare_columns(batch);
	json_object_foreach(spare, column, unused)
		if (!text_matches(COMMON_COLUMNS, column))
			setup_cut_column(batch, column);
}

/* Those of a batch that make the same calls, but with other constants */
static json_t *
queries_like(const json_t *batch, const char *query)
{
	g_autoptr(json_t) wanted = constructs_of(query, NULL, true);
	json_t *alike = json_array();
	json_t *other;
	size_t i;

	json_array_foreach(case_get(batch, queries), i, other)
	{
		g_autoptr(json_t) constructs =
			constructs_of(json_string_value(other), NULL, true);

		if (json_equal(constructs, wanted))
			json_array_append(alike, other);
	}
	return alike;
}

/* Its statement is varied on the same data, or is given other data. */
static json_t *
promising_batch(Maker *maker, const Candidate *candidate, Source *source,
				GError **error)
{
	bool has_same_data = draw_below(maker, 5) == 0;

	*source = candidate->source;
	if (!has_same_data)
		source->number = g_rand_int(maker->random);
	if (!(maker->batch = draw_batch(maker->searcher, *source, 0, error)))
		return NULL;
	case_put(maker->batch, rows, SMALL_ROWS);
	case_put(maker->batch, queries,
			 source->kind == SOURCE_CALLS && !has_same_data
				 ? queries_like(maker->batch, candidate->query)
				 : json_array());
	if (source->kind == SOURCE_GRAMMAR)
		cut_setup_for(maker->batch, candidate->query);
	case_put(maker->batch, runs_all, true);
	case_put(maker->batch, is_variation, true);
	add_query(maker, g_strdup(candidate->query));
	for (int i = 0;
		 i < (has_same_data ? MUTANTS_ON_SAME_DATA : MUTANTS_ON_OTHER_DATA);
		 i++)
	{
		char *mutant = mutant_of(maker, candidate->query);

		for (guint more = draw_below(maker, MOST_MUTATIONS); mutant && more > 0;
			 more--)
		{
			g_autofree char *earlier = mutant;

			mutant = mutant_of(maker, earlier);
		}
		add_query(maker, mutant);
	}
	return maker->batch;
}

json_t *
batch_next(Searcher *searcher, Source *source, GError **error)
{
	const json_t *tried = searcher->tried;
	guint32 batches = (guint32) json_number_at(tried, "batches");
	g_autoptr(GRand) random = g_rand_new_with_seed_array(
		(guint32[]){searcher->search->seed, batches, 1}, 3);
	Maker maker = {searcher, random, NULL};
	double share = searcher->steering == STEERING_NONE
					   ? PROMISING_SHARE
					   : PROMISING_SHARE_OF_PATCH;
	const Candidate *candidate =
		json_number_at(tried, "varying_seconds") <
				share * json_number_at(tried, "screening_seconds")
			? promising_draw(searcher->promising, random)
			: NULL;

	if (candidate)
		return promising_batch(&maker, candidate, source, error);
	*source = source_in_turn(
		searcher, batches - (guint32) json_number_at(tried, "varied_batches"));
	return draw_batch(searcher, *source, GENERATED_QUERIES, error);
}
