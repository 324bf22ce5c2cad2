/*
 * standby.c
 *	  A copy of a cluster, run as its standby.
 */
#include "cluster/standby.h"

#include <math.h>

#include "cluster/server.h"
#include "common/interrupt.h"
#include "common/json.h"

#define POLL_SECONDS 0.002
#define CONNECT_SECONDS 30.0

#define STREAMING                                                              \
	"SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming'"

bool
standby_signal(const char *data, GError **error)
{
	g_autofree char *path = path_join(data, "standby.signal");

	return tree_remove(path, error) && file_overwrite(path, "", error) &&
		   account_give(path, error);
}

static bool
fail_standby(const Cluster *standby, const char *message, GError **error)
{
	return fail(error, "%s", message) || server_attach_log(standby, error);
}

bool
standby_start(Cluster *standby, const Cluster *primary, GError **error)
{
	g_autofree char *conninfo = cluster_conninfo(primary);
	g_autoptr(PGconn) conn = NULL;
	double deadline;
	double streaming;

	/* The slot keeps the WAL that it has yet to receive. */
	json_put_text(standby->settings, "primary_conninfo", conninfo);
	json_put_text(standby->settings, "wal_receiver_create_temp_slot", "on");
	if (!standby_signal(standby->data, error) ||
		!cluster_start(standby, error) ||
		!(conn = cluster_connect(primary, error)))
		return false;
	deadline = clock_seconds() + CONNECT_SECONDS;
	while (sql_number(conn, STREAMING, &streaming, error))
	{
		if (streaming > 0)
			return true;
		if (clock_seconds() > deadline)
			return fail_standby(standby, "the standby has not begun to stream",
								error);
		if (!interrupt_wait(-1, POLL_SECONDS, error))
			break;
	}
	return false;
}

/* pg_stat_replication has only what the standby last reported. */
bool
standby_lag(const Cluster *standby, PGconn *primary, double *bytes,
			GError **error)
{
	g_autoptr(PGconn) conn = cluster_connect(standby, NULL);
	double streaming;
	double written;
	double replayed;

	if (!sql_number(primary, STREAMING, &streaming, error))
		return false;
	if (!conn || streaming == 0)
		return fail_standby(standby, "the standby has stopped streaming",
							error);
	if (!sql_number(primary, "SELECT pg_current_wal_flush_lsn() - '0/0'",
					&written, error) ||
		!sql_number(conn, "SELECT pg_last_wal_replay_lsn() - '0/0'", &replayed,
					error))
		return false;
	*bytes = fmax(written - replayed, 0);
	return true;
}
