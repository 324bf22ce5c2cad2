/*
 * grammar.c
 *	  Random text from the rules of a file.
 */
#include "search/grammar.h"

#include <math.h>

#include "common/json.h"
#include "common/text.h"

#define GRAMMAR_FORMAT 1

/* Past this depth, a rule that can recur takes its first alternative. */
#define PLAIN_DEPTH 7
#define MOST_DEPTH 30
#define MOST_EXPANSIONS 50000

#define REFERENCE "^(<[a-z_0-9]+(?::@?\\w+)?(?:\\*\\d{1,4})?>)"
#define RANGE "^<(\\d{1,9})\\.\\.\\d{1,9}>"

typedef struct Expansion
{
	const json_t *grammar;
	GRand *random;
	GString *text;
	int count; /* of the rules expanded so far */
} Expansion;

static bool
check_references(const json_t *grammar, const char *path, const char *text,
				 GError **error)
{
	g_auto(GStrv) names =
		text_capture_all("(?:<|:@)([a-z_][a-z_0-9]*)(?=[:*>])", text);

	for (char **name = names; *name; name++)
		if (json_array_size(json_object_get(grammar, *name)) == 0)
			return refuse(error, "\"%s\" has no rule \"%s\"", path, *name);
	return true;
}

json_t *
grammar_read(const char *path, const char *const *needed, GError **error)
{
	g_autofree char *text = text_read(path, 1, error);
	g_auto(GStrv) lines = text ? g_strsplit(text, "\n", -1) : NULL;
	g_autoptr(json_t) grammar = json_object();
	g_autoptr(GString) all = g_string_new(NULL);
	g_autofree char *rule = NULL;

	if (!text ||
		!format_check(path, text_capture_number("(?m)^format (\\d+)$", text, 0),
					  GRAMMAR_FORMAT, error))
		return NULL;
	for (char **line = lines; *line; line++)
	{
		g_autofree char *heading = text_capture("^(\\w+):\\s*$", *line);
		g_autofree char *alternative =
			text_capture("^\\s+(?:\\d\\d?\\*(?: |$))?+(.*)", *line);

		if (heading)
		{
			g_free(rule);
			rule = g_steal_pointer(&heading);
		}
		if (!rule || !alternative)
			continue;
		g_string_append_printf(all, "%s\n", alternative);
		for (int i = text_capture_number("^\\s+(\\d\\d?)\\*(?: |$)", *line, 1);
			 i > 0; i--)
			json_append_at(grammar, rule, json_string(alternative));
	}
	for (; *needed; needed++)
		g_string_append_printf(all, "<%s>", *needed);
	return check_references(grammar, path, all->str, error)
			   ? g_steal_pointer(&grammar)
			   : NULL;
}

/* Each order of magnitude is as likely as another. */
static int
draw_between(GRand *random, double low, double high)
{
	return (int) (low + expm1(g_rand_double(random) *
							  log1p(fmax(high - low, 0) + 1)));
}

static void expand_rule(Expansion *expansion, const char *rule,
						const char *argument, int depth);

/* It is <RULE>, and may have :WORD, :@RULE or *TIMES.  "$" is passed on. */
static void
expand_reference(Expansion *expansion, const char *reference,
				 const char *argument, int depth)
{
	g_autofree char *rule = text_capture("^<(\\w+)", reference);
	g_autofree char *word = text_capture(":(@?\\w+)", reference);
	g_autofree char *drawn = NULL;
	int most = text_capture_number("\\*(\\d+)", reference, -1);

	if (word && *word == '@')
	{
		gsize start = expansion->text->len;

		expand_rule(expansion, word + 1, NULL, depth + 1);
		drawn = g_strdup(expansion->text->str + start);
		g_string_truncate(expansion->text, start);
	}
	for (int i = most < 0 ? 1 : draw_between(expansion->random, 0, most);
		 i > 0 && expansion->count < MOST_EXPANSIONS; i--)
		expand_rule(expansion, rule,
					drawn  ? drawn
					: word ? word
						   : argument,
					depth + 1);
}

static void
expand_rule(Expansion *expansion, const char *rule, const char *argument,
			int depth)
{
	const json_t *alternatives = json_object_get(expansion->grammar, rule);
	int count = (int) json_array_size(alternatives);
	const char *at;

	if (count == 0 || depth > MOST_DEPTH ||
		++expansion->count > MOST_EXPANSIONS)
		return;
	at = json_string_value(json_array_get(
		alternatives, depth > PLAIN_DEPTH && g_str_has_prefix(rule, "any_")
						  ? 0
						  : g_rand_int_range(expansion->random, 0, count)));
	while (*at)
	{
		g_autofree char *reference =
			*at == '<' ? text_capture(REFERENCE, at) : NULL;
		int low = *at == '<' ? text_capture_number(RANGE, at, -1) : -1;

		if (reference)
			expand_reference(expansion, reference, argument, depth);
		else if (low >= 0)
			g_string_append_printf(
				expansion->text, "%d",
				draw_between(expansion->random, low,
							 g_ascii_strtod(strchr(at, '.') + 2, NULL)));
		else if (at[0] == '$' && at[1] == '$')
			g_string_append_c(expansion->text, *at++);
		else if (*at == '$' && argument)
			g_string_append(expansion->text, argument);
		else
			g_string_append_c(expansion->text, *at);
		at = reference || low >= 0 ? strchr(at, '>') + 1 : at + 1;
	}
}

char *
grammar_expand(const json_t *grammar, const char *rule, const char *argument,
			   GRand *random)
{
	Expansion expansion = {grammar, random, NULL, 0};

	if (!json_object_get(grammar, rule))
		return NULL;
	expansion.text = g_string_new(NULL);
	expand_rule(&expansion, rule, argument, 0);
	return g_string_free(expansion.text, FALSE);
}
