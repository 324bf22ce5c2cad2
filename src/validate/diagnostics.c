/*
 * diagnostics.c
 *	  The compiler's warnings in a build's log.
 */
#include "validate/diagnostics.h"

#include "common/files.h"
#include "common/json.h"
#include "common/text.h"

/* A header's warning comes once for each file, by many relative paths. */
json_t *
diagnostics_read(const char *log)
{
	g_autofree char *text = file_head(log);
	g_auto(GStrv) lines = text_capture_all(
		"(?m)^(?:\\S*/)?([^\\s/:]+:[\\d:.-]+ warning: .*)", text);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	json_t *warnings = json_array();

	for (char **line = lines; *line; line++)
		if (g_hash_table_add(seen, *line))
			json_append_printf(warnings, "%s", *line);
	return warnings;
}

/* A patch moves lines, so they cannot tell one warning from another. */
static char *
without_position(const json_t *warning)
{
	g_auto(GStrv) parts = g_regex_split_simple(
		":\\d[\\d:.-]* ", json_string_value(warning), 0, 0);

	return g_strjoinv(" ", parts);
}

json_t *
diagnostics_added(const json_t *warnings, const json_t *known)
{
	g_autoptr(json_t) counts = json_object();
	json_t *added = json_array();
	json_t *warning;
	size_t i;

	json_array_foreach(known, i, warning)
	{
		g_autofree char *key = without_position(warning);

		json_add_number(counts, key, 1);
	}
	json_array_foreach(warnings, i, warning)
	{
		g_autofree char *key = without_position(warning);

		if (json_number_at(counts, key) > 0)
			json_add_number(counts, key, -1);
		else
			json_array_append(added, warning);
	}
	return added;
}
