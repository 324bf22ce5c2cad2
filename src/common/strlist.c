/*
 * strlist.c
 *	  Growing lists of strings, such as argument vectors.
 */
#include "common/strlist.h"

GPtrArray *
strlist_new(const char *const *strings)
{
	GPtrArray *list = g_ptr_array_new_with_free_func(g_free);

	strlist_add(list, strings);
	return list;
}

void
strlist_add(GPtrArray *list, const char *const *strings)
{
	for (; strings && *strings; strings++)
		g_ptr_array_add(list, g_strdup(*strings));
}

void
strlist_printf(GPtrArray *list, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	g_ptr_array_add(list, g_strdup_vprintf(format, values));
	va_end(values);
}

const char *const *
strlist_vector(GPtrArray *list)
{
	/* The terminator stays in the storage but does not count as an item. */
	g_ptr_array_add(list, NULL);
	list->len--;
	return (const char *const *) list->pdata;
}
