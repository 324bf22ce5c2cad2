/*
 * psql_outline.c
 *	  What a psql script refers to outside itself.
 *
 * This follows psql's scanner just far enough to tell commands and variables
 * from comments, strings and COPY data.  It never decides what psql runs, and
 * takes both branches of an \if.  It keeps one line in memory at a time.
 */
#include "driver/psql_outline.h"

#include "common/text.h"

/* Enough of a statement to see what comes before a word */
#define CONTEXT_BYTES ((gsize) 128)

#define BLANKS " \t\r\f\v"
#define SCHEMA "(?:\\w+\\.)?"
#define USES_TABLE                                                             \
	"(?i)(?:\\b(?:ALTER\\s+TABLE|LOCK\\s+TABLE|TRUNCATE\\s+TABLE|"             \
	"INSERT\\s+INTO|ON|ONLY|FROM|JOIN|UPDATE|COPY|LIKE|REFERENCES|TRUNCATE|"   \
	"CLUSTER|ANALY[SZ]E|VACUUM|FULL|FREEZE|OF)|\\))\\s+" SCHEMA "\\z"

/* What stands between \copy and its file */
#define COPY_SOURCE "(?i)^\\s*(?:\"[^\"]*\"|[^\"(])*?(?:\\(.*\\)\\s*|\\s)"
#define COPY_FILE "(?:\\s+|(?='))('(?:[^']|'')*'|[^\\s;]+)"

static void
reference_clear(void *arg)
{
	g_free(((Reference *) arg)->file);
}

Outline *
outline_new(void)
{
	Outline *outline = g_new0(Outline, 1);

	outline->references = g_array_new(FALSE, FALSE, sizeof(Reference));
	g_array_set_clear_func(outline->references, reference_clear);
	outline->variables = json_object();
	outline->partial = g_string_new(NULL);
	outline->statement = g_string_new(NULL);
	return outline;
}

void
outline_free(Outline *outline)
{
	g_array_unref(outline->references);
	json_decref(outline->variables);
	g_string_free(outline->partial, TRUE);
	g_string_free(outline->statement, TRUE);
	g_free(outline->closer);
	g_free(outline);
}

/* Takes over "file". */
static void
refer(Outline *outline, ReferenceKind kind, char *file)
{
	Reference reference = {kind, file, outline->line};

	g_array_append_val(outline->references, reference);
}

/* Only the first mention tells whether the tables must be there already. */
static void
note_tables(Outline *outline, bool needed)
{
	if (!outline->saw_tables)
		refer(outline,
			  needed ? REFERENCE_NEEDS_PGBENCH : REFERENCE_MAY_MAKE_PGBENCH,
			  NULL);
	outline->saw_tables = true;
}

static size_t
word_length(const char *text)
{
	size_t length = 0;

	while (g_ascii_isalnum(text[length]) || text[length] == '_' ||
		   (text[length] & 0x80))
		length++;
	return length;
}

/* "after" follows a colon: name, 'name', "name" or {?name} */
static void
note_variable(Outline *outline, const char *after)
{
	const char *start = after + strspn(after, "'\"{?");
	g_autofree char *name = g_strndup(start, word_length(start));

	if (*name)
		json_object_set_new(outline->variables, name, json_true());
}

static char *
unquote(const char *word)
{
	GString *text = g_string_new(NULL);
	bool quoted = false;

	for (; *word; word++)
	{
		if (quoted && word[0] == '\'' && word[1] == '\'')
			g_string_append_c(text, *word++);
		else if (*word == '\'')
			quoted = !quoted;
		else
			g_string_append_c(text, *word);
	}
	return g_string_free(text, FALSE);
}

/* NULL if there is none, or it has a variable, a program or an escape. */
static char *
first_argument(const char *arguments)
{
	g_autofree char *word =
		text_capture("^\\s*((?:'[^']*'|[^\\s'\\\\])+)", arguments);
	size_t length = word ? strlen(word) : 0;

	if (!word || !text_matches("^(?:'[^'\\\\]*'|[^':`])+\\z", word))
		return NULL;
	while (length > 0 && word[length - 1] == ';')
		word[--length] = '\0';
	return unquote(word);
}

static void
read_copy(Outline *outline, const char *arguments)
{
	g_autofree char *from =
		text_capture(COPY_SOURCE "from" COPY_FILE, arguments);
	g_autofree char *to = text_capture(COPY_SOURCE "to" COPY_FILE, arguments);

	if (text_matches("(?i)^\\s*" SCHEMA PGBENCH_TABLE, arguments))
		note_tables(outline, true);
	if (to && (!from || text_matches("^\\s*\\(", arguments)))
		refer(outline, REFERENCE_OUTPUT, unquote(to));
	else if (text_matches("(?i)^stdin\\z", from))
		outline->in_data = true;
	else if (from && !text_matches("(?i)^(pstdin|program)\\z", from))
		refer(outline, REFERENCE_INPUT, unquote(from));
}

static void
end_statement(Outline *outline)
{
	g_string_truncate(outline->statement, 0);
	outline->is_copy = false;
}

/* "at" follows the backslash.  Returns where the command ends. */
static const char *
read_command(Outline *outline, const char *at)
{
	static const struct
	{
		const char *name;
		ReferenceKind kind;
	} commands[] = {{"i", REFERENCE_INCLUDE},
					{"include", REFERENCE_INCLUDE},
					{"ir", REFERENCE_INCLUDE_RELATIVE},
					{"include_relative", REFERENCE_INCLUDE_RELATIVE},
					{"lo_import", REFERENCE_INPUT},
					{"o", REFERENCE_OUTPUT},
					{"out", REFERENCE_OUTPUT},
					{"g", REFERENCE_OUTPUT},
					{"w", REFERENCE_OUTPUT},
					{"write", REFERENCE_OUTPUT},
					{"cd", REFERENCE_DIRECTORY}};
	g_autofree char *name = g_strndup(at, strcspn(at, BLANKS "\\"));
	bool quoted = false;

	at += strlen(name);
	if (g_ascii_strcasecmp(name, "copy") == 0)
	{
		read_copy(outline, at);
		return at + strlen(at);
	}
	if (*name == '!')
	{
		note_tables(outline, false);
		return at + strlen(at);
	}
	if (*name == 'g')
		end_statement(outline);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		if (streq(name, commands[i].name))
			refer(outline, commands[i].kind, first_argument(at));

	for (; *at && (quoted || *at != '\\'); at++)
	{
		if (*at == '\\' && at[1])
			at++;
		else if (*at == '\'')
			quoted = !quoted;
		else if (*at == ':')
			note_variable(outline, at + 1);
	}
	return g_str_has_prefix(at, "\\\\") ? at + 2 : at;
}

static bool
names_table(const char *at)
{
	return g_ascii_strncasecmp(at, "pgbench_", strlen("pgbench_")) == 0 &&
		   text_matches("(?i)^" PGBENCH_TABLE, at);
}

static const char *
read_quoted(Outline *outline, const char *at)
{
	size_t length = strlen(outline->closer);

	for (; *at; at++)
	{
		if (outline->escapes && at[1] &&
			(*at == '\\' || (at[0] == '\'' && at[1] == '\'')))
			at++;
		else if (*at == *outline->closer &&
				 strncmp(at, outline->closer, length) == 0)
		{
			g_clear_pointer(&outline->closer, g_free);
			return at + length;
		}
		else if ((*at == 'p' || *at == 'P') && !outline->saw_tables &&
				 names_table(at))
			note_tables(outline, false);
	}
	return at;
}

static const char *
read_comment(Outline *outline, const char *at)
{
	bool opens = at[0] == '/' && at[1] == '*';
	bool closes = at[0] == '*' && at[1] == '/';

	outline->comment_depth += opens - closes;
	return at + (opens || closes ? 2 : 1);
}

static const char *
open_quotation(Outline *outline, const char *at, size_t length, bool escapes)
{
	outline->closer = g_strndup(at, length);
	outline->escapes = escapes;
	return at + length;
}

static const char *
keep(Outline *outline, const char *at, size_t length)
{
	GString *statement = outline->statement;

	if (statement->len > 0 || !g_ascii_isspace(*at))
		g_string_append_len(statement, at, (gssize) length);
	if (statement->len > 2 * CONTEXT_BYTES)
		g_string_erase(statement, 0, (gssize) (statement->len - CONTEXT_BYTES));
	return at + length;
}

static bool
is_word(const char *at, size_t length, const char *word)
{
	return length == strlen(word) && g_ascii_strncasecmp(at, word, length) == 0;
}

static const char *
read_word(Outline *outline, const char *at)
{
	size_t length = word_length(at);

	while (at[length] == '$')
		length += 1 + word_length(at + length + 1);
	if (is_word(at, length, "e") && at[1] == '\'')
		return open_quotation(outline, at + 1, 1, true);
	if (outline->statement->len == 0)
		outline->is_copy = is_word(at, length, "copy");
	if (!outline->saw_tables && names_table(at))
		note_tables(outline, text_matches(USES_TABLE, outline->statement->str));
	return keep(outline, at, length);
}

/* Reads one token.  Sets *has_data if COPY data starts on the next line. */
static const char *
read_token(Outline *outline, const char *at, bool *has_data)
{
	if (outline->closer)
		return read_quoted(outline, at);
	if (outline->comment_depth > 0 || (at[0] == '/' && at[1] == '*'))
		return read_comment(outline, at);
	if (at[0] == '-' && at[1] == '-')
		return at + strlen(at);
	if (*at == '\'' || *at == '"')
		return open_quotation(outline, at, 1, false);
	if (*at == '$' && !g_ascii_isdigit(at[1]) &&
		at[1 + word_length(at + 1)] == '$')
		return open_quotation(outline, at, word_length(at + 1) + 2, false);
	if (word_length(at) > 0)
		return read_word(outline, at);
	if ((at[0] == ':' && at[1] == ':') ||
		(at[0] == '\\' && (at[1] == ';' || at[1] == ':')))
		return keep(outline, at, 2);
	if (*at == '\\')
		return read_command(outline, at + 1);
	if (*at == ':')
		note_variable(outline, at + 1);
	if (*at != ';')
		return keep(outline, at, 1);
	*has_data |= outline->is_copy && text_matches("(?i)\\bFROM\\s+STDIN\\b",
												  outline->statement->str);
	end_statement(outline);
	return at + 1;
}

static void
read_line(Outline *outline, const char *at)
{
	bool has_data = false;

	outline->line += outline->line < INT_MAX;
	if (outline->in_data)
	{
		outline->in_data = !streq(at, "\\.") && !streq(at, "\\.\r");
		return;
	}
	if (outline->line == 1 && g_str_has_prefix(at, TEXT_BOM))
		at += strlen(TEXT_BOM);

	/* A dump makes all that it names, even if it starts by dropping it. */
	if (g_str_has_prefix(at, "-- PostgreSQL database dump"))
		note_tables(outline, false);
	while (*at)
		at = read_token(outline, at, &has_data);
	keep(outline, " ", 1);
	outline->in_data |= has_data;
}

void
outline_feed(Outline *outline, const char *bytes, size_t size)
{
	const char *end;

	if (size == 0)
	{
		read_line(outline, outline->partial->str);
		return;
	}
	while ((end = memchr(bytes, '\n', size)))
	{
		g_string_append_len(outline->partial, bytes, end - bytes);
		read_line(outline, outline->partial->str);
		g_string_truncate(outline->partial, 0);
		size -= end + 1 - bytes;
		bytes = end + 1;
	}
	g_string_append_len(outline->partial, bytes, (gssize) size);
}
