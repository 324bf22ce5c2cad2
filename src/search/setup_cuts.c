/*
 * setup_cuts.c
 *	  Ways to make the set-up of a lead simpler.
 */
#include "search/setup_cuts.h"

#include "common/text.h"
#include "search/records.h"
#include "search/tokens.h"

#define PARTITION "(?i)\\bPARTITION OF\\b"

/* The table, view or function that a statement makes, fills or adds to */
static char *
object_of(const char *statement)
{
	g_autofree char *name = text_capture(
		"(?i)^(?|(?:CREATE TABLE|DO) .*?\\bPARTITION OF (\\w+)|"
		"CREATE TABLE .* INHERITS \\((\\w+)|"
		"(?:CREATE|ALTER) (?:TABLE|VIEW|FUNCTION) (\\w+)|INSERT INTO (\\w+)|"
		"CREATE (?:UNIQUE INDEX|INDEX|TRIGGER|POLICY) .*?\\bON (\\w+)|"
		"CREATE STATISTICS .* FROM (\\w+))",
		statement);

	return name ? g_ascii_strdown(name, -1) : NULL;
}

/* The body of a function is a string, whose words count too. */
static void
add_words(json_t *words, const char *text)
{
	g_autofree char *lower = g_ascii_strdown(text, -1);
	g_auto(GStrv) found = text_capture_all("([a-z_]\\w*)", lower);

	for (char **word = found; *word; word++)
		json_put_flag(words, *word, true);
}

/* What a statement needs comes before it. */
void
setup_cut_unnamed(json_t *lead)
{
	g_autoptr(json_t) words = tokens_words(case_get(lead, query));
	json_t *setup = case_get(lead, setup);

	for (size_t i = json_array_size(setup); i-- > 0;)
	{
		const char *statement = json_string_value(json_array_get(setup, i));
		g_autofree char *object = object_of(statement);

		if (object && !json_flag_at(words, object))
			json_array_remove(setup, i);
		else
			add_words(words, statement);
	}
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
		if (is_first && i < tokens->len && token_is(tokens, i - 1, ARGV("(")))
			g_strchug(tokens->pdata[i]);
		i = 0;
	}
	return tokens_join(tokens, 0, tokens->len);
}

json_t *
setup_columns(const json_t *lead)
{
	json_t *columns = json_object();
	json_t *statement;
	size_t i;

	json_array_foreach(case_get(lead, setup), i, statement)
	{
		g_autofree char *list =
			text_capture("^INSERT INTO \\S+ \\(([^()]*)\\) SELECT",
						 json_string_value(statement));

		add_words(columns, list ? list : "");
	}
	return columns;
}

json_t *
setup_spare_columns(const json_t *lead)
{
	g_autoptr(json_t) words = tokens_words(case_get(lead, query));
	json_t *columns = setup_columns(lead);
	const char *word;
	json_t *item;
	size_t i;

	json_array_foreach(case_get(lead, setup), i, item)
	{
		if (text_matches("(?i)^CREATE (VIEW|FUNCTION)",
						 json_string_value(item)))
			add_words(words, json_string_value(item));
	}
	json_object_foreach(words, word, item)
		json_object_del(columns, word);
	return columns;
}

void
setup_cut_column(json_t *lead, const char *column)
{
	json_t *statement;
	size_t i;

	json_array_foreach(case_get(lead, setup), i, statement)
	{
		g_autofree char *shorter =
			without_column(json_string_value(statement), column);

		if (text_matches("^(?i)(CREATE TABLE|INSERT INTO)", shorter))
			json_string_set(statement, shorter);
	}
}

void
setup_simplify_column(json_t *lead, const char *column)
{
	json_t *statement;
	size_t i;

	json_array_foreach(case_get(lead, setup), i, statement)
	{
		g_autoptr(GPtrArray) tokens = tokens_read(json_string_value(statement));
		g_autofree char *text = NULL;
		guint first = 0;

		while (first < tokens->len &&
			   !token_is(tokens, first++, ARGV("SELECT")))
			continue;
		for (guint end; (end = item_end(tokens, first)) > first;
			 first = end + 1)
			if (token_is(tokens, 0, ARGV("INSERT")) && end > first + 3 &&
				token_is(tokens, end - 1, ARGV(column)) &&
				token_is(tokens, end - 2, ARGV("AS")))
			{
				g_ptr_array_remove_range(tokens, first, end - 2 - first);
				g_ptr_array_insert(tokens, (int) first, g_strdup(" g"));
				json_string_set(statement,
								text = tokens_join(tokens, 0, tokens->len));
				break;
			}
	}
}

void
setup_cut_partitions(json_t *lead)
{
	json_t *setup = case_get(lead, setup);

	for (size_t i = json_array_size(setup); i-- > 0;)
	{
		json_t *statement = json_array_get(setup, i);
		g_autofree char *plain =
			text_capture("(?i)^(CREATE TABLE .*\\)) PARTITION BY ",
						 json_string_value(statement));

		if (text_matches(PARTITION, json_string_value(statement)))
			json_array_remove(setup, i);
		else if (plain)
			json_string_set(statement, plain);
	}
}
