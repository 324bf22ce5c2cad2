/*
 * client.c
 *	  One connection that runs a program, without ever waiting itself.
 */
#include "driver/client.h"

#include <math.h>
#include <poll.h>

#include "common/interrupt.h"
#include "driver/hints.h"

#define SERIALIZATION_FAILURE "40001"
#define DEADLOCK_DETECTED "40P01"

#define PLANNING_TIME "Planning Time: "

const char *const protocol_names[] = {"simple", "extended", "prepared", NULL};

static Variable *
find_variable(const Client *client, const char *name)
{
	int index = program_variable(client->program, name);

	return index < 0 ? NULL : &client->variables[index];
}

static void
preset(const Client *client, const char *name, uint64_t number)
{
	Variable *variable = find_variable(client, name);

	if (variable)
		variable_set(variable, INT_VALUE(number));
}

Client *
client_new(PGconn *conn, const Program *program, Protocol protocol,
		   json_t *variables, int id, uint64_t seed)
{
	Client *client = g_new0(Client, 1);
	Prng seeds = prng_seeded(seed);
	const char *name;
	json_t *value;

	client->conn = conn;
	client->program = program;
	client->protocol = protocol;
	client->variables =
		g_new0(Variable, g_hash_table_size(program->variables) + 1);
	client->prepared = g_new0(bool, program->steps->len);
	client->text = g_string_new(NULL);
	client->parameters = g_ptr_array_new();
	client->sent = g_array_new(FALSE, FALSE, sizeof(int));

	/* Client N has the stream that pgbench's client N has for this seed. */
	for (int i = 0; i < id; i++)
		prng_next(&seeds);
	client->prng = prng_seeded(prng_next(&seeds));
	client->chooser = prng_seeded(~prng_next(&seeds));

	preset(client, "scale", 1);
	preset(client, "client_id", id);
	preset(client, "random_seed", seed);
	preset(client, "default_seed", hash_murmur2(seed, 0));
	json_object_foreach(variables, name, value)
	{
		if (find_variable(client, name))
			variable_set_text(find_variable(client, name),
							  json_string_value(value));
	}
	return client;
}

void
client_free(Client *client)
{
	for (guint i = 0; i < g_hash_table_size(client->program->variables); i++)
		variable_clear(&client->variables[i]);
	g_clear_pointer(&client->copy, copy_stream_free);
	PQclear(client->last_result);
	PQfinish(client->conn);
	g_string_free(client->text, TRUE);
	g_ptr_array_unref(client->parameters);
	g_array_unref(client->sent);
	g_free(client->conflict);
	g_free(client->variables);
	g_free(client->prepared);
	g_free(client);
}

void
client_replace_connection(Client *client, PGconn *conn)
{
	PQfinish(client->conn);
	client->conn = conn;
	memset(client->prepared, 0, client->program->steps->len * sizeof(bool));
}

short
client_events(const Client *client)
{
	return client->copy && copy_stream_sends(client->copy) ? POLLIN | POLLOUT
														   : POLLIN;
}

static const Step *
current_step(const Client *client)
{
	return &g_array_index(client->program->steps, Step, client->at);
}

static bool
in_pipeline(const Client *client)
{
	return PQpipelineStatus(client->conn) != PQ_PIPELINE_OFF;
}

static bool
libpq_ok(const Client *client, bool success, GError **error)
{
	return success || sql_fail(PQerrorMessage(client->conn), error);
}

/* A name that is no variable stays as it is, as in '12:mi'. */
static const char *
substitute(const Client *client, const Step *step)
{
	size_t copied = 0;

	g_string_truncate(client->text, 0);
	for (int i = 0; i < step->nplaceholders; i++)
	{
		const Placeholder *place = &step->placeholders[i];
		const char *value = variable_text(&client->variables[place->variable]);

		if (!value)
			continue;
		g_string_append_len(client->text, step->sql + copied,
							(gssize) (place->start - copied));
		g_string_append(client->text, value);
		copied = place->end;
	}
	return copied == 0 ? step->sql
					   : g_string_append(client->text, step->sql + copied)->str;
}

/* A conflict undoes the rest of a pipeline, with any PREPARE that is in it. */
static void
note_sent(Client *client, int prepares)
{
	if (in_pipeline(client))
		g_array_append_val(client->sent, prepares);
}

static bool
send_statement(Client *client, const Step *step)
{
	const char *const *values;

	if (client->protocol == PROTOCOL_SIMPLE)
		return PQsendQuery(client->conn, substitute(client, step));

	g_ptr_array_set_size(client->parameters, step->nplaceholders);
	for (int i = 0; i < step->nplaceholders; i++)
		client->parameters->pdata[i] = (char *) variable_text(
			&client->variables[step->placeholders[i].variable]);
	values = (const char *const *) client->parameters->pdata;
	if (client->protocol == PROTOCOL_EXTENDED)
		return PQsendQueryParams(client->conn, step->numbered_sql,
								 step->nplaceholders, NULL, values, NULL, NULL,
								 0);

	/* Parsing takes locks, which another client of this thread may hold. */
	if (!client->prepared[client->at])
	{
		client->prepared[client->at] = true;
		if (!PQsendPrepare(client->conn, step->statement_name,
						   step->numbered_sql, step->nplaceholders, NULL))
			return false;
		if ((client->preparing = !in_pipeline(client)))
			return true;
		note_sent(client, client->at);
	}
	note_sent(client, -1);
	return PQsendQueryPrepared(client->conn, step->statement_name,
							   step->nplaceholders, values, NULL, NULL, 0);
}

static bool
run_pipeline_step(Client *client, StepKind kind, GError **error)
{
	if (client->protocol == PROTOCOL_SIMPLE)
		return fail(error, "a pipeline needs another protocol") ||
			   error_hint(error,
						  "add --protocol extended or --protocol prepared");
	if (in_pipeline(client) == (kind == STEP_PIPELINE_START))
		return fail(error, in_pipeline(client) ? "a pipeline is already open"
											   : "no pipeline is open");
	if (kind == STEP_PIPELINE_START)
		return libpq_ok(client, PQenterPipelineMode(client->conn), error);

	client->syncs_due++;
	if (kind == STEP_PIPELINE_END)
		client->state = CLIENT_WAITING;
	return libpq_ok(client, PQpipelineSync(client->conn), error);
}

/* Runs the current step, and sets the state if the client must then wait. */
static bool
run_step(Client *client, GError **error)
{
	const Step *step = current_step(client);
	Value value = NULL_VALUE;
	int64_t amount;

	if (step->expr && !expr_evaluate(step->expr, client->variables,
									 &client->prng, &value, error))
		return false;

	switch (step->kind)
	{
		case STEP_SQL:
			if (!in_pipeline(client))
				client->state = CLIENT_WAITING;
			else if (step->capture)
				return fail(error,
							"\\gset and \\aset cannot be used in a pipeline");
			return libpq_ok(client, send_statement(client, step), error);
		case STEP_SET:
			variable_set(&client->variables[step->target], value);
			return true;
		case STEP_SLEEP:
			value.real = trunc(value.real); /* as pgbench does */
			if (!value_to_int(value, &amount, error))
				return false;
			client->wake_time = clock_seconds() + (double) amount * step->unit;
			client->state = CLIENT_SLEEPING;
			return true;
		case STEP_JUMP:
		case STEP_JUMP_UNLESS:
			if (!value_is_true(value))
				client->at = step->target - 1;
			return true;
		default:
			return run_pipeline_step(client, step->kind, error);
	}
}

static ClientState
fail_client(Client *client, GError **error)
{
	g_prefix_error(error, "%s:%d: ", current_step(client)->script,
				   current_step(client)->line);
	hint_for_script(error);
	return client->state = CLIENT_FAILED;
}

static ClientState
run_steps(Client *client, GError **error)
{
	for (client->state = CLIENT_IDLE; current_step(client)->kind != STEP_END;
		 client->at++)
	{
		if (!run_step(client, error))
			return fail_client(client, error);
		if (client->state != CLIENT_IDLE)
			return client->state;
	}

	/* Its locks would be held during the other side's slice. */
	if (in_pipeline(client) ||
		PQtransactionStatus(client->conn) != PQTRANS_IDLE)
	{
		fail(error, "the script ends with a transaction or pipeline open");
		return fail_client(client, error);
	}
	return CLIENT_IDLE;
}

ClientState
client_retry(Client *client, GError **error)
{
	client->prng = client->prng_at_start;
	client->at = client->entry->first_step;
	client->digest = 0;
	client->planning_ms = 0;
	g_clear_pointer(&client->conflict, g_free);
	return run_steps(client, error);
}

ClientState
client_begin(Client *client, GError **error)
{
	const Entry *entry = &g_array_index(client->program->entries, Entry, 0);

	if (client->program->entries->len > 1)
		for (int64_t lot = (int64_t) prng_uniform(
				 &client->chooser, client->program->total_weight);
			 lot >= entry->weight; entry++)
			lot -= entry->weight;
	client->entry = entry;
	client->prng_at_start = client->prng;
	return client_retry(client, error);
}

static void
capture_last_row(const Client *client, const PGresult *result)
{
	for (int column = 0; column < PQnfields(result) && PQntuples(result) > 0;
		 column++)
	{
		Variable *variable;

		g_string_append(
			g_string_assign(client->text, current_step(client)->capture),
			PQfname(result, column));
		if ((variable = find_variable(client, client->text->str)))
			variable_set_text(
				variable, PQgetvalue(result, PQntuples(result) - 1, column));
	}
}

static void
digest_rows(Client *client, const PGresult *result)
{
	for (int row = 0; row < PQntuples(result); row++)
	{
		uint64_t hash = 0;

		for (int column = 0; column < PQnfields(result); column++)
			hash = hash_murmur2(g_str_hash(PQgetvalue(result, row, column)),
								hash + PQgetisnull(result, row, column));
		client->digest += hash;
	}
}

static void
add_planning_time(Client *client, const PGresult *plan)
{
	for (int row = 0; row < PQntuples(plan); row++)
		if (g_str_has_prefix(PQgetvalue(plan, row, 0), PLANNING_TIME))
			client->planning_ms += g_ascii_strtod(
				PQgetvalue(plan, row, 0) + strlen(PLANNING_TIME), NULL);
}

/* The step that this result was to prepare, or -1 */
static int
step_prepared_by(Client *client, const PGresult *result)
{
	if (client->preparing)
		return client->at;
	if (PQresultStatus(result) == PGRES_PIPELINE_SYNC ||
		client->answered == client->sent->len)
		return -1;
	return g_array_index(client->sent, int, client->answered++);
}

static bool
take_error(Client *client, const PGresult *result, GError **error)
{
	const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	/* What follows a conflict in a pipeline fails because of it. */
	if (client->conflict && in_pipeline(client))
		return true;
	if (client->conflict || !(streq(state, SERIALIZATION_FAILURE) ||
							  streq(state, DEADLOCK_DETECTED)))
		return sql_fail(PQresultErrorMessage(result), error);
	client->conflict = g_strdup_printf(
		"%s:%d: %s", current_step(client)->script, current_step(client)->line,
		PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
	return true;
}

static bool
take_result(Client *client, PGresult *result, GError **error)
{
	int prepares = step_prepared_by(client, result);

	PQclear(client->last_result);
	client->last_result = result;

	switch (PQresultStatus(result))
	{
		case PGRES_TUPLES_OK:
			if (current_step(client)->capture_all)
				capture_last_row(client, result);

			/* A plan has times in it, and may rightly differ on two servers. */
			if (streq(PQcmdStatus(result), "EXPLAIN"))
				add_planning_time(client, result);
			else if (client->digesting)
				digest_rows(client, result);
			return true;
		case PGRES_PIPELINE_SYNC:
			client->syncs_due--;
			return true;
		case PGRES_COMMAND_OK:
		case PGRES_EMPTY_QUERY:
			return true;
		case PGRES_COPY_IN:
		case PGRES_COPY_OUT:
			if (in_pipeline(client))
				return fail(error, "COPY cannot be used in a pipeline");
			client->copy = copy_stream_open(
				client->conn, current_step(client),
				PQresultStatus(result) == PGRES_COPY_IN, error);
			return client->copy != NULL;
		default:
			if (prepares >= 0)
				client->prepared[prepares] = false;
			return take_error(client, result, error);
	}
}

static bool
finish_statement(Client *client, GError **error)
{
	const Step *step = current_step(client);
	g_autoptr(PGresult) last = g_steal_pointer(&client->last_result);

	client->state = CLIENT_IDLE;
	client->answered = 0;
	g_array_set_size(client->sent, 0);
	if (in_pipeline(client))
		return libpq_ok(client, PQexitPipelineMode(client->conn), error);
	if (client->conflict || client->preparing || !step->capture ||
		step->capture_all)
		return true;
	if (PQntuples(last) != 1)
		return fail(error, "\\gset needs one row, and got %d", PQntuples(last));
	capture_last_row(client, last);
	return true;
}

static bool
continue_copy(Client *client, bool connected, GError **error)
{
	bool ended;

	if (!libpq_ok(client, connected, error) ||
		!copy_stream_continue(client->copy,
							  client->digesting ? &client->digest : NULL,
							  &ended, error))
		return false;
	if (ended)
		g_clear_pointer(&client->copy, copy_stream_free);
	return true;
}

/* Takes what has arrived, and leaves the state idle if that was everything. */
static bool
read_results(Client *client, GError **error)
{
	/* If this fails, the server's last words may still be there to read. */
	bool connected = PQconsumeInput(client->conn);

	for (;;)
	{
		PGresult *result;

		if (client->copy && !continue_copy(client, connected, error))
			return false;
		if (client->copy || (connected && PQisBusy(client->conn)))
			return true;
		result = PQgetResult(client->conn);

		if (result && !take_result(client, result, error))
			return false;
		if (!result && PQstatus(client->conn) != CONNECTION_OK)
			return libpq_ok(client, false, error);
		if (in_pipeline(client) ? client->syncs_due == 0 : !result)
			return finish_statement(client, error);
	}
}

/* Called after a conflict, and again once its ROLLBACK has been answered */
static ClientState
abandon_transaction(Client *client, GError **error)
{
	client->preparing = false;
	if (PQtransactionStatus(client->conn) == PQTRANS_IDLE)
		return CLIENT_IDLE;
	if (!libpq_ok(client, PQsendQuery(client->conn, "ROLLBACK"), error))
		return fail_client(client, error);
	return client->state = CLIENT_WAITING;
}

ClientState
client_resume(Client *client, GError **error)
{
	if (client->state == CLIENT_WAITING && !read_results(client, error))
		return fail_client(client, error);
	if (client->state == CLIENT_WAITING)
		return CLIENT_WAITING;
	if (client->conflict)
		return abandon_transaction(client, error);
	if (client->preparing)
		client->preparing = false;
	else
		client->at++;
	return run_steps(client, error);
}
