/*
 * query_plans.c
 *	  The plans that servers choose for a load's statements.
 *
 * auto_explain sends them as notices, while a client runs the real script.
 * An EXPLAIN of our own would miss what a script's variables, settings and
 * protocol do to a plan.
 */
#include "driver/query_plans.h"

#include <poll.h>

#include "common/interrupt.h"
#include "common/json.h"

/* A prepared statement may turn to a generic plan after five runs. */
#define TRANSACTIONS_PER_SCRIPT 20
#define ENOUGH_SECONDS 5.0
#define MOST_STATEMENTS 100

/* interrupt_wait() cannot wait until a socket has room. */
#define SEND_POLL_SECONDS 0.001

#define QUERY_MARK "Query Text: "

/* Nested statements are left out: a loop could send millions of plans. */
#define SEND_PLANS                                                             \
	"LOAD 'auto_explain';"                                                     \
	"SET client_min_messages TO notice;"                                       \
	"SET auto_explain.log_format TO text;"                                     \
	"SET auto_explain.log_analyze TO off;"                                     \
	"SET auto_explain.log_nested_statements TO off;"                           \
	"SET auto_explain.log_level TO notice;"                                    \
	"SET auto_explain.log_min_duration TO 0"

/* On one line, and with "?" for each number that is not part of a name */
static char *
mask(const char *from, const char *to)
{
	GString *masked = g_string_new(NULL);

	while (from < to)
	{
		char last = masked->len > 0 ? masked->str[masked->len - 1] : ' ';
		size_t sign = *from == '-';

		if (g_ascii_isdigit(from[sign]) && !g_ascii_isalnum(last) &&
			!strchr("_$", last))
		{
			g_string_append_c(masked, '?');
			from += sign + strspn(from + sign, "0123456789.");
			continue;
		}
		if (!g_ascii_isspace(*from) || last != ' ')
			g_string_append_c(masked, g_ascii_isspace(*from) ? ' ' : *from);
		from++;
	}
	return g_strchomp(g_string_free(masked, FALSE));
}

static void
take_notice(void *plans, const PGresult *notice)
{
	const char *message = PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY);
	g_autofree char *text = g_utf8_make_valid(message ? message : "", -1);
	const char *query = strstr(text, QUERY_MARK);
	const char *cost = query ? strstr(query, "  (cost=") : NULL;
	const char *plan = cost ? memrchr(query, '\n', cost - query) : NULL;
	const char *parameters;
	g_autofree char *statement = NULL;

	if (!plan)
		return;
	parameters = g_strstr_len(query, plan - query, "\nQuery Parameters: ");
	statement =
		mask(query + strlen(QUERY_MARK), parameters ? parameters : plan);
	if (json_object_size(plans) < MOST_STATEMENTS ||
		json_object_get(plans, statement))
		json_put_text(plans, statement, plan + 1);
}

static bool
run_transaction(Client *client, double timeout, GError **error)
{
	double deadline = clock_seconds() + timeout;

	for (ClientState state = client_begin(client, error); state != CLIENT_IDLE;
		 state = client_resume(client, error))
	{
		bool sleeps = state == CLIENT_SLEEPING;
		double until = sleeps ? client->wake_time
					   : client_events(client) & POLLOUT
						   ? clock_seconds() + SEND_POLL_SECONDS
						   : deadline;

		if (state == CLIENT_FAILED ||
			!interrupt_wait(sleeps ? -1 : PQsocket(client->conn),
							MAX(until - clock_seconds(), 0), error))
			return false;
		if (clock_seconds() > deadline)
			return fail(error, "no transaction has ended for %g s", timeout);
	}
	return true;
}

json_t *
query_plans_take(const Load *load, Cluster *const *clusters, int nsides,
				 GError **error)
{
	g_autoptr(json_t) plans = json_array();
	g_autoptr(GPtrArray) clients =
		g_ptr_array_new_with_free_func((GDestroyNotify) client_free);
	int transactions = TRANSACTIONS_PER_SCRIPT * (int) load->scripts->len;
	double deadline = clock_seconds() + ENOUGH_SECONDS;

	if (load->client_program)
	{
		fail(error, "the statements come from a client program");
		return NULL;
	}
	if (load->program->unsupported)
	{
		fail(error, "%s, which only pgbench can run",
			 load->program->unsupported);
		return NULL;
	}
	for (int side = 0; side < nsides; side++)
	{
		g_autoptr(PGconn) conn = cluster_connect(clusters[side], error);

		if (!conn || !sql_run(conn, SEND_PLANS, error))
			return NULL;
		json_array_append_new(plans, json_object());
		PQsetNoticeReceiver(conn, take_notice, json_array_get(plans, side));
		g_ptr_array_add(clients, client_new(g_steal_pointer(&conn),
											load->program, load->protocol,
											load->variables, 0, load->seed));
	}

	/* In step, so that the latest plans are for the same values. */
	if (load->transactions > 0)
		transactions = MIN(transactions, load->transactions);
	do
	{
		for (int side = 0; side < nsides; side++)
			if (!run_transaction(clients->pdata[side], load->timeout, error))
				return NULL;
	} while (--transactions > 0 && clock_seconds() < deadline);
	return g_steal_pointer(&plans);
}
