/*
 * orders.c
 *	  The shared directory of a campaign, and the jobs that work from it.
 *
 * A job runs the ordinary loop on one cell, in a home of its own on the node.
 * Its result appears by one rename, and only when it is complete, so a job that
 * is requeued leaves nothing behind that could count twice.
 */
#include "remote/orders.h"

#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>

#include "common/console.h"
#include "common/home.h"
#include "common/json.h"
#include "common/mirror.h"
#include "remote/shipment.h"
#include "remote/slurm.h"
#include "remote/wire.h"
#include "samples/loop.h"
#include "samples/parcel.h"
#include "verdict/comparison.h"

#define ORDERS_FILE "orders.json"
#define ORDERS_FORMAT 1

#define LUSTRE_MAGIC 0x0BD00BD0
#define GPFS_MAGIC 0x47504653
#define BEEGFS_MAGIC 0x19830326

char *
orders_result(const char *dir, size_t cell)
{
	return g_strdup_printf("%s/%zu.json.gz", dir, cell);
}

char *
orders_log(const char *dir, size_t cell)
{
	return g_strdup_printf("%s/%zu.log", dir, cell);
}

/* A copy, since the cache may drop a build while its jobs are in the queue */
static char *
copy_build(const Build *build, void *dir, GError **error)
{
	g_autofree char *stamp = shipment_stamp(build->prefix);
	g_autofree char *copy = g_strconcat(dir, "/build-", stamp, NULL);

	if (shipment_release(build))
		return g_strdup(build->prefix);
	return tree_mirror(build->prefix, copy, error) ? g_steal_pointer(&copy)
												   : NULL;
}

/* The jobs run a copy of us, which no upgrade can change under them. */
static bool
write_programs(const char *dir, GError **error)
{

	g_autofree char *copy = path_join(dir, "pgdyno");
	g_autofree char *script = path_join(dir, ORDERS_SCRIPT);

	return tree_mirror(own_program(), copy, error) &&
		   file_write(script, "#!/bin/sh\nexec ./pgdyno agent --job .\n", 0755,
					  error);
}

bool
orders_write(const char *dir, const Plan *plan, GError **error)
{
	g_autofree char *path = path_join(dir, ORDERS_FILE);
	g_autoptr(json_t) places = json_object();
	g_autoptr(json_t) orders = json_pack(
		"{s:i, s:s, s:o, s:o, s:b, s:i, s:i, s:f}", "format", ORDERS_FORMAT,
		"kind", plan->kind, "method", wire_from_method(&plan->method), "margin",
		json_from_number(json_number_at(plan->definition, "margin")),
		"explains", plan->explains, "min_rounds", plan->min_rounds,
		"max_rounds", plan->max_rounds, "budget",
		plan->budget / plan->cells->len);

	if (!dir_make(dir, error))
		return false;
	for (guint i = 0; i < plan->cells->len; i++)
	{
		if (!shipment_place(plan->cells->pdata[i], places, copy_build,
							(char *) dir, error))
			return false;
		json_append_at(orders, "cells",
					   wire_from_cell(plan->cells->pdata[i], places));
	}
	return write_programs(dir, error) && json_write_file(path, orders, error) &&
		   tree_flush(dir, error);
}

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

static bool
is_networked(const char *dir)
{
	static const guint32 kinds[] = {
		NFS_SUPER_MAGIC,  SMB_SUPER_MAGIC,	CIFS_SUPER_MAGIC,
		SMB2_SUPER_MAGIC, CEPH_SUPER_MAGIC, AFS_SUPER_MAGIC,
		LUSTRE_MAGIC,	  GPFS_MAGIC,		BEEGFS_MAGIC};
	struct statfs status = {0};

	statfs(dir, &status);
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if ((guint32) status.f_type == kinds[i])
			return true;
	return false;
}

static char *
make_local_home(GError **error)
{
	const char *chosen = g_getenv("PGDYNO_SCRATCH");
	const char *parent = chosen && *chosen ? chosen : g_get_tmp_dir();
	g_autofree char *home = path_join(parent, "pgdyno-job-XXXXXX");

	if (is_networked(parent))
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
orders_carry_out(const char *dir, GError **error)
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
