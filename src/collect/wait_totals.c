/*
 * wait_totals.c
 *	  Traced waits, added up by some of their columns.
 */
#include "collect/wait_totals.h"

#include <math.h>

#include "common/json.h"

static void
add(json_t *totals, const json_t *wait, const char *const *keys, double count,
	double total, double longest)
{
	g_autoptr(json_t) values = json_object();
	g_autofree char *name = NULL;

	json_t *group;

	if (json_is_null(json_object_get(wait, keys[0])))
		return;
	json_copy_fields(values, wait, keys);
	name = json_dumps(values, JSON_COMPACT);
	if (!(group = json_object_get(totals, name)))
		json_object_set(totals, name, group = values);

	/* fmax() passes over the NAN of a field that is not there yet. */
	json_put_number(group, "waits",
					fmax(json_number_at(group, "waits"), 0) + count);
	json_put_number(group, "wait_time",
					fmax(json_number_at(group, "wait_time"), 0) + total);
	json_put_number(group, "max_wait_time",
					fmax(json_number_at(group, "max_wait_time"), longest));
}

void
wait_totals_add(json_t *totals, const json_t *wait, const char *const *keys)
{
	double duration = json_number_at(wait, "duration");

	add(totals, wait, keys, 1, duration, duration);
}

void
wait_totals_add_group(json_t *totals, const json_t *waits,
					  const char *const *keys)
{
	add(totals, waits, keys, json_number_at(waits, "waits"),
		json_number_at(waits, "wait_time"),
		json_number_at(waits, "max_wait_time"));
}

json_t *
wait_totals_top(json_t *totals, size_t limit)
{
	g_autoptr(json_t) groups = json_array();
	const char *name;
	json_t *group;

	json_object_foreach(totals, name, group)
		json_array_append(groups, group);
	return json_largest(groups, "wait_time", limit);
}
