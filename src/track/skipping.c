/*
 * skipping.c
 *	  Finding the workloads that run none of the functions that a commit
 *changes.
 *
 * The machine code is compared, and not the source, so a change to a macro or
 * an inline function is seen in all that use it.  The lists of functions are
 * too large for the journal.  They are kept in the cache of counts, and a
 * workload whose list has been evicted is just counted.
 */
#include "track/skipping.h"

#include "collect/callgrind.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "measure/count.h"
#include "measure/count_cache.h"
#include "validate/object_code.h"

static char *
key_of(const Tracker *tracker, const char *workload)
{
	g_autofree char *text = g_strdup_printf(
		"%s %zu %s", tracker->id, tracker->journal->current->number, workload);

	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

bool
skipping_remember(const Tracker *tracker, const char *workload,
				  const json_t *count, GError **error)
{
	g_autofree char *key = key_of(tracker, workload);
	g_autoptr(json_t) list = json_object();

	json_copy_fields(list, count_get(count, profile), ARGV("functions"));
	return count_cache_put(key, list, error);
}

static bool
has_failed(const Tracker *tracker, const char *workload)
{
	const GArray *points = stretch_points(tracker->journal->current, workload);

	return points->len == 0 ||
		   g_array_index(points, Point, points->len - 1).failure;
}

static bool
may_run(const Tracker *tracker, const char *workload, json_t *symbols)
{
	g_autofree char *key = key_of(tracker, workload);
	g_autoptr(json_t) list = count_cache_get(key);
	const char *symbol;
	json_t *file;

	json_object_foreach(symbols, symbol, file)
	{
		/* A profile has a clone, such as f.isra.0, under its function. */
		g_autofree char *name = g_strndup(symbol, strcspn(symbol, ".@"));

		if (json_object_get(profile_get(list, functions), name))
			return true;
	}
	return list == NULL;
}

/* A change that is in no function's code could matter to any workload. */
static bool
is_all_in_functions(const json_t *differences)
{
	return object_code_get(differences, is_identical) ||
		   (json_object_size(object_code_get(differences, symbols)) > 0 &&
			json_array_size(object_code_get(differences, other_files)) == 0);
}

bool
skipping_filter(const Tracker *tracker, Build *reference, Build *build,
				GPtrArray *workloads, GError **error)
{
	g_autoptr(json_t) no_lines = json_object();
	g_autoptr(GError) problem = NULL;
	g_autoptr(json_t) differences =
		object_code_compare((Build *[]){reference, build}, no_lines, &problem);

	if (!interrupt_check(error))
		return false;
	if (!differences)
	{
		g_prefix_error(&problem, "no workload is skipped, since ");
		console_warn_error(problem);
	}
	for (guint i = workloads->len; is_all_in_functions(differences) && i-- > 0;)
		if (!has_failed(tracker, workloads->pdata[i]) &&
			!may_run(tracker, workloads->pdata[i],
					 object_code_get(differences, symbols)))
			g_ptr_array_remove_index(workloads, i);
	return true;
}
