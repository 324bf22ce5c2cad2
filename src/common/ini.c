/*
 * ini.c
 *	  The key files that describe workloads, replays and upstream's releases.
 */
#include "common/ini.h"

#include <math.h>

#include "common/json.h"
#include "common/text.h"

#define INI_LIMIT_MB 1
#define MOST_KEYS 500

#define NO_BREAK_SPACE "\xc2\xa0"

/* As in postgresql.conf; but not within quotes or a formula, nor in "#3". */
static char *
without_comment(const char *value)
{
	const char *end = value;

	for (; *end; end++)
	{
		bool starts_word = end == value || g_ascii_isspace(end[-1]);
		const char *closing = *end == '{' ? strchr(end, '}')
							  : strchr("'\"", *end) && starts_word
								  ? strchr(end + 1, *end)
								  : NULL;

		if (starts_word && strchr("#;", *end) && strchr(" \t", end[1]))
			break;
		end = closing ? closing : end;
	}
	return g_strndup(value, end - value);
}

/* A name in lower case, up to "words" words of it, with single spaces */
static char *
plain_name(const char *name, int words)
{
	g_auto(GStrv) parts = text_capture_all("([^ \\t]+)", name);

	for (int i = 0; parts[i] && i < words; i++)
		for (char *p = parts[i]; *p; p++)
			*p = g_ascii_tolower(*p);
	return g_strjoinv(" ", parts);
}

/* GLib joins sections of one name, but only if their case agrees. */
static bool
add_section(json_t *ini, GKeyFile *file, const char *group)
{
	g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
	g_autofree char *name = plain_name(
		group, text_matches("(?i)^\\s*(size|column)\\s", group) ? 2 : 1);
	json_t *section = json_object_get(ini, name);

	if (!section &&
		json_object_set_new(ini, name, section = json_object()) != 0)
		return true;
	for (int i = 0; keys[i]; i++)
	{
		g_autofree char *key = plain_name(keys[i], INT_MAX);
		g_autofree char *raw = g_key_file_get_value(file, group, keys[i], NULL);

		/* Metrics are SQL, where # is an operator. */
		g_autofree char *value =
			streq(name, "metrics") ? g_strdup(raw) : without_comment(raw);

		json_put_text(section, key, g_strstrip(value));
	}
	return json_object_size(section) <= MOST_KEYS;
}

static bool
check_format(const char *path, const json_t *section, const char *head,
			 int format, GError **error)
{
	const char *given = json_text_at(section, "format");
	double found = ini_number(section, "format");

	if (!given || !*given)
		return refuse(error, "%s has no format number", path) ||
			   error_hint(
				   error,
				   "start it with the lines \"[%s]\" and \"format = %d\"", head,
				   format);
	if (strchr("'\"", *given))
		return refuse(error, "%s: the format number is in quotes", path) ||
			   error_hint(error, "write format = %d; values take no quotes",
						  format);
	if (!(found >= 1))
		return refuse(error, "%s: \"%s\" is not a format number", path,
					  given) ||
			   error_hint(error, "write format = %d", format);
	return format_check(path, found, format, error);
}

json_t *
ini_read(const char *path, const char *head, int format, GError **error)
{
	g_autofree char *text = text_read(path, INI_LIMIT_MB, error);
	g_autoptr(GKeyFile) file = g_key_file_new();
	g_autoptr(GError) problem = NULL;
	g_autoptr(json_t) ini = json_object();
	g_autoptr(GString) plain = NULL;
	g_auto(GStrv) groups = NULL;

	if (!text)
		return NULL;
	plain = g_string_new(text);
	g_string_replace(plain, NO_BREAK_SPACE, " ", 0);
	if (!g_key_file_load_from_data(file, plain->str, -1, G_KEY_FILE_NONE,
								   &problem))
	{
		refuse(error, "%s: %s", path, problem->message);
		return NULL;
	}

	groups = g_key_file_get_groups(file, NULL);
	for (int i = 0; groups[i]; i++)
		if (!add_section(ini, file, groups[i]))
		{
			refuse(error, "%s: [%s] has over %d keys", path, groups[i],
				   MOST_KEYS);
			return NULL;
		}

	if (check_format(path, json_object_get(ini, head), head, format, error))
		return g_steal_pointer(&ini);
	error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_USAGE);
	return NULL;
}

bool
ini_check_keys(const char *path, json_t *section, const char *const *known,
			   GError **error)
{
	const char *key;
	json_t *value;

	json_object_foreach(section, key, value)
	{

		if (g_strv_contains(known, key))
			continue;
		return refuse(error, "%s: unknown name \"%s\"", path, key) ||
			   text_suggest(error, key, known, NULL);
	}
	return true;
}

bool
ini_check_numbers(const char *path, const json_t *section,
				  const char *const *keys, GError **error)
{
	for (; *keys; keys++)
		if (json_object_get(section, *keys) &&
			!isfinite(ini_number(section, *keys)))
			return refuse(error, "%s: %s is \"%s\", and not a number", path,
						  *keys, json_text_at(section, *keys)) ||
				   error_hint(error, "write it with no unit or quotes, and "
									 "with a decimal point");
	return true;
}

const char *
ini_section_of(const char *name, const char *kind)
{
	size_t length = strlen(kind);

	return g_str_has_prefix(name, kind) && name[length] == ' '
			   ? name + length + 1
			   : NULL;
}

char **
ini_list(const json_t *section, const char *key)
{
	const char *value = json_text_at(section, key);
	char **items = g_strsplit(value ? value : "", ",", -1);
	guint count = g_strv_length(items);

	for (guint i = 0; i < count; i++)
		g_strstrip(items[i]);
	if (count > 1 && !*items[count - 1])
		g_clear_pointer(&items[count - 1], g_free);
	return items;
}

double
ini_number(const json_t *section, const char *key)
{
	const char *value = json_text_at(section, key);
	char *end;
	double number;

	if (!value || !*value)
		return NAN;
	number = g_ascii_strtod(value, &end);
	return *end ? NAN : number;
}
