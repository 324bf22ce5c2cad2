/*
 * calls.c
 *	  Batches that call the server's own functions, operators and aggregates.
 *
 * Each argument is a constant, or a column that is named for its declared type
 * and its position.  Functions with like arguments share a table.
 */
#include "search/calls.h"

#include "common/text.h"
#include "search/grammar.h"
#include "search/tokens.h"

#define FUNCTIONS_PER_GROUP 20
#define CALLS_PER_FUNCTION 3

/* Those that describe the server or its catalogs differ between any two. */
#define FUNCTIONS_QUERY                                                        \
	"SELECT DISTINCT ON (proargtypes, proname) quote_ident(proname) AS name,"  \
	"  oprname AS operator,"                                                   \
	"  CASE WHEN prokind = 'a' THEN 'aggregate'"                               \
	"    WHEN prokind = 'w' THEN 'window' WHEN proretset THEN 'set'"           \
	"    WHEN prorettype = 'bool'::regtype THEN 'test'"                        \
	"    ELSE 'function' END AS kind,"                                         \
	"  (SELECT json_agg(typname ORDER BY n) FROM pg_type t"                    \
	"    JOIN unnest(proargtypes) WITH ORDINALITY a(oid, n) USING (oid))"      \
	"    AS types"                                                             \
	" FROM pg_proc p LEFT JOIN pg_operator ON oprcode = p.oid AND oprleft > 0" \
	" WHERE pronargs > 0 AND provolatile <> 'v' AND prokind <> 'p'"            \
	"   AND pg_function_is_visible(p.oid)"                                     \
	"   AND proname !~ '^(pg_|has_)|_to_xml|_description$'"                    \
	" ORDER BY proargtypes, proname, oprname"

typedef struct Caller
{
	const json_t *grammar;
	GRand *random;
	char *element;	 /* the type that stands for a polymorphic one */
	json_t *columns; /* by name, their declared types */
} Caller;

static bool
has_rule(const json_t *grammar, const char *prefix, const char *type)
{
	g_autofree char *rule = g_strconcat(prefix, type, NULL);

	return json_object_get(grammar, rule) != NULL;
}

static bool
has_values(const json_t *grammar, const json_t *types)
{
	for (size_t i = 0; i < json_array_size(types); i++)
	{
		const char *type = json_string_value(json_array_get(types, i));

		if (!has_rule(grammar, "value_", type) &&
			!has_rule(grammar, "type_", type) &&
			!has_rule(grammar, "constant_", type))
			return false;
	}
	return true;
}

json_t *
calls_read(Servers *servers, const json_t *grammar, GError **error)
{
	g_autoptr(json_t) functions = servers_ask(servers, FUNCTIONS_QUERY, error);
	json_t *groups = functions ? json_array() : NULL;
	json_t *group = NULL;
	json_t *function;
	size_t i;

	json_array_foreach(functions, i, function)
	{
		if (!has_values(grammar, json_object_get(function, "types")))
			continue;
		if (!group || json_array_size(group) == FUNCTIONS_PER_GROUP)
			json_array_append_new(groups, group = json_array());
		json_array_append(group, function);
	}
	return groups;
}

/* NULL if there is no such rule */
static char *
draw(const Caller *caller, const char *prefix, const char *name,
	 const char *argument)
{
	g_autofree char *rule = g_strconcat(prefix, name, NULL);

	return grammar_expand(caller->grammar, rule, argument, caller->random);
}

static char *
actual_type(const Caller *caller, const char *declared)
{
	char *type = draw(caller, "type_", declared, caller->element);

	return type ? type : g_strdup(declared);
}

/* From the first of the rules with these prefixes that there is, or NULL */
static char *
draw_value(const Caller *caller, const char *declared,
		   const char *const *prefixes)
{
	g_autofree char *type = actual_type(caller, declared);
	g_autofree char *value = NULL;

	for (; *prefixes && !value; prefixes++)
		value = draw(caller, *prefixes, type, NULL);
	return value ? g_strdup_printf("(%s)::%s", value, type) : NULL;
}

/* It is the value of one row. */
static char *
draw_constant(const Caller *caller, const char *declared)
{
	g_autofree char *value =
		draw_value(caller, declared, ARGV("constant_", "argument_", "value_"));
	g_autoptr(GPtrArray) tokens = tokens_read(value ? value : "NULL");
	int row = g_rand_int_range(caller->random, 1, 20);
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < tokens->len; i++)
		if (token_is(tokens, i, ARGV("g")))
			g_string_append_printf(text, " %d", row);
		else
			g_string_append(text, tokens->pdata[i]);
	g_string_replace(text, ROWS_VARIABLE, G_STRINGIFY(SMALL_ROWS), 0);
	return g_string_free(text, FALSE);
}

/* One argument must be a column, or the planner would make the only call. */
static char *
draw_call(const Caller *caller, const json_t *function)
{
	const json_t *types = json_object_get(function, "types");
	const char *sign = json_text_at(function, "operator");
	g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *list = NULL;
	bool has_column = false;

	for (size_t i = 0; i < json_array_size(types); i++)
	{
		const char *type = json_string_value(json_array_get(types, i));
		g_autofree char *column = g_strdup_printf("%s_%zu", type, i + 1);
		bool is_column = json_object_get(caller->columns, column) &&
						 (!has_column || g_rand_boolean(caller->random));

		g_ptr_array_add(arguments, is_column ? g_steal_pointer(&column)
											 : draw_constant(caller, type));
		has_column |= is_column;
	}
	if (sign)
		return g_strdup_printf("%s %s %s", (char *) arguments->pdata[0], sign,
							   (char *) arguments->pdata[1]);
	g_ptr_array_add(arguments, NULL);
	list = g_strjoinv(", ", (char **) arguments->pdata);
	return g_strdup_printf("%s(%s)", json_text_at(function, "name"), list);
}

static void
add_columns(const Caller *caller, const json_t *types)
{
	for (size_t i = 0; i < json_array_size(types); i++)
	{
		const char *declared = json_string_value(json_array_get(types, i));
		g_autofree char *type = actual_type(caller, declared);
		g_autofree char *column = g_strdup_printf("%s_%zu", declared, i + 1);

		if (has_rule(caller->grammar, "value_", type))
			json_put_text(caller->columns, column, declared);
	}
}

static void
add_table(const Caller *caller, json_t *setup)
{
	g_autoptr(GString) definitions = g_string_new("id int4");
	g_autoptr(GString) names = g_string_new("id");
	g_autoptr(GString) values = g_string_new("g AS id");
	const char *column;
	json_t *declared;

	json_object_foreach(caller->columns, column, declared)
	{
		g_autofree char *type =
			actual_type(caller, json_string_value(declared));
		g_autofree char *value = draw_value(caller, json_string_value(declared),
											ARGV("argument_", "value_"));

		g_string_append_printf(definitions, ", %s %s", column, type);
		g_string_append_printf(names, ", %s", column);
		g_string_append_printf(values, ", %s AS %s", value, column);
	}
	json_append_printf(setup, "CREATE TABLE v (%s)", definitions->str);
	json_append_printf(
		setup,
		"INSERT INTO v (%s) SELECT %s FROM generate_series(1, " ROWS_VARIABLE
		") g",
		names->str, values->str);
}

static void
add_drawn(const Caller *caller, json_t *statements, const char *prefix,
		  const char *name, const char *argument)
{
	g_autofree char *text = draw(caller, prefix, name, argument);

	if (*text && !json_has_string(statements, text))
		json_append_printf(statements, "%s", text);
}

json_t *
calls_batch(const json_t *group, const json_t *grammar, GRand *random)
{
	g_autofree char *element = grammar_expand(grammar, "element", NULL, random);
	g_autoptr(json_t) columns = json_object();
	Caller caller = {grammar, random, element, columns};
	json_t *batch = json_pack("{s:s, s:[], s:[]}", "origin",
							  "the server's functions", "setup", "queries");
	json_t *queries = case_get(batch, queries);
	const char *column;
	json_t *item;
	size_t i;

	json_array_foreach(group, i, item)
		add_columns(&caller, json_object_get(item, "types"));
	add_table(&caller, case_get(batch, setup));
	json_object_foreach(columns, column, item)
	{
		if (!g_str_has_suffix(column, "_1"))
			continue;
		add_drawn(&caller, case_get(batch, setup), "column_", "index", column);
		for (int j = 0; j < CALLS_PER_FUNCTION; j++)
			add_drawn(&caller, queries, "column_", "use", column);
	}
	json_array_foreach(group, i, item)
		for (int j = 0; j < CALLS_PER_FUNCTION; j++)
		{
			g_autofree char *call = draw_call(&caller, item);

			add_drawn(&caller, queries, "call_of_", json_text_at(item, "kind"),
					  call);
		}
	return batch;
}
