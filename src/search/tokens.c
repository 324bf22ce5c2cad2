/*
 * tokens.c
 *	  SQL as a list of tokens, which is all that mutating and reducing it need.
 *
 * No grammar is applied.  The server says whether what is made of them is SQL.
 */
#include "search/tokens.h"

#include "common/json.h"
#include "common/text.h"

#define OPERATOR_SIGNS "+-*/<>=~!@#%^&|`?:"

static bool
is_word_sign(char c)
{
	return g_ascii_isalnum(c) || c == '_' || (c & 0x80);
}

static const char *
skip_quoted(const char *at, bool has_escapes)
{
	char quote = *at++;

	for (; *at; at++)
		if ((has_escapes && *at == '\\' && at[1]) ||
			(*at == quote && at[1] == quote))
			at++;
		else if (*at == quote)
			return at + 1;
	return at;
}

/* NULL if this is a parameter, and no quote */
static const char *
skip_dollar_quoted(const char *at)
{
	const char *end = at + 1;
	g_autofree char *tag = NULL;
	const char *closing;

	while (is_word_sign(*end))
		end++;
	if (*end != '$' || g_ascii_isdigit(at[1]))
		return NULL;
	tag = g_strndup(at, ++end - at);
	closing = strstr(end, tag);
	return closing ? closing + strlen(tag) : end + strlen(end);
}

static bool
starts_comment(const char *at)
{
	return (at[0] == '-' && at[1] == '-') || (at[0] == '/' && at[1] == '*');
}

static const char *
skip_blank(const char *at)
{
	for (int depth = 0; *at;)
		if (at[0] == '/' && at[1] == '*')
		{
			depth++;
			at += 2;
		}
		else if (depth > 0 && at[0] == '*' && at[1] == '/')
		{
			depth--;
			at += 2;
		}
		else if (depth > 0 || g_ascii_isspace(*at))
			at++;
		else if (starts_comment(at))
			at = strchrnul(at, '\n');
		else
			break;
	return at;
}

static const char *
skip_token(const char *at)
{
	const char *end = at + 1;

	if (*at == '\\')
		return strchrnul(at, '\n');
	if (*at == '\'' || *at == '"')
		return skip_quoted(at, false);
	if (g_ascii_tolower(*at) == 'e' && at[1] == '\'')
		return skip_quoted(end, true);
	if (*at == '$' && skip_dollar_quoted(at))
		return skip_dollar_quoted(at);
	if (is_word_sign(*at) || *at == '$')
		while (is_word_sign(*end) || (*end == '.' && g_ascii_isdigit(*at)))
			end++;
	else if (strchr(OPERATOR_SIGNS, *at))
		while (*end && strchr(OPERATOR_SIGNS, *end) && !starts_comment(end))
			end++;
	return end;
}

/* Adds a token, unless it is a command of psql's.  Returns its end. */
static const char *
read_token(GPtrArray *tokens, const char *at, const char **start)
{
	const char *end;

	*start = skip_blank(at);
	if (!**start)
		return *start;
	end = skip_token(*start);
	if (**start != '\\')
		g_ptr_array_add(tokens,
						g_strdup_printf("%s%.*s", *start > at ? " " : "",
										(int) (end - *start), *start));
	return end;
}

GPtrArray *
tokens_read(const char *sql)
{
	GPtrArray *tokens = g_ptr_array_new_with_free_func(g_free);
	const char *start;

	while (*sql)
		sql = read_token(tokens, sql, &start);
	return tokens;
}

char *
tokens_join(const GPtrArray *tokens, guint from, guint to)
{
	GString *text = g_string_new(NULL);

	for (guint i = from; i < MIN(to, tokens->len); i++)
		g_string_append(text,
						i == from ? token_at(tokens, i) : tokens->pdata[i]);
	return g_string_free(text, FALSE);
}

const char *
token_at(const GPtrArray *tokens, guint i)
{
	const char *token = i < tokens->len ? tokens->pdata[i] : "";

	return token + (*token == ' ');
}

bool
token_is(const GPtrArray *tokens, guint i, const char *const *words)
{
	for (; *words; words++)
		if (g_ascii_strcasecmp(token_at(tokens, i), *words) == 0)
			return true;
	return false;
}

guint
tokens_closing(const GPtrArray *tokens, guint open)
{
	int depth = 0;

	for (guint i = open; i < tokens->len; i++)
	{
		depth += token_is(tokens, i, ARGV("(", "[")) -
				 token_is(tokens, i, ARGV(")", "]"));
		if (depth <= 0)
			return i;
	}
	return tokens->len;
}

json_t *
tokens_words(const char *sql)
{
	g_autoptr(GPtrArray) tokens = tokens_read(sql);
	json_t *words = json_object();

	for (guint i = 0; i < tokens->len; i++)
	{
		g_autofree char *lower = g_ascii_strdown(token_at(tokens, i), -1);

		if (g_ascii_isalpha(*lower) || *lower == '_')
			json_put_flag(words, lower, true);
	}
	return words;
}

bool
statement_writes(const char *sql)
{
	return text_matches(
		"(?i)\\b(INSERT|UPDATE|DELETE|MERGE|CREATE|ANALYZE|ALTER|DROP)\\b",
		sql);
}

/* A command such as \gset ends a statement too. */
GPtrArray *
tokens_split_script(const char *script)
{
	GPtrArray *statements = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) tokens = g_ptr_array_new_with_free_func(g_free);

	while (*script)
	{
		const char *start;
		g_autofree char *text = NULL;

		script = read_token(tokens, script, &start);
		if (*script && *start != ';' && !g_str_has_prefix(start, "\\g"))
			continue;
		text = tokens_join(tokens, 0, tokens->len - (*start == ';'));
		g_ptr_array_set_size(tokens, 0);
		if (text_matches("(?i)^COPY\\b.*\\bFROM STDIN\\b", text) &&
			strstr(script, "\n\\."))
			script = strstr(script, "\n\\.");
		if (*text)
			g_ptr_array_add(statements, g_steal_pointer(&text));
	}
	return statements;
}
