/*
 * text.c
 *	  Text that comes from users, and text meant for them.
 */
#include "common/text.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

static GString *
read_limited(const char *path, GError **error)
{
	g_autoptr(GString) bytes = g_string_new(NULL);
	FILE *file = fopen(path, "re");
	char buffer[65536];
	size_t count;
	int cause = errno;

	/* Not by its size: a pipe has none. */
	if (file)
	{
		while (bytes->len <= (gsize) TEXT_FILE_LIMIT_MB << 20 &&
			   (count = fread(buffer, 1, sizeof(buffer), file)) > 0)
			g_string_append_len(bytes, buffer, (gssize) count);
		cause = ferror(file) ? errno : 0;
		fclose(file);
	}

	if (cause != 0)
		refuse(error, "could not read \"%s\": %s", path, g_strerror(cause));
	else if (bytes->len > (gsize) TEXT_FILE_LIMIT_MB << 20)
		refuse(error, "\"%s\" is over the limit of %d MB for a text file", path,
			   TEXT_FILE_LIMIT_MB);
	else
		return g_steal_pointer(&bytes);
	return NULL;
}

static const char *
guess_encoding(const GString *bytes)
{
	if (g_str_has_prefix(bytes->str, "\xff\xfe") ||
		(bytes->len > 1 && bytes->str[1] == '\0'))
		return "UTF-16LE";
	if (g_str_has_prefix(bytes->str, "\xfe\xff") ||
		(bytes->len > 1 && bytes->str[0] == '\0'))
		return "UTF-16BE";
	return g_utf8_validate_len(bytes->str, bytes->len, NULL) ? "UTF-8"
															 : "WINDOWS-1252";
}

char *
text_read(const char *path, GError **error)
{
	g_autoptr(GString) bytes = read_limited(path, error);
	g_autofree char *text = NULL;
	const char *from;
	char *to;
	gsize length;

	if (!bytes)
		return NULL;
	text = g_convert(bytes->str, (gssize) bytes->len, "UTF-8",
					 guess_encoding(bytes), NULL, &length, NULL);
	if (!text || strlen(text) != length)
	{
		refuse(error, "\"%s\" is not a text file" HINT "save it as UTF-8",
			   path);
		return NULL;
	}

	from = g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text;
	for (to = text; *from; from++)
	{
		if (*from != '\r')
			*to++ = *from;
		else if (from[1] != '\n')
			*to++ = '\n';
	}
	*to = '\0';
	return g_steal_pointer(&text);
}

char *
text_printable(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *result = g_string_new(NULL);

	for (const char *p = valid; *p; p = g_utf8_next_char(p))
	{
		gunichar c = g_utf8_get_char(p);

		if (g_unichar_iscntrl(c))
			c = g_unichar_isspace(c) ? ' ' : '?';
		g_string_append_unichar(result, c);
	}
	return g_string_free(result, FALSE);
}

char *
text_last_lines(const char *text, int count)
{
	const char *end = text + strlen(text);
	const char *start;

	while (end > text && g_ascii_isspace(end[-1]))
		end--;
	for (start = end; start > text; start--)
		if (start[-1] == '\n' && --count == 0)
			break;
	return g_strndup(start, end - start);
}

static size_t
edit_distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	g_autofree size_t *row = g_new(size_t, length + 1);

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++)
	{
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++)
		{
			size_t replaced =
				diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
			size_t skipped = MIN(row[j], row[j - 1]) + 1;

			diagonal = row[j];
			row[j] = MIN(replaced, skipped);
		}
	}
	return row[length];
}

char *
text_suggest(const char *word, const GPtrArray *candidates)
{
	size_t least = MAX(2, strlen(word) / 4) + 1;
	const char *nearest = NULL;

	for (guint i = 0; i < candidates->len; i++)
	{
		size_t distance = edit_distance(word, candidates->pdata[i]);

		if (distance < least)
		{
			least = distance;
			nearest = candidates->pdata[i];
		}
	}
	return nearest ? g_strdup_printf(HINT "did you mean \"%s\"?", nearest)
				   : g_strdup("");
}

int
text_choose(const char *word, const char *const *choices, const char *what,
			GError **error)
{
	for (int i = 0; choices[i]; i++)
		if (g_ascii_strcasecmp(word, choices[i]) == 0)
			return i;
	refuse(error, "there is no %s \"%s\"" HINT "use", what, word);
	for (int i = 0; choices[i]; i++)
		error_append(error, "%s%s",
					 i == 0			  ? " "
					 : choices[i + 1] ? ", "
									  : " or ",
					 choices[i]);
	return -1;
}

char *
text_bytes(double bytes)
{
	static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
	size_t unit = 0;

	for (; bytes >= 1024 && unit < G_N_ELEMENTS(units) - 1; unit++)
		bytes /= 1024;
	return g_strdup_printf("%.*f %s", bytes != floor(bytes) && bytes < 100,
						   bytes, units[unit]);
}

char *
text_duration(double seconds)
{
	long whole = lround(seconds);

	if (whole < 120)
		return g_strdup_printf("%ld s", whole);
	if (whole < 3600)
		return g_strdup_printf("%ld min %ld s", whole / 60, whole % 60);
	return g_strdup_printf("%ld h %ld min", whole / 3600, whole / 60 % 60);
}

char *
text_number(double value)
{
	double size = fabs(value);
	GString *text = g_string_new(NULL);

	if (!isfinite(value))
		g_string_assign(text, "-");
	else if (size < 99.95 && value != floor(value))
		g_string_printf(text, "%.*f",
						size < 0.9995  ? 3
						: size < 9.995 ? 2
									   : 1,
						value);
	else
	{
		g_string_printf(text, "%.0f", value);
		for (gssize at = (gssize) text->len - 3; at > (value < 0); at -= 3)
			g_string_insert_c(text, at, ',');
	}
	return g_string_free(text, FALSE);
}

bool
text_to_seconds(const char *text, double *seconds, GError **error)
{
	static const struct
	{
		const char *name;
		double seconds;
	} units[] = {{"", 1},	{"us", 1e-6}, {"ms", 1e-3}, {"s", 1},
				 {"m", 60}, {"min", 60},  {"h", 3600}};
	char *unit;
	double number = g_ascii_strtod(text, &unit);

	unit += strspn(unit, " ");
	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		if (number > 0 && number < 1e9 &&
			g_ascii_strcasecmp(unit, units[i].name) == 0)
		{
			*seconds = number * units[i].seconds;
			return true;
		}
	return refuse(error,
				  "\"%s\" is not a length of time" HINT
				  "write it like 10ms, 90s, 5min or 1.5h",
				  text);
}
