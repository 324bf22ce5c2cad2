/*
 * pgstat.c
 *	  Bringing a server's cumulative statistics up to date.
 *
 * A server with a statistics collector lags in two ways.  A backend reports as
 * it goes idle, but only if its last report is PGSTAT_STAT_INTERVAL old.  And a
 * query accepts a file of statistics that is as old as that.  Neither can be
 * forced, so we wait for the interval to pass.
 */
#include "cluster/pgstat.h"

#include "common/interrupt.h"

/*
 * PGSTAT_STAT_INTERVAL is 0.5 s.  The rest is for an exiting backend, which
 * leaves pg_stat_activity just before it reports.
 */
#define COLLECTOR_LAG_SECONDS 0.55

#define EXIT_WAIT_SECONDS 60

bool
pgstat_is_prompt(PGconn *conn, bool *prompt, GError **error)
{
	double found;

	if (!sql_number(conn,
					"SELECT pg_catalog.num_nonnulls(pg_catalog.to_regproc("
					"         'pg_catalog.pg_stat_force_next_flush'))",
					&found, error))
		return false;
	*prompt = found > 0;
	return true;
}

bool
pgstat_report(bool prompt, PGconn *const *conns, guint nconns, GError **error)
{
	if (!pgstat_await(prompt, error))
		return false;
	for (guint i = 0; i < nconns; i++)
		if (!sql_run(conns[i],
					 prompt ? "SELECT pg_catalog.pg_stat_force_next_flush()"
							: "SELECT",
					 error))
			return false;
	return true;
}

bool
pgstat_await(bool prompt, GError **error)
{
	return prompt || interrupt_wait(-1, COLLECTOR_LAG_SECONDS, error);
}

bool
pgstat_count_others(PGconn *conn, double *count, GError **error)
{
	return sql_number(conn,
					  "SELECT count(*) FROM pg_stat_activity"
					  " WHERE backend_type = 'client backend'"
					  "   AND pid <> pg_backend_pid()",
					  count, error);
}

bool
pgstat_await_others(PGconn *conn, GError **error)
{
	double deadline = clock_seconds() + EXIT_WAIT_SECONDS;
	double others;

	while (pgstat_count_others(conn, &others, error))
	{
		if (others == 0)
			return true;
		if (clock_seconds() > deadline)
			return fail(error, "a backend has not exited after %d s",
						EXIT_WAIT_SECONDS);
		if (!interrupt_wait(-1, 0.002, error))
			break;
	}
	return false;
}

bool
pgstat_reset(PGconn *conn, GError **error)
{
	bool prompt;

	return pgstat_is_prompt(conn, &prompt, error) &&
		   pgstat_await_others(conn, error) && pgstat_await(prompt, error) &&
		   sql_run(conn, "SELECT pg_catalog.pg_stat_reset()", error);
}
