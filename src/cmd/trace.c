/*
 * trace.c
 *	  pgdyno trace
 */
#include "cluster/named.h"
#include "cmd/cmd.h"
#include "common/text.h"
#include "trace/record.h"

#define DEFAULT_SECONDS 10

/* With --dsn the server is the user's, and so are the PG* variables. */
static PGconn *
connect_to_target(const char *name, const char *dsn, GError **error)
{
	g_autoptr(Cluster) cluster = NULL;

	if (!name == !dsn)
	{
		refuse(error, "give either the name of a cluster or --dsn");
		return NULL;
	}
	if (dsn)
		return sql_connect(
			ARGV("connect_timeout", "dbname", "fallback_application_name"),
			ARGV("20", dsn, "pgdyno trace"), error);
	sql_forget_environment();
	cluster = named_open_running(name, error);
	return cluster ? cluster_connect(cluster, error) : NULL;
}

bool
cmd_trace(char **argv, GError **error)
{
	g_autofree char *dsn = NULL;
	g_autofree char *seconds = NULL;
	g_autofree char *shortest = NULL;
	g_autofree char *locks = NULL;
	g_autofree char *path = NULL;
	gboolean query_ids = FALSE;
	gboolean holds = FALSE;
	gboolean json = FALSE;
	const GOptionEntry entries[] = {
		OPTION("seconds", FILENAME, &seconds, "N",
			   "How long to record (default: 10)"),
		OPTION("dsn", FILENAME, &dsn, "CONNINFO",
			   "Record this server in place of a named cluster"),
		OPTION("min-duration", FILENAME, &shortest, "TIME",
			   "Leave out waits shorter than this, as in 0.5ms"),
		OPTION("locks", FILENAME, &locks, "NAME,...",
			   "Record only these locks"),
		OPTION("query-ids", NONE, &query_ids, NULL,
			   "Turn compute_query_id on while recording"),
		OPTION("holds", NONE, &holds, NULL,
			   "Time how long LWLocks are held, by call site"),
		{"output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
		 "Save the trace in this file", "FILE"},
		OPTION("json", NONE, &json, NULL, "Print the result as JSON"),
		{0}};
	const Syntax syntax = {
		.usage = "trace [NAME]",
		.summary = "Shows where the time of a running server's sessions goes, "
				   "and names the\nbottleneck. If the server has pg_dyno, also "
				   "records each LWLock wait, and\nsaves a trace file for "
				   "Perfetto.",
		.example = "pgdyno trace test --seconds 5 --query-ids",
		.max_args = 1,
		.own_options = entries};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	TraceOptions options = {DEFAULT_SECONDS, 0,	   locks ? locks : "",
							query_ids,		 path, holds};
	g_autoptr(PGconn) conn = NULL;
	PGconn *second;
	g_autoptr(json_t) result = NULL;
	g_autoptr(json_t) document = NULL;

	return args &&
		   (!seconds || text_to_seconds(seconds, &options.seconds, error)) &&
		   (!shortest || streq(shortest, "0") ||
			text_to_seconds(shortest, &options.min_duration, error)) &&
		   (conn = connect_to_target(args[0], dsn, error)) &&
		   (second = connect_to_target(args[0], dsn, error)) &&
		   (result = trace_record(conn, second, &options, error)) &&
		   (document = print_result(result, json, error));
}
