/*
 * slurm_job.c
 *	  One cell of a campaign, on a node.
 *
 * A job runs the ordinary loop, in a home of its own on the node.  Its result
 * appears by one rename, and only when it is complete, so a job that is
 * requeued leaves nothing behind that could count twice.
 */
#include "remote/slurm_job.h"

#include <stdio.h>

#include "analysis/comparison.h"
#include "common/console.h"
#include "common/files.h"
#include "common/json.h"
#include "measure/loop.h"
#include "remote/serialize.h"
#include "remote/slurm.h"
#include "remote/slurm_dir.h"
#include "store/export.h"

static Plan *
plan_of(const json_t *orders, int task, Unpacker *unpacker, GError **error)
{
	g_autoptr(Plan) plan = plan_new(json_text_at(orders, "kind"));
	const json_t *cells = json_object_get(orders, "cells");

	if (task < 0 || !json_array_get(cells, task))
	{
		refuse(error, "this is not a task of the campaign's job array");
		return NULL;
	}
	if (!wire_to_cell(unpacker, plan, json_array_get(cells, task), error))
		return NULL;
	if (json_is_number(json_object_get(orders, "margin")))
		comparison_plan(plan, json_number_at(orders, "margin"), 0);
	json_put_number(plan->definition, "family",
					(double) json_array_size(cells));
	plan->method = wire_to_method(json_object_get(orders, "method"));
	plan->explains = json_is_true(json_object_get(orders, "explains"));
	plan->min_rounds = (int) json_number_at(orders, "min_rounds");
	plan->max_rounds = (int) json_number_at(orders, "max_rounds");
	plan->budget = json_number_at(orders, "budget");
	return g_steal_pointer(&plan);
}

static char *
make_local_home(GError **error)
{
	const char *chosen = g_getenv("PGDYNO_SCRATCH");
	const char *parent = chosen && *chosen ? chosen : g_get_tmp_dir();
	g_autofree char *home = path_join(parent, "pgdyno-job-XXXXXX");

	if (path_is_networked(parent))
		refuse(error,
			   "\"%s\" is on a network file system" HINT
			   "set PGDYNO_SCRATCH to a directory on the nodes' own disks",
			   parent);
	else if (!g_mkdtemp_full(home, 0755))
		fail_errno(error, "create a directory in", parent);
	else if (g_setenv("PGDYNO_HOME", home, TRUE))
		return g_steal_pointer(&home);
	return NULL;
}

static bool
measure(const Plan *plan, const char *path, GError **error)
{
	g_autoptr(Station) station = station_here();
	g_autoptr(json_t) result = loop_run(plan, station, error);
	g_autofree char *draft =
		g_strdup_printf("%s.%s.%d", path, g_get_host_name(), getpid());

	if (!result)
		return false;
	json_object_set_new(json_array_get(json_object_get(result, "cells"), 0),
						"job", slurm_describe_job());
	return parcel_write(draft, result, error) && tree_flush(draft, error) &&
		   (rename(draft, path) == 0 || fail_errno(error, "create", path));
}

bool
job_run(const char *dir, GError **error)
{
	g_autofree char *orders_path = path_join(dir, ORDERS_FILE);
	g_autofree char *path = orders_result(dir, slurm_task());
	g_autoptr(json_t) orders =
		json_read_versioned(orders_path, ORDERS_FORMAT, error);
	g_autoptr(Unpacker) unpacker = unpacker_new();
	g_autoptr(Plan) plan =
		orders ? plan_of(orders, slurm_task(), unpacker, error) : NULL;
	g_autofree char *home = NULL;
	bool success;

	if (!plan || path_exists(path))
		return plan != NULL;
	if (!(home = make_local_home(error)))
		return false;
	console_note("measuring %s on %s",
				 ((const Cell *) plan->cells->pdata[0])->label,
				 g_get_host_name());
	success = measure(plan, path, error);
	return tree_remove(home, success ? error : NULL) && success;
}
