/*
 * label.c
 *	  The labels of cells.  They are for showing, and are never parsed.
 */
#include "workload/label.h"

char *
label_with_clients(const char *name, int clients)
{
	return g_strdup_printf("%s, %d client%s", name, clients, plural(clients));
}

char *
label_with_settings(const char *start, json_t *settings)
{
	GString *label = g_string_new(start);
	const char *name;
	json_t *value;

	json_object_foreach(settings, name, value)
		g_string_append_printf(label, ", %s=%s", name,
							   json_string_value(value));
	return g_string_free(label, FALSE);
}

char *
label_of_sweep(const Workload *workload, int clients, json_t *varied)
{
	bool is_single =
		workload->from_options && clients == 1 &&
		(workload->is_query || workload->is_job || workload->client_program);
	g_autofree char *name =
		workload->measured == MEASURED_LOAD
			? g_strdup(workload->name)
			: g_strdup_printf("%s of %s", measured_names[workload->measured],
							  workload->name);
	g_autofree char *start =
		is_single ? g_strdup(name) : label_with_clients(name, clients);

	return label_with_settings(start, varied);
}
