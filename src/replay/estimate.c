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

ReplayEstimate
replay_estimate(const Replay *replay, const Experiment *experiment)
{
	double round = 0;

	for (guint i = 0; i < experiment->cells->len; i++)
	{
		const Cell *cell = experiment->cells->pdata[i];

		if (cell->microbench != MICROBENCH_NONE)
			round += microbench_seconds(experiment->method.seconds);
		else if (cell->pair_rounds > 0)
			round += cell->pair_rounds *
					 (need(replay, "visit_seconds") + 2 * cell->pair_seconds);
		else
			round += need(replay, "visit_seconds") +
					 (cell->workload->is_job ? 0 : experiment->method.seconds);
	}
	return (ReplayEstimate){
		.seconds = need(replay, "setup_seconds") +
				   (experiment->budget > 0 ? MAX(experiment->budget,
												 experiment->min_rounds * round)
										   : experiment->max_rounds * round),
		.disk = need(replay, "disk_mb") * MEGABYTE,
		.memory = need(replay, "memory_mb") * MEGABYTE};
}

static bool
fits(const Replay *replay, const char *what, double needed, const char *key,
	 GError **error)
{
	double present = json_number_at(replay->capacity, key);
	g_autofree char *more = text_bytes(needed);
	g_autofree char *less = text_bytes(present);

	return !(needed > present) ||
		   refuse(error,
				  "%s at the size \"%s\" needs %s of %s, and there is %s",
				  replay->name, replay->size, more, what, less) ||
		   error_hint(error, "choose a smaller --size");
}

bool
replay_check_capacity(const Replay *replay, const ReplayEstimate *estimate,
					  GError **error)
{
	return fits(replay, "memory", estimate->memory, "memory_bytes", error) &&
		   (fits(replay, "free disk", estimate->disk, "free_bytes", error) ||
			error_hint(error, "or set PGDYNO_HOME to a larger disk"));
}
