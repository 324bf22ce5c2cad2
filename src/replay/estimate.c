/*
 * estimate.c
 *	  The time, disk and memory that a replay will take.
 */
#include "replay/estimate.h"

#include <math.h>

#include "common/ini.h"
#include "common/json.h"
#include "common/text.h"

#define MEGABYTE 1048576.0

/* A replay's author may leave any of them out. */
static double
need(const Replay *replay, const char *key)
{
	return fmax(ini_number(json_object_get(replay->ini, "needs"), key), 0);
}

Needs
needs_estimate(const Replay *replay, const Plan *plan)
{
	double round = 0;

	for (guint i = 0; i < plan->cells->len; i++)
	{
		const Cell *cell = plan->cells->pdata[i];

		if (cell->instrument != INSTRUMENT_NONE)
			round += instrument_seconds(plan->method.seconds);
		else
			round += need(replay, "visit_seconds") +
					 (cell->workload->is_job ? 0 : plan->method.seconds);
	}
	return (Needs){.seconds = need(replay, "setup_seconds") +
							  (plan->budget > 0
								   ? MAX(plan->budget, plan->min_rounds * round)
								   : plan->max_rounds * round),
				   .disk = need(replay, "disk_mb") * MEGABYTE,
				   .memory = need(replay, "memory_mb") * MEGABYTE};
}

static bool
fits(const Replay *replay, const char *what, double needed, const char *key,
	 GError **error)
{
	double present = json_number_at(replay->room, key);
	g_autofree char *more = text_bytes(needed);
	g_autofree char *less = text_bytes(present);

	return !(needed > present) ||
		   refuse(error,
				  "%s at the size \"%s\" needs %s of %s, and there is %s" HINT
				  "choose a smaller --size",
				  replay->name, replay->size, more, what, less);
}

bool
needs_check(const Replay *replay, const Needs *needs, GError **error)
{
	return fits(replay, "memory", needs->memory, "memory_bytes", error) &&
		   (fits(replay, "free disk", needs->disk, "free_bytes", error) ||
			error_append(error, ", or set PGDYNO_HOME to a larger disk"));
}
