/*
 * sql.c
 *	  Queries that Ctrl-C can interrupt.
 */
#include "cluster/sql.h"

#include <libpq-events.h>
#include <math.h>

#include "common/interrupt.h"
#include "common/json.h"

/* From pg_type.dat; clients may rely on these. */
enum
{
	BOOLOID = 16,
	INT8OID = 20,
	INT2OID = 21,
	INT4OID = 23,
	OIDOID = 26,
	JSONOID = 114,
	FLOAT4OID = 700,
	FLOAT8OID = 701,
	NUMERICOID = 1700,
};

void
sql_forget_environment(void)
{
	g_auto(GStrv) names = g_listenv();

	for (int i = 0; names[i]; i++)
		if (g_str_has_prefix(names[i], "PG") &&
			!g_str_has_prefix(names[i], "PGDYNO"))
			g_unsetenv(names[i]);
}

bool
sql_fail(const char *message, GError **error)
{
	g_autofree char *trimmed = g_strchomp(g_strdup(message));

	return fail(error, "%s", trimmed);
}

static void
ignore_notice(void *arg, const char *message)
{
}

/* libpq keeps data with a connection only in the name of such a function. */
static int
keep_timeout(PGEventId event, void *details, void *arg)
{
	return true;
}

void
sql_set_timeout(PGconn *conn, double seconds)
{
	PQsetInstanceData(conn, keep_timeout,
					  GSIZE_TO_POINTER((gsize) ceil(seconds)));
}

PGconn *
sql_connect(const char *const *keywords, const char *const *values,
			GError **error)
{
	g_autoptr(PGconn) conn = PQconnectdbParams(keywords, values, true);

	if (PQstatus(conn) != CONNECTION_OK)
	{
		sql_fail(PQerrorMessage(conn), error);
		return NULL;
	}
	PQsetNoticeProcessor(conn, ignore_notice, NULL);
	PQregisterEventProc(conn, keep_timeout, "pgdyno", NULL);
	return g_steal_pointer(&conn);
}

/* The last result of what was sent, or an error for the first that failed. */
static PGresult *
await_result(PGconn *conn, GError **error)
{
	g_autoptr(PGresult) last = NULL;
	double timeout =
		(double) GPOINTER_TO_SIZE(PQinstanceData(conn, keep_timeout));
	double start = clock_seconds();

	for (;;)
	{
		PGresult *result;

		while (PQisBusy(conn) && PQstatus(conn) == CONNECTION_OK)
		{
			if (timeout > 0 && clock_seconds() - start > timeout)
			{
				fail(error, "the server has not answered a query for %.0f s",
					 timeout);
				return NULL;
			}
			if (!interrupt_wait(PQsocket(conn), 1, error))
				return NULL;
			PQconsumeInput(conn);
		}
		if (!(result = PQgetResult(conn)))
			break;
		if (PQresultStatus(result) == PGRES_COPY_IN ||
			PQresultStatus(result) == PGRES_COPY_OUT)
		{
			PQclear(result);
			fail(error, "COPY from or to the client cannot be used here");
			error_hint(error, "copy from or to a file on the server");
			return NULL;
		}
		if (last && PQresultStatus(last) == PGRES_FATAL_ERROR)
			PQclear(result);
		else
		{
			PQclear(last);
			last = result;
		}
	}

	if (last && PQresultStatus(last) != PGRES_FATAL_ERROR)
		return g_steal_pointer(&last);
	sql_fail(last ? PQresultErrorMessage(last) : PQerrorMessage(conn), error);
	return NULL;
}

static PGresult *
execute(PGconn *conn, const char *query, const char *const *params,
		GError **error)
{
	/* An interrupt may have left the last query running. */
	if (PQtransactionStatus(conn) == PQTRANS_ACTIVE)
		PQclear(await_result(conn, NULL));

	if (params ? PQsendQueryParams(conn, query,
								   (int) g_strv_length((char **) params), NULL,
								   params, NULL, NULL, 0)
			   : PQsendQuery(conn, query))
		return await_result(conn, error);
	sql_fail(PQerrorMessage(conn), error);
	return NULL;
}

static void
put_field(json_t *row, const PGresult *result, int r, int c)
{
	const char *name = PQfname(result, c);
	const char *text =
		PQgetisnull(result, r, c) ? NULL : PQgetvalue(result, r, c);

	switch (text ? PQftype(result, c) : InvalidOid)
	{
		case BOOLOID:
			json_object_set_new(row, name, json_boolean(text[0] == 't'));
			break;
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case OIDOID:
			json_object_set_new(row, name,
								json_integer(g_ascii_strtoll(text, NULL, 10)));
			break;
		case FLOAT4OID:
		case FLOAT8OID:
		case NUMERICOID:
			json_put_number(row, name, g_ascii_strtod(text, NULL));
			break;
		case JSONOID:
			json_object_set_new(row, name,
								json_loads(text, JSON_DECODE_ANY, NULL));
			break;
		default:
			json_put_text(row, name, text);
	}
}

static json_t *
rows_of(const PGresult *result)
{
	json_t *rows = result ? json_array() : NULL;

	for (int r = 0; r < PQntuples(result); r++)
	{
		json_t *row = json_object();

		for (int c = 0; c < PQnfields(result); c++)
			put_field(row, result, r, c);
		json_array_append_new(rows, row);
	}
	return rows;
}

json_t *
sql_rows(PGconn *conn, const char *query, const char *const *params,
		 GError **error)
{
	g_autoptr(PGresult) result = execute(conn, query, params, error);

	return rows_of(result);
}

json_t *
sql_prepared_rows(PGconn *conn, const char *name, GError **error)
{
	g_autoptr(PGresult) result = NULL;

	if (PQsendQueryPrepared(conn, name, 0, NULL, NULL, NULL, 0))
		result = await_result(conn, error);
	else
		sql_fail(PQerrorMessage(conn), error);
	return rows_of(result);
}

bool
sql_run(PGconn *conn, const char *query, GError **error)
{
	g_autoptr(PGresult) result = execute(conn, query, NULL, error);

	return result != NULL;
}

bool
sql_number(PGconn *conn, const char *query, double *number, GError **error)
{
	g_autoptr(json_t) rows = sql_rows(conn, query, NULL, error);
	json_t *row = json_array_get(rows, 0);
	void *field = json_object_iter(row);

	if (!rows)
		return false;
	if (json_array_size(rows) != 1 || json_object_size(row) != 1 ||
		json_is_string(json_object_iter_value(field)))
		return fail(error, "this query must give one number: %s", query);
	*number = json_number_at(row, json_object_iter_key(field));
	return true;
}
