/*
 * batch.c
 *	  Making the next batch of a search: data, settings and statements.
 *
 * A batch is drawn from the seed and its own number.  All generated tables have
 * the same columns, so a promising statement can be tried on any other's data.
 */
#include "search/batch.h"

#include "common/text.h"
#include "search/grammar.h"
#include "search/tokens.h"

#define GENERATED_QUERIES 600
#define MUTANTS_PER_QUERY 4

/* Batches from scripts are small, so this gives both about the same time. */
#define SCRIPTS_PER_GENERATED 30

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

const char *const batch_rules[] = {"settings",	  "setup",	"statement",
								   "wrapped",	  "number", "longer_list",
								   "extra_index", NULL};

/* A word is replaced by another of its row. */
static const char *const *const alike[] = {
	ARGV("=", "<", ">=", "<>"),
	ARGV("AND", "OR"),
	ARGV("LEFT", "RIGHT", "FULL", "INNER"),
	ARGV("UNION", "INTERSECT", "EXCEPT"),
	ARGV("min", "max", "count", "sum"),
	ARGV("ASC", "DESC"),
	ARGV("ANY", "ALL"),
	ARGV("ROWS", "RANGE", "GROUPS")};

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

/* NULL if the token is nothing to vary */
static char *
vary_token(const Maker *maker, const GPtrArray *tokens, guint at)
{
	if (g_ascii_isdigit(*token_at(tokens, at)))
		return draw(maker,
					token_is(tokens, at + 1, ARGV(",")) ? "longer_list"
														: "number",
					NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(alike); i++)
		if (token_is(tokens, at, alike[i]))
			return g_strdup(
				alike[i][draw_below(maker, g_strv_length((char **) alike[i]))]);
	return NULL;
}

static char *
mutate(const Maker *maker, const char *query)
{
	g_autoptr(GPtrArray) tokens = tokens_read(query);
	bool can_wrap =
		!text_matches("(?i)^(INSERT|UPDATE|DELETE|MERGE|CREATE)", query);

	for (guint tries = can_wrap && draw_below(maker, 3) > 0 ? 0 : tokens->len;
		 tries > 0; tries--)
	{
		guint at = draw_below(maker, tokens->len);
		g_autofree char *other = vary_token(maker, tokens, at);

		if (!other)
			continue;
		g_free(tokens->pdata[at]);
		tokens->pdata[at] = g_strconcat(" ", other, " ", NULL);
		return tokens_join(tokens, 0, tokens->len);
	}
	return can_wrap ? draw(maker, "wrapped", query) : NULL;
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
	const json_t *promising = maker->searcher->promising;
	g_autofree char *setup = draw(maker, "setup", NULL);

	maker->batch = json_pack("{s:s}", "origin", "generated SQL");
	add_statements(maker, setup);
	for (int i = 0; i < GENERATED_QUERIES; i++)
		add_query(maker, draw(maker, "statement", NULL));
	for (size_t i = 0; i < json_array_size(promising); i++)
	{
		const char *query = case_get(json_array_get(promising, i), query);

		add_query(maker, g_strdup(query));
		add_query(maker, mutate(maker, query));
	}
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

/* A step that shares no factor with their number visits them all in turn. */
static int
choose_script(const Maker *maker, guint64 number)
{
	const Searcher *searcher = maker->searcher;
	const GArray *promising = searcher->promising_scripts;
	const guint64 prime = 1000003;

	if (promising->len > 0 && draw_below(maker, 3) == 0)
		return g_array_index(promising, int, draw_below(maker, promising->len));
	return (int) ((number + 7919 * (guint64) searcher->search->seed) * prime %
				  scripts_count(searcher->scripts));
}

json_t *
batch_next(Searcher *searcher, int *script, GError **error)
{
	guint32 number = (guint32) json_number_at(searcher->tried, "batches");
	g_autoptr(GRand) random = g_rand_new_with_seed_array(
		(guint32[]){searcher->search->seed, number}, 2);
	Maker maker = {searcher, random, NULL};
	guint32 generated = number / (SCRIPTS_PER_GENERATED + 1);
	g_autoptr(json_t) batch = NULL;

	*script = number % (SCRIPTS_PER_GENERATED + 1) == 0
				  ? -1
				  : choose_script(&maker, number - generated);
	batch = maker.batch = *script < 0
							  ? generated_batch(&maker)
							  : scripts_batch(searcher->scripts, *script);

	/* Some plans differ only on large data. */
	case_put(batch, rows,
			 *script < 0 && generated % 4 == 3 ? LARGE_ROWS : SMALL_ROWS);
	add_settings(&maker);
	if (*script < 0)
		return g_steal_pointer(&batch);
	for (size_t i = json_array_size(case_get(batch, queries)); i-- > 0;)
		for (int j = 0; j < MUTANTS_PER_QUERY; j++)
			add_query(&maker,
					  mutate(&maker, json_string_value(json_array_get(
										 case_get(batch, queries), i))));
	return fill_tables(&maker, error) ? g_steal_pointer(&batch) : NULL;
}
