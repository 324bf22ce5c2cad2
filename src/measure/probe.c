/*
 * probe.c
 *	  Finding the workloads that a build cannot run.
 *
 * A version number does not say what a commit or a patch has, nor which
 * libraries it was built with.  So a workload brings a query that finds out.
 */
#include "measure/probe.h"

#include "cluster/cluster.h"
#include "cluster/server.h"
#include "common/interrupt.h"
#include "common/json.h"

#define PROBE_SECONDS 60.0

/* A probe may create an extension, say, which the next must not see. */
static bool
try_probe(PGconn *conn, const char *probe, bool *passes, GError **error)
{
	g_autoptr(json_t) rows = NULL;

	if (!sql_run(conn, "BEGIN", error))
		return false;
	rows = sql_rows(conn, probe, NULL, NULL);
	*passes = json_array_size(rows) > 0 &&
			  !json_is_false(json_object_iter_value(
				  json_object_iter(json_array_get(rows, 0))));
	return interrupt_check(error) && sql_run(conn, "ROLLBACK", error);
}

json_t *
probe_failing(const GPtrArray *workloads, Build *build, GError **error)
{
	g_autoptr(Scratch) scratch = scratch_new(error);
	g_autofree char *dir = scratch ? path_join(scratch->dir, "probe") : NULL;
	g_autoptr(json_t) settings = json_pack("{s:s}", "fsync", "off");
	g_autoptr(Cluster) cluster =
		dir ? cluster_new(dir, scratch->dir, build, settings) : NULL;
	g_autoptr(PGconn) conn = cluster && cluster_create(cluster, error)
								 ? cluster_connect(cluster, error)
								 : NULL;
	g_autoptr(json_t) failing = json_object();

	if (!conn)
		return NULL;
	sql_set_timeout(conn, PROBE_SECONDS);
	for (guint i = 0; i < workloads->len; i++)
	{
		const Workload *workload = workloads->pdata[i];
		bool passes = true;

		if (workload->probe &&
			!try_probe(conn, workload->probe, &passes, error))
		{
			g_prefix_error(error,
						   "the probe of %s failed on %s: ", workload->name,
						   build->spec);
			server_attach_log_if_lost(cluster, error);
			return NULL;
		}
		if (!passes)
			json_put_flag(failing, workload->probe, true);
	}
	return g_steal_pointer(&failing);
}

bool
probe_is_needed(const GPtrArray *workloads)
{
	for (guint i = 0; i < workloads->len; i++)
		if (((const Workload *) workloads->pdata[i])->probe)
			return true;
	return false;
}

static bool
skip(const Workload *workload, const Build *build, bool is_last,
	 json_t *definition, GError **error)
{
	json_t *entry;

	if (!workload->may_skip || is_last)
		return refuse(error, "%s cannot run on %s", workload->name,
					  build->spec) ||
			   error_detail(error, "it needs %s", workload->needs) ||
			   error_hint(error, "use another build, or another workload");
	entry = json_object();
	json_put_text(entry, "name", workload->name);
	json_put_text(entry, "area", workload->area);
	json_put_text(entry, "needs", workload->needs);
	json_put_text(entry, "build", build->spec);
	json_append_at(definition, "skipped", entry);
	return true;
}

GPtrArray *
probe_workloads(const GPtrArray *workloads, int nbuilds, Build *const *builds,
				json_t *definition, GError **error)
{
	g_autoptr(GPtrArray) left = workloads_new(workloads);

	for (int side = 0; side < nbuilds && probe_is_needed(left); side++)
	{
		g_autoptr(json_t) failing = probe_failing(left, builds[side], error);

		if (!failing)
			return NULL;
		for (guint i = 0; i < left->len;)
		{
			const Workload *workload = left->pdata[i];

			if (!json_flag_at(failing, workload->probe))
				i++;
			else if (skip(workload, builds[side], left->len == 1, definition,
						  error))
				g_ptr_array_remove_index(left, i);
			else
				return NULL;
		}
	}
	return g_steal_pointer(&left);
}
