/*
 * sql.c
 *	  Running statements and changing settings.  SPI must be connected.
 */
#include "postgres.h"

#include "dyno_bench.h"
#include "executor/spi.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"

/* The result lasts until the next statement. */
void
sql_run_with(const char *query, int nargs, Oid *types, Datum *values,
			 const char *nulls)
{
	int status;

	PushActiveSnapshot(GetTransactionSnapshot());
	status =
		SPI_execute_with_args(query, nargs, types, values, nulls, false, 0);
	PopActiveSnapshot();
	if (status < 0)
		elog(ERROR, "could not run \"%s\": %s", query,
			 SPI_result_code_string(status));
}

void
sql_run(const char *query)
{
	sql_run_with(query, 0, NULL, NULL, NULL);
}

/* A column of the last statement's one row, counting from 1 */
Datum
sql_value(int column, bool *isnull)
{
	if (!SPI_tuptable || SPI_processed != 1)
		elog(ERROR, "a query did not return exactly one row");
	return SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, column,
						 isnull);
}

/* Runs a query that gives one bigint, or NULL for NOT_COUNTED. */
int64
sql_count(const char *query)
{
	bool isnull;
	Datum value;

	sql_run(query);
	value = sql_value(1, &isnull);
	return isnull ? NOT_COUNTED : DatumGetInt64(value);
}

/* Until the transaction ends, so that the session's settings stay its own. */
void
setting_set_local(const char *name, const char *value)
{
	(void) set_config_option(name, value, PGC_SUSET, PGC_S_SESSION,
							 GUC_ACTION_LOCAL, true, ERROR, false);
}

/* A server accepts any name with a dot in it, so a value proves nothing. */
bool
setting_exists(const char *name)
{
	return GetConfigOption(name, true, false) != NULL &&
		   !(GetConfigOptionFlags(name, true) & GUC_CUSTOM_PLACEHOLDER);
}
