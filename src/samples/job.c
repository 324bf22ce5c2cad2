/*
 * job.c
 *	  Timing a piece of work that runs once, such as a load.
 */
#include "samples/job.h"

#include "common/interrupt.h"
#include "common/json.h"
#include "samples/usage.h"

bool
job_run(const Script *job, const Cluster *cluster, json_t *metrics,
		GError **error)
{
	g_autoptr(PGconn) conn = cluster_connect(cluster, error);
	Usage before = usage_of_server(cluster->child);
	double start = clock_seconds();
	Usage after;

	if (!conn || !sql_run(conn, job->text, error))
		return false;
	json_put_number(metrics, "seconds", clock_seconds() - start);

	after = usage_of_server(cluster->child);
	json_put_number(metrics, "user_seconds",
					after.user_seconds - before.user_seconds);
	json_put_number(metrics, "system_seconds",
					after.system_seconds - before.system_seconds);
	return true;
}
