/*
 * servers.c
 *	  The running servers that a search tries its statements on.
 */
#include "search/servers.h"

#include <errno.h>
#include <math.h>
#include <poll.h>

#include "cluster/server.h"
#include "common/interrupt.h"
#include "common/text.h"
#include "search/backend_clock.h"

#define ROLE "searcher"

/* Of each process's own memory, which does not include shared buffers */
#define MEMORY_LIMIT "--data=2147483648"

#define SETUP_TIMEOUT 3.0

/* Some loops never check for statement_timeout. */
#define GRACE_SECONDS 3.0
#define POLL_MILLISECONDS 100

#define LOADS_PER_VACUUM 50

#define CANCELED "57014"

/* Internal errors, and running out of memory, disk or stack */
#define SERIOUS_ERRORS "^(XX|53|54)"

/* The user's settings take precedence. */
static const char *const own_settings[][2] = {
	{"autovacuum", "off"},
	{"client_min_messages", "error"},
	{"fsync", "off"},
	{"full_page_writes", "off"},
	{"log_min_messages", "log"},
	{"log_min_error_statement", "panic"},
	{"max_locks_per_transaction", "1024"},
	{"max_wal_size", "256MB"},
	{"temp_file_limit", "512MB"}};

typedef struct Server
{
	ServerPlan plan;
	Cluster *cluster;
	PGconn *conn;
	char *earlier_log; /* from before it was last started again */
	double sent;
	BackendClock clock; /* from then */
	Outcome *outcome;	/* while it has a statement to answer */
} Server;

struct Servers
{
	Scratch *scratch;
	int count;
	Server each[MOST_SERVERS];
	json_t *settings; /* of the case that is loaded */
	size_t defined;	  /* of its statements, if it still needs rows */
	int loads;
	json_t *incidents;
};

void
outcome_clear(Outcome *outcome)
{
	PQclear(outcome->rows);
	g_free(outcome->error);
	*outcome = (Outcome){0};
}

void
outcomes_clear(Outcomes *outcomes)
{
	outcome_clear(&outcomes->of[SERVER_A]);
	outcome_clear(&outcomes->of[SERVER_B]);
}

void
servers_free(Servers *servers)
{
	for (int i = 0; i < servers->count; i++)
	{
		PQfinish(servers->each[i].conn);
		g_free(servers->each[i].earlier_log);
		g_clear_pointer(&servers->each[i].cluster, cluster_free);
	}
	g_clear_pointer(&servers->scratch, scratch_free);
	json_decref(servers->settings);
	json_decref(servers->incidents);
	g_free(servers);
}

/* A setting that a build lacks is passed over. */
static bool
begin_session(const Servers *servers, const Server *server, GError **error)
{
	const char *name;
	json_t *value;

	json_object_foreach(servers->settings, name, value)
		json_decref(sql_rows(server->conn, "SELECT set_config($1, $2, false)",
							 ARGV(name, json_string_value(value)), NULL));
	return sql_run(server->conn, "SET SESSION AUTHORIZATION " ROLE, error);
}

static bool
restart(const Servers *servers, Server *server, GError **error)
{
	g_clear_pointer(&server->conn, PQfinish);
	server_abort(server->cluster);
	return cluster_start(server->cluster, error) &&
		   (server->conn = cluster_connect(server->cluster, error)) &&
		   begin_session(servers, server, error);
}

/* The limit comes after the first start, which verifies the settings. */
static bool
create(const Servers *servers, Server *server, GError **error)
{
	const ServerPlan *plan = &server->plan;
	g_autofree char *dir = g_strdup_printf("%s/%d", servers->scratch->dir,
										   (int) (server - servers->each));
	g_autoptr(json_t) settings = json_object();

	g_clear_pointer(&server->conn, PQfinish);
	g_clear_pointer(&server->cluster, cluster_free);
	if (!tree_remove(dir, error))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(own_settings); i++)
		json_put_text(settings, own_settings[i][0], own_settings[i][1]);
	json_object_update(settings, plan->settings);
	server->cluster =
		cluster_new(dir, servers->scratch->dir, plan->build, settings);
	server->cluster->initdb_args = plan->initdb_args;
	if (!cluster_create(server->cluster, error) ||
		!(server->conn = cluster_connect(server->cluster, error)) ||
		!sql_run(server->conn,
				 "CREATE ROLE " ROLE "; GRANT ALL ON SCHEMA public TO " ROLE,
				 error) ||
		!server_stop(server->cluster, error))
		return false;
	server->cluster->wrapper =
		g_strdupv((char **) ARGV("prlimit", MEMORY_LIMIT));
	return restart(servers, server, error);
}

Servers *
servers_start(const ServerPlan *plans, GError **error)
{
	g_autoptr(Servers) servers = g_new0(Servers, 1);

	servers->incidents = json_array();

	if (!command_require("prlimit", "util-linux", error) ||
		!(servers->scratch = scratch_new(error)))
		return NULL;
	for (int i = 0; i < MOST_SERVERS && plans[i].build; i++)
	{
		servers->each[servers->count++].plan = plans[i];
		if (!create(servers, &servers->each[i], error))
			return NULL;
	}
	return g_steal_pointer(&servers);
}

static void
take_result(Server *server, PGresult *result)
{
	Outcome *outcome = server->outcome;
	const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);

	if (PQresultStatus(result) == PGRES_TUPLES_OK)
	{
		PQclear(outcome->rows);
		outcome->rows = result;
		return;
	}
	if (PQresultStatus(result) == PGRES_FATAL_ERROR && !outcome->error)
	{
		outcome->ending = streq(state, CANCELED) ? ENDING_TIMEOUT
						  : text_matches(SERIOUS_ERRORS, state)
							  ? ENDING_INTERNAL
							  : ENDING_REFUSED;
		outcome->error = g_utf8_make_valid(message ? message : "", -1);
	}
	PQclear(result);
}

/* Returns whether the server has answered in full, or never will. */
static bool
read_answer(Server *server)
{
	PQconsumeInput(server->conn);
	while (PQstatus(server->conn) == CONNECTION_OK && !PQisBusy(server->conn))
	{
		PGresult *result = PQgetResult(server->conn);

		if (!result)
			return true;
		take_result(server, result);
	}
	return PQstatus(server->conn) != CONNECTION_OK;
}

static void
finish_outcome(Server *server)
{
	double elapsed = clock_seconds() - server->sent;

	server->outcome->seconds = backend_clock_work(
		server->clock, backend_clock_read(PQbackendPID(server->conn)), elapsed);
	server->outcome = NULL;
}

static bool
await_answers(Servers *servers, double timeout, GError **error)
{
	for (;;)
	{
		struct pollfd waiting[MOST_SERVERS];
		int count = 0;

		for (Server *server = servers->each;
			 server < servers->each + servers->count; server++)
		{
			if (!server->outcome)
				continue;
			if (!read_answer(server) &&
				clock_seconds() - server->sent < timeout + GRACE_SECONDS)
			{
				waiting[count++] =
					(struct pollfd){PQsocket(server->conn), POLLIN, 0};
				continue;
			}
			finish_outcome(server);
		}
		if (count == 0 || !interrupt_check(error))
			return count == 0;
		if (poll(waiting, count, POLL_MILLISECONDS) < 0 && errno != EINTR)
			return fail_errno(error, "wait for", "the servers");
	}
}

/* Leaves the server ready for another statement. */
static bool
recover(const Servers *servers, Server *server, Outcome *outcome,
		GError **error)
{
	PGTransactionStatusType status = PQtransactionStatus(server->conn);
	g_autoptr(GError) problem = NULL;

	if (status == PQTRANS_IDLE ||
		(status != PQTRANS_ACTIVE && sql_run(server->conn, "ROLLBACK", NULL)))
		return true;
	if (!interrupt_check(error))
		return false;
	outcome->ending = status == PQTRANS_ACTIVE ? ENDING_TIMEOUT : ENDING_CRASH;
	if (outcome->ending == ENDING_CRASH)
	{
		g_autofree char *log = NULL;

		fail(&problem, "server closed the connection");
		server_attach_log(server->cluster, &problem);
		log = error_text(problem);
		g_free(outcome->error);
		outcome->error = text_capture("(?s).*was (terminated by [^\\n]*)", log);
		if (!outcome->error)
			outcome->error = g_strdup("the connection was lost");
	}

	g_free(server->earlier_log);
	server->earlier_log = file_peek(server->cluster->log);

	/* Recovery may well crash too. */
	return tree_remove(server->cluster->log, error) &&
		   (restart(servers, server, NULL) ||
			(interrupt_check(error) && create(servers, server, error)));
}

/* "outcomes" has an entry for each server from "first" to before "end". */
static bool
send_and_await(Servers *servers, int first, int end, const char *text,
			   double timeout, Outcome *outcomes, GError **error)
{
	bool success;

	for (int i = first; i < end; i++)
	{
		Server *server = &servers->each[i];

		outcome_clear(server->outcome = &outcomes[i - first]);
		server->clock = backend_clock_read(PQbackendPID(server->conn));
		server->sent = clock_seconds();
		PQsendQuery(server->conn, text);
	}
	success = await_answers(servers, timeout, error);
	for (int i = first; i < end; i++)
	{
		servers->each[i].outcome = NULL;
		success = success && recover(servers, &servers->each[i],
									 &outcomes[i - first], error);
	}
	return success;
}

/* The same in a transaction with a time limit, which "finish" ends */
static bool
run(Servers *servers, int first, int end, const char *sql, const char *finish,
	double timeout, Outcome *outcomes, GError **error)
{
	g_autofree char *text =
		g_strdup_printf("BEGIN; SET LOCAL statement_timeout = %.0f; %s\n; %s",
						ceil(1000 * timeout), sql, finish);

	return send_and_await(servers, first, end, text, timeout, outcomes, error);
}

bool
servers_try(Servers *servers, int server, const char *sql, double timeout,
			Outcome *outcome, GError **error)
{
	return run(servers, server, server + 1, sql, "ROLLBACK", timeout, outcome,
			   error);
}

bool
servers_try_both(Servers *servers, const char *sql, double timeout,
				 Outcomes *outcomes, GError **error)
{
	return run(servers, SERVER_A, SERVER_B + 1, sql, "ROLLBACK", timeout,
			   outcomes->of, error);
}

json_t *
servers_ask(Servers *servers, const char *query, GError **error)
{
	return sql_rows(servers->each[SERVER_A].conn, query, NULL, error);
}

/* The server appends to its log, so emptying that does it no harm. */
char *
servers_take_log(Servers *servers, int server)
{
	const char *path = servers->each[server].cluster->log;
	g_autofree char *earlier =
		g_steal_pointer(&servers->each[server].earlier_log);
	g_autofree char *log = file_peek(path);

	if (log && *log)
		file_overwrite(path, "", NULL);
	return g_strconcat(earlier ? earlier : "", log, NULL);
}

/* One statement of a set-up, for so many rows */
static char *
setup_statement(const json_t *record, size_t number)
{
	GString *text = g_string_new(
		json_string_value(json_array_get(case_get(record, setup), number)));
	g_autofree char *rows = g_strdup_printf("%.0f", case_get(record, rows));

	g_string_replace(text, ROWS_VARIABLE, rows, 0);
	return g_string_free(text, FALSE);
}

json_t *
setup_script(const json_t *record)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const char *name;
	json_t *value;

	json_object_foreach(case_get(record, settings), name, value)
		g_string_append_printf(
			text, "ALTER DATABASE " CLUSTER_DATABASE " SET %s = '%s';\n", name,
			json_string_value(value));
	for (size_t i = 0; i < json_array_size(case_get(record, setup)); i++)
	{
		g_autofree char *statement = setup_statement(record, i);

		g_string_append_printf(text, "%s;\n", statement);
	}
	return json_sprintf("%sVACUUM ANALYZE;\n", text->str);
}

static bool
drop_all(Servers *servers, GError **error)
{
	bool vacuums = ++servers->loads % LOADS_PER_VACUUM == 0;

	for (int i = 0; i < servers->count; i++)
	{
		Server *server = &servers->each[i];

		g_free(servers_take_log(servers, i));
		if (!(sql_run(server->conn, "DISCARD ALL", NULL) &&
			  sql_run(server->conn,
					  "DROP OWNED BY " ROLE " CASCADE;"
					  "GRANT ALL ON SCHEMA public TO " ROLE,
					  NULL) &&
			  (!vacuums || sql_run(server->conn, "VACUUM", NULL)) &&
			  begin_session(servers, server, NULL)) &&
			!(interrupt_check(error) && create(servers, server, error)))
			return false;
	}
	return true;
}

/* The incident's set-up is the first "before" statements of the record's. */
static void
note_incident(Servers *servers, const json_t *record, size_t before,
			  const char *sql, const Outcome *outcomes)
{
	json_t *incident;

	if (outcomes[SERVER_A].ending != ENDING_DONE ||
		outcomes[SERVER_B].ending == ENDING_DONE ||
		outcomes[SERVER_B].ending == ENDING_REFUSED)
		return;
	incident = json_pack("{s:[], s:[s]}", "setup", "queries", sql);
	json_copy_fields(incident, record, ARGV("origin", "settings", "rows"));
	for (size_t i = 0; i < before; i++)
		json_array_append(case_get(incident, setup),
						  json_array_get(case_get(record, setup), i));
	json_array_append_new(servers->incidents, incident);
}

json_t *
servers_take_incidents(Servers *servers)
{
	json_t *incidents = servers->incidents;

	servers->incidents = json_array();
	return incidents;
}

/* Gives the number of servers on which it worked. */
static bool
commit_on_all(Servers *servers, const json_t *record, size_t number,
			  int *worked, GError **error)
{
	g_autofree char *sql = setup_statement(record, number);
	Outcome outcomes[MOST_SERVERS] = {0};
	bool success = run(servers, 0, servers->count, sql, "COMMIT", SETUP_TIMEOUT,
					   outcomes, error);

	note_incident(servers, record, number, sql, outcomes);
	*worked = 0;
	for (int i = 0; i < servers->count; i++)
	{
		*worked += outcomes[i].ending == ENDING_DONE;
		outcome_clear(&outcomes[i]);
	}
	return success;
}

/* The role may only vacuum its own tables. */
static bool
vacuum_all(Servers *servers, const json_t *record, GError **error)
{
	Outcome outcomes[MOST_SERVERS] = {0};
	bool success = send_and_await(servers, 0, servers->count, "VACUUM ANALYZE",
								  SETUP_TIMEOUT * 10, outcomes, error);

	note_incident(servers, record, json_array_size(case_get(record, setup)),
				  "ANALYZE", outcomes);
	for (int i = 0; i < servers->count; i++)
		outcome_clear(&outcomes[i]);
	return success;
}

bool
servers_load(Servers *servers, json_t *record, GError **error)
{
	json_t *setup = case_get(record, setup);
	size_t first = servers->defined;

	json_decref(servers->settings);
	servers->settings = json_copy(case_get(record, settings));
	servers->defined = 0;
	if (first == 0 && !drop_all(servers, error))
		return false;
	for (size_t i = first; i < json_array_size(setup);)
	{
		int worked;

		if (!commit_on_all(servers, record, i, &worked, error))
			return false;
		if (worked == servers->count)
		{
			i++;
			continue;
		}
		json_array_remove(setup, i);

		/* The servers now differ. */
		if (worked > 0 && !drop_all(servers, error))
			return false;
		i = worked > 0 ? 0 : i;
	}
	if (case_get(record, needs_rows))
		servers->defined = json_array_size(setup);
	return json_array_size(setup) == 0 || case_get(record, needs_rows) ||
		   vacuum_all(servers, record, error);
}
