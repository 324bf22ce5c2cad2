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
#include "search/grammar.h"
#include "search/mutate.h"
#include "search/tokens.h"

#define GENERATED_QUERIES 600
#define MUTANTS_PER_QUERY 4

/* The sources take turns.  Generated SQL gets about half of the time. */
#define CALLS_PER_TURN 12
#define SCRIPTS_PER_TURN 24
#define BATCHES_PER_TURN (1 + CALLS_PER_TURN + SCRIPTS_PER_TURN)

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
			add_query(maker, mutate(json_string_value(json_array_get(
										case_get(batch, queries), i)),
									maker->searcher->grammar, maker->random));
	return fill_tables(maker, error);
}

json_t *
batch_draw(Searcher *searcher, Source source, int statements, GError **error)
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

json_t *
batch_next(Searcher *searcher, Source *source, GError **error)
{
	*source = source_in_turn(
		searcher,
		(guint32) (json_number_at(searcher->tried, "batches") -
				   json_number_at(searcher->tried, "varied_batches")));
	return batch_draw(searcher, *source, GENERATED_QUERIES, error);
}
