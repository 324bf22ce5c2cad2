/*
 * ini.c
 *	  The key files that describe workloads, replays and upstream's releases.
 */
#include "common/ini.h"

#include <math.h>

#include "common/json.h"
#include "common/text.h"

#define INI_LIMIT_MB 1

static json_t *
read_section(GKeyFile *file, const char *group)
{
	g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
	json_t *section = json_object();

	for (int i = 0; keys[i]; i++)
	{
		g_autofree char *key = g_ascii_strdown(keys[i], -1);
		g_autofree char *value =
			g_key_file_get_value(file, group, keys[i], NULL);

		json_put_text(section, key, g_strstrip(value));
	}
	return section;
}

json_t *
ini_read(const char *path, const char *head, int format, GError **error)
{
	g_autofree char *text = text_read(path, INI_LIMIT_MB, error);
	g_autoptr(GKeyFile) file = g_key_file_new();
	g_autoptr(GError) problem = NULL;
	g_autoptr(json_t) ini = json_object();
	g_auto(GStrv) groups = NULL;
	double found;

	if (!text)
		return NULL;
	if (!g_key_file_load_from_data(file, text, -1, G_KEY_FILE_NONE, &problem))
	{
		refuse(error, "%s: %s", path, problem->message);
		return NULL;
	}

	groups = g_key_file_get_groups(file, NULL);
	for (int i = 0; groups[i]; i++)
	{
		g_autofree char *name = g_strstrip(g_strdup(groups[i]));

		for (char *p = name; *p && *p != ' '; p++)
			*p = g_ascii_tolower(*p);
		/* GLib joins sections of one name, but only if their case agrees. */
		if (json_object_get(ini, name))
			json_object_update_new(json_object_get(ini, name),
								   read_section(file, groups[i]));
		else
			json_object_set_new(ini, name, read_section(file, groups[i]));
	}

	found = ini_number(json_object_get(ini, head), "format");
	if (isnan(found))
		refuse(error,
			   "%s has no format number" HINT
			   "start it with the lines \"[%s]\" and \"format = %d\"",
			   path, head, format);
	else if (format_check(path, found, format, error))
		return g_steal_pointer(&ini);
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
		g_autoptr(GPtrArray) names = g_ptr_array_new();
		g_autofree char *hint = NULL;

		if (g_strv_contains(known, key))
			continue;
		for (int i = 0; known[i]; i++)
			g_ptr_array_add(names, (char *) known[i]);
		hint = text_suggest(key, names);
		return refuse(error, "%s: unknown name \"%s\"%s", path, key, hint);
	}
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

	for (int i = 0; items[i]; i++)
		g_strstrip(items[i]);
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
