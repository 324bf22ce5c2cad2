/*
 * label.c
 *	  The labels of cells, and taking stored ones apart again.
 */
#include "workload/label.h"

#include "common/text.h"

#define CLIENTS ", \\d+ clients?"

char *
label_with_clients(const char *name, int clients)
{
	return g_strdup_printf("%s, %d client%s", name, clients,
						   clients == 1 ? "" : "s");
}

char *
label_of_sweep(const char *workload, int clients, json_t *varied)
{
	g_autofree char *start = label_with_clients(workload, clients);
	GString *label = g_string_new(start);
	const char *name;
	json_t *value;

	json_object_foreach(varied, name, value)
		g_string_append_printf(label, ", %s=%s", name,
							   json_string_value(value));
	return g_string_free(label, FALSE);
}

char *
label_without_clients(const char *label)
{
	g_auto(GStrv) parts = g_regex_split_simple(CLIENTS, label, 0, 0);

	return g_strjoinv("", parts);
}

char *
label_swept_setting(const char *label)
{
	return text_capture(CLIENTS ", ([^=,]+)=", label);
}

char *
label_swept_value(const char *label)
{
	return text_capture(CLIENTS ", [^=,]+=(.*)", label);
}
