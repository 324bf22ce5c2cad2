/*
 * mail.c
 *	  Text that survives being pasted into a mail.
 */
#include "report/mail.h"

#include "common/text.h"

#define FOLD_INDENT 8

/* Room for quotes and a backslash, even if every byte needs an escape */
#define ESCAPED_CHUNK 15
#define PLAIN_CHUNK (MAIL_WIDTH - 8)

char *
mail_fold(const char *text)
{
	g_autofree char *ascii = g_str_to_ascii(text, "C");
	GString *out = g_string_new(NULL);
	int column = 0;

	for (const char *c = ascii; *c; c++)
	{
		if (column == MAIL_WIDTH && *c != '\n')
		{
			g_string_append_printf(out, "\n%*s", FOLD_INDENT, "");
			column = FOLD_INDENT;
		}
		g_string_append_c(out, *c);
		column = *c == '\n' ? 0 : column + 1;
	}
	return g_string_free(out, FALSE);
}

/* The start of a word, quoted and in ASCII.  Moves *word past it. */
static char *
next_chunk(const char **word)
{
	bool is_plain = text_matches("^[ -&(-~]*\\z", *word);
	g_autofree char *chunk =
		g_strndup(*word, is_plain ? PLAIN_CHUNK : ESCAPED_CHUNK);
	GString *escaped;

	*word += strlen(chunk);
	if (is_plain)
		return text_shell_word(chunk);
	escaped = g_string_new("$'");
	for (const char *c = chunk; *c; c++)
		if (g_ascii_isprint(*c) && !strchr("'\\", *c))
			g_string_append_c(escaped, *c);
		else
			g_string_append_printf(escaped, "\\%03o", (unsigned char) *c);
	return g_string_free(g_string_append_c(escaped, '\''), FALSE);
}

void
mail_command(const json_t *words, GString *out)
{
	size_t line_start = out->len;
	json_t *word;
	size_t i;

	json_array_foreach(words, i, word)
	{
		const char *rest = json_string_value(word);
		bool is_start = true;

		do
		{
			g_autofree char *chunk = next_chunk(&rest);
			const char *gap = !is_start ? "" : i == 0 ? "  " : " ";

			if (out->len - line_start + strlen(gap) + strlen(chunk) >
				MAIL_WIDTH - strlen(" \\"))
			{
				line_start =
					g_string_append(out, is_start ? " \\\n" : "\\\n")->len;
				gap = is_start ? "    " : "";
			}
			g_string_append_printf(out, "%s%s", gap, chunk);
			is_start = false;
		} while (*rest);
	}
	g_string_append_c(out, '\n');
}
