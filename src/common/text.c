/*
 * text.c
 *	  Text that comes from users, and text meant for them.
 */
#include "common/text.h"

#include <math.h>

#include "common/files.h"

#define LONGEST_DAYS 30

const char *
text_wide_encoding(const char *bytes, size_t size)
{
	if (size < 2)
		return NULL;
	if (memcmp(bytes, "\xff\xfe", 2) == 0 || bytes[1] == '\0')
		return "UTF-16LE";
	if (memcmp(bytes, "\xfe\xff", 2) == 0 || bytes[0] == '\0')
		return "UTF-16BE";
	return NULL;
}

static char *
to_utf8(const char *bytes, size_t size, size_t *length)
{
	const char *encoding = text_wide_encoding(bytes, size);

	if (!encoding)
		encoding =
			g_utf8_validate_len(bytes, size, NULL) ? "UTF-8" : "WINDOWS-1252";
	return g_convert(bytes, (gssize) size, "UTF-8", encoding, NULL, length,
					 NULL);
}

char *
text_recode(const char *name)
{
	char *text = to_utf8(name, strlen(name), NULL);

	return text ? text : g_utf8_make_valid(name, -1);
}

char *
text_decode(GBytes *bytes)
{
	gsize size;
	const char *data = g_bytes_get_data(bytes, &size);
	gsize length;
	g_autofree char *text = to_utf8(size > 0 ? data : "", size, &length);
	const char *from;
	char *to;

	if (!text || strlen(text) != length)
		return NULL;

	from = g_str_has_prefix(text, TEXT_BOM) ? text + strlen(TEXT_BOM) : text;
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
text_read(const char *path, int limit_mb, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, limit_mb, error);
	char *text = bytes ? text_decode(bytes) : NULL;

	if (bytes && !text)
	{
		refuse(error, "\"%s\" is not a text file", path);
		error_hint(error, "save it as UTF-8");
	}
	return text;
}

/* A mailbox puts the same few questions to thousands of mails. */
static GRegex *
compiled(const char *pattern)
{
	static GHashTable *known;
	GRegex *regex;

	if (!known)
		known = g_hash_table_new(g_str_hash, g_str_equal);
	if (!(regex = g_hash_table_lookup(known, pattern)))
	{
		regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
		g_hash_table_insert(known, (char *) g_regex_get_pattern(regex), regex);
	}
	return regex;
}

bool
text_matches(const char *pattern, const char *text)
{
	return text && g_regex_match(compiled(pattern), text, 0, NULL);
}

char *
text_capture(const char *pattern, const char *text)
{
	g_autoptr(GMatchInfo) match = NULL;

	return text && g_regex_match(compiled(pattern), text, 0, &match)
			   ? g_match_info_fetch(match, 1)
			   : NULL;
}

int
text_capture_number(const char *pattern, const char *text, int otherwise)
{
	g_autofree char *digits = text_capture(pattern, text);

	return digits ? (int) g_ascii_strtoll(digits, NULL, 10) : otherwise;
}

char **
text_capture_all(const char *pattern, const char *text)
{
	g_autoptr(GStrvBuilder) all = g_strv_builder_new();
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(compiled(pattern), text ? text : "", 0, &match);
		 g_match_info_matches(match); g_match_info_next(match, NULL))
	{
		g_autofree char *group = g_match_info_fetch(match, 1);

		g_strv_builder_add(all, group);
	}
	return g_strv_builder_end(all);
}

char *
text_shell_word(const char *word)
{
	return text_matches("^[A-Za-z0-9_%+,./:=@-]+\\z", word)
			   ? g_strdup(word)
			   : g_shell_quote(word);
}

char *
text_short_id(const char *id)
{
	char *start = text_capture("^((?:git:)?[0-9a-f]{12})[0-9a-f]{28,}\\z", id);

	return start ? start : g_strdup(id);
}

/* These would turn around the text that follows them. */
static bool
sets_direction(gunichar c)
{
	return (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

char *
text_printable(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
	GString *result = g_string_new(NULL);

	for (const char *p = valid; *p; p = g_utf8_next_char(p))
	{
		gunichar c = g_utf8_get_char(p);

		if (g_unichar_iscntrl(c) || sets_direction(c))
			c = g_unichar_isspace(c) ? ' ' : '?';
		g_string_append_unichar(result, c);
	}
	return g_string_free(result, FALSE);
}

char *
text_shorten(const char *text, int length)
{
	char *valid = g_utf8_make_valid(text ? text : "", -1);

	if (g_utf8_strlen(valid, -1) > length)
		memcpy(g_utf8_offset_to_pointer(valid, length - 3), "...",
			   sizeof("..."));
	return valid;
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

static bool
same_letter(char a, char b)
{
	return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* Two letters that changed places count as one slip, as a typist makes it. */
static size_t
edit_distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	g_autofree size_t *rows = g_new0(size_t, 3 * (length + 1));
	size_t *older = rows;
	size_t *last = older + length + 1;
	size_t *row = last + length + 1;

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (size_t i = 1; a[i - 1]; i++)
	{
		size_t *spare = older;

		older = last;
		last = row;
		row = spare;
		row[0] = i;
		for (size_t j = 1; j <= length; j++)
		{
			size_t replaced = last[j - 1] + !same_letter(a[i - 1], b[j - 1]);
			size_t skipped = MIN(last[j], row[j - 1]) + 1;

			row[j] = MIN(replaced, skipped);
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
				same_letter(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j], older[j - 2] + 1);
		}
	}
	return row[length];
}

bool
text_suggest(GError **error, const char *word, const char *const *candidates,
			 const char *otherwise)
{
	size_t least = MAX(MIN(2, strlen(word) / 2), strlen(word) / 4) + 1;
	const char *nearest = NULL;

	for (; *candidates; candidates++)
	{
		size_t distance = edit_distance(word, *candidates);

		if (distance < least)
		{
			least = distance;
			nearest = *candidates;
		}
	}
	if (nearest)
		return error_hint(error, "did you mean \"%s\"?", nearest);
	return otherwise && error_hint(error, "%s", otherwise);
}

int
text_choose(const char *word, const char *const *choices, const char *what,
			GError **error)
{
	g_autoptr(GString) all = g_string_new(NULL);

	for (int i = 0; choices[i]; i++)
		if (g_ascii_strcasecmp(word, choices[i]) == 0)
			return i;
	for (int i = 0; choices[i]; i++)
		g_string_append_printf(all, "%s%s",
							   i == 0			? ""
							   : choices[i + 1] ? ", "
												: " or ",
							   choices[i]);
	refuse(error, "there is no %s \"%s\"", what, word);
	text_suggest(error, word, choices, NULL);
	error_hint(error, "use %s", all->str);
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

	if (seconds > 0 && whole == 0)
		return g_strdup_printf("%.0f ms", ceil(seconds * 1000));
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
	else if (size > 0 && size < 0.00995)
		g_string_printf(text, "%.2g", value);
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

char *
text_amount(double value, const char *unit)
{
	static const char *const times[] = {"s", "ms", "us", "ns"};
	g_autofree char *number = NULL;
	size_t step = 0;

	if (streq(unit, "bytes") && isfinite(value))
		return text_bytes(value);
	if (!streq(unit, "seconds") || value == 0 || !isfinite(value))
		return text_number(value);
	for (; fabs(value) < 0.9995 && step < G_N_ELEMENTS(times) - 1; step++)
		value *= 1000;
	number = text_number(value);
	return g_strconcat(number, " ", times[step], NULL);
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
	char *rest;
	double number = g_ascii_strtod(text, &rest);
	g_autofree char *unit = g_strdup(rest);

	g_strstrip(unit);
	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		if (number * units[i].seconds >= 1e-6 &&
			number * units[i].seconds <= LONGEST_DAYS * 86400 &&
			g_ascii_strcasecmp(unit, units[i].name) == 0)
		{
			*seconds = number * units[i].seconds;
			return true;
		}
	return refuse(error, "\"%s\" is not a length of time from 1 us to %d days",
				  text, LONGEST_DAYS) ||
		   error_hint(error, "write it like 10ms, 90s, 5min or 1.5h");
}
