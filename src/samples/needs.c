/*
 * needs.c
 *	  The time, disk and memory that a replay will take.
 */
#include "samples/needs.h"

#include <math.h>
#include <sys/statvfs.h>

#include "common/home.h"
#include "common/ini.h"
#include "common/text.h"
#include "samples/machine.h"

#define MEGABYTE 1048576.0

/* A replay's author may leave any of them out. */
static double
need(const Replay *replay, const char *key)
{
	return fmax(ini_number(json_object_get(replay->ini, "needs"), key), 0);
}

bool
needs_estimate(const Replay *replay, const Plan *plan, Needs *needs,
			   GError **error)
{
	g_autofree char *scratch = home_dir("tmp", error);
	struct statvfs disk;
	double round = 0;

	if (!scratch)
		return false;
	if (statvfs(scratch, &disk) != 0)
		return fail_errno(error, "find the free space in", scratch);
	for (guint i = 0; i < plan->cells->len; i++)
	{
		const Cell *cell = plan->cells->pdata[i];

		if (cell->instrument != INSTRUMENT_NONE)
			round += instrument_seconds(plan->method.seconds);
		else
			round += need(replay, "visit_seconds") +
					 (cell->workload->is_job ? 0 : plan->method.seconds);
	}
	*needs =
		(Needs){.seconds = need(replay, "setup_seconds") +
						   (plan->budget > 0
								? MAX(plan->budget, plan->min_rounds * round)
								: plan->max_rounds * round),
				.disk = need(replay, "disk_mb") * MEGABYTE,
				.memory = need(replay, "memory_mb") * MEGABYTE,
				.free_disk = (double) disk.f_bavail * (double) disk.f_frsize};
	return true;
}

static bool
fits(const Replay *replay, const char *what, double needed, double present,
	 GError **error)
{
	g_autofree char *more = text_bytes(needed);
	g_autofree char *less = text_bytes(present);

	return needed <= present ||
		   refuse(error,
				  "%s at the size \"%s\" needs %s of %s, and there is %s" HINT
				  "choose a smaller --size",
				  replay->name, replay->size, more, what, less);
}

bool
needs_check(const Replay *replay, const Needs *needs, GError **error)
{
	return fits(replay, "memory", needs->memory, machine_memory(), error) &&
		   (fits(replay, "free disk", needs->disk, needs->free_disk, error) ||
			error_append(error, ", or set PGDYNO_HOME to a larger disk"));
}
