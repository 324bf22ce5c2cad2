/*
 * sweep.c
 *	  How the cells of a result's document differ from each other.
 *
 * This compares the cells' workloads, builds and settings, which results of
 * every format have.  A label is only for showing.
 */
#include "report/sweep.h"

#include "analysis/records.h"
#include "common/json.h"
#include "report/parts.h"
#include "workload/label.h"

static bool
is_replay(const json_t *document)
{
	return json_object_get(document, "columns") != NULL;
}

/* Both sides get the swept settings, but only B has a part of a series. */
static json_t *
field_of_last_side(const json_t *cell, const char *key)
{
	return json_object_get(report_side(cell, report_sides(cell) - 1), key);
}

static const char *
build_name(const json_t *cell)
{
	return summary_has(cell, rival)
			   ? report_side_name(cell, 1)
			   : json_text_at(field_of_last_side(cell, "build"), "spec");
}

static bool
same_workload(const json_t *cell, const json_t *other)
{
	return json_equal(summary_get(cell, workload),
					  json_object_get(other, "workload"));
}

json_t *
sweep_settings(const json_t *document, const json_t *cell)
{
	json_t *settings = field_of_last_side(cell, "settings");
	json_t *swept = json_object();
	const char *name;
	json_t *value;
	json_t *other;
	size_t i;

	if (is_replay(document))
		return swept;
	json_object_foreach(settings, name, value)
		json_array_foreach(json_object_get(document, "cells"), i, other)
		{
			json_t *theirs =
				json_object_get(field_of_last_side(other, "settings"), name);

			if (json_is_string(value) && !json_equal(value, theirs) &&
				same_workload(cell, other))
			{
				json_object_set(swept, name, value);
				break;
			}
		}
	return swept;
}

char *
sweep_values(const json_t *document, const json_t *cell)
{
	g_autoptr(json_t) swept = sweep_settings(document, cell);
	void *first = json_object_iter(swept);
	g_autofree char *value = NULL;

	if (!first)
		return NULL;
	value = g_strdup(json_string_value(json_object_iter_value(first)));
	json_object_del(swept, json_object_iter_key(first));
	return label_with_settings(value, swept);
}

char *
sweep_curve_name(const json_t *document, const json_t *cell)
{
	const char *series = summary_get(cell, series);
	const char *workload = json_text_at(summary_get(cell, workload), "name");
	g_autoptr(json_t) swept = NULL;
	g_autofree char *name = NULL;
	json_t *other;
	size_t i;

	if (is_replay(document) || !workload)
		return g_strconcat("", series ? series : summary_get(cell, label),
						   NULL);
	swept = sweep_settings(document, cell);
	name = label_with_settings(workload, swept);
	json_array_foreach(json_object_get(document, "cells"), i, other)
	{
		if (!streq(build_name(cell), build_name(other)))
			return g_strjoin(", ", name, build_name(cell), NULL);
	}
	return g_steal_pointer(&name);
}
