/*
 * constructs.c
 *	  The features of SQL that a case uses, whatever their spelling.
 *
 * What nearly every statement has is left out, and so is what a reduced case
 * often keeps only because the rest would not parse without it.
 */
#include "search/constructs.h"

#include "common/json.h"
#include "common/text.h"
#include "search/tokens.h"

#define WORD(pattern) "(?i)\\b(" pattern ")\\b"

/* A pattern also serves as the name of its construct. */
static const char *const *const in_queries = ARGV(
	WORD("ROLLUP|CUBE|GROUPING SETS"), WORD("GROUP BY|DISTINCT"),
	WORD("HAVING"), WORD("ORDER BY"), WORD("LIMIT|OFFSET|FETCH"), WORD("OVER"),
	WORD("UNION"), WORD("INTERSECT|EXCEPT"), WORD("JOIN|LATERAL"),
	WORD("(LEFT|RIGHT|FULL)( OUTER)? JOIN"), WORD("LATERAL"),
	WORD("WITH (RECURSIVE )?\\w+(\\(.*?\\))? AS"), WORD("RECURSIVE"),
	WORD("(IN|EXISTS|ANY|ALL) ?\\(+SELECT"), WORD("NOT (IN|EXISTS)"),
	"(?i)\\b(IN|ANY|ALL) ?\\((?!\\(*SELECT)", WORD("OR"),
	WORD("IS (NOT )?(NULL|DISTINCT)"), "\\(\\S+, \\S+\\) ?[<>=]",
	WORD("I?LIKE"), WORD("VALUES"), WORD("TABLESAMPLE|ctid"), WORD("INSERT"),
	WORD("UPDATE"), WORD("DELETE"), WORD("MERGE"), WORD("CONFLICT"),
	WORD("CREATE (UNIQUE )?INDEX"), WORD("ANALYZE"), WORD("ALTER"));

static const char *const *const in_setups =
	ARGV(WORD("USING hash"), WORD("USING gin"), WORD("USING gist"),
		 WORD("USING spgist"), WORD("USING brin"), WORD("INDEX .* WHERE"),
		 WORD("INDEX [^(]*\\(.*\\w\\(\\w"), WORD("PARTITION BY|INHERITS"),
		 WORD("COLLATE"), WORD("STATISTICS"), WORD("TRIGGER"), WORD("POLICY"),
		 WORD("REFERENCES"), WORD("security_barrier"), WORD("LANGUAGE sql"),
		 WORD("LANGUAGE plpgsql"));

#define PLAIN_CALLS                                                            \
	"^(count|select|from|where|and|or|not|on|as|by|in|any|all|join|exists|"    \
	"over|lateral|values|[=<>]+|[-*%]|::)$"

static void
add_matches(json_t *constructs, const char *const *patterns, const char *text)
{
	for (; *patterns; patterns++)
		if (text_matches(*patterns, text))
			json_put_flag(constructs, *patterns, true);
}

static void
add_calls(json_t *constructs, const char *query)
{
	g_autoptr(GPtrArray) tokens = tokens_read(query);

	for (guint i = 0; i < tokens->len; i++)
	{
		g_autofree char *word = g_ascii_strdown(token_at(tokens, i), -1);
		bool is_call = g_ascii_isalpha(*word) || *word == '"'
						   ? token_is(tokens, i + 1, ARGV("("))
						   : text_matches("^[-+*/<>=~!@#%^&|?:]", word);

		if (is_call && !text_matches(PLAIN_CALLS, word))
			json_put_flag(constructs, word, true);
	}
}

json_t *
constructs_of(const char *query, const json_t *setup, bool with_calls)
{
	json_t *constructs = json_object();
	json_t *statement;
	size_t i;

	add_matches(constructs, in_queries, query);
	json_array_foreach(setup, i, statement)
		add_matches(constructs, in_setups, json_string_value(statement));
	if (with_calls)
		add_calls(constructs, query);
	return constructs;
}
