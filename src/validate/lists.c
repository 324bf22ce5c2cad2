/*
 * lists.c
 *	  Lists of names and of line numbers, as a reply writes them.
 */
#include "validate/lists.h"

char *
list_join(const json_t *strings, const char *separator, size_t most)
{
	GString *text = g_string_new(NULL);
	size_t count = json_array_size(strings);

	for (size_t i = 0; i < MIN(count, most); i++)
		g_string_append_printf(text, "%s%s", i ? separator : "",
							   json_string_value(json_array_get(strings, i)));
	if (count > most)
		g_string_append_printf(text, "%sand %zu more", separator, count - most);
	return g_string_free(text, FALSE);
}

void
list_write(Writer *writer, const char *title, const json_t *strings)
{
	g_autofree char *text = list_join(strings, "; ", SHOWN_ITEMS);

	if (*text)
		paragraph(writer, "  ", "%s: %s.", title, text);
}

void
list_append_ranges(GString *text, const json_t *ranges)
{
	json_t *range;
	size_t i;

	json_array_foreach(ranges, i, range)
	{
		double first = json_number_value(json_array_get(range, 0));
		double last = json_number_value(json_array_get(range, 1));

		g_string_append_printf(text, "%s%.0f", i ? ", " : ":", first);
		if (last > first)
			g_string_append_printf(text, "-%.0f", last);
	}
}
