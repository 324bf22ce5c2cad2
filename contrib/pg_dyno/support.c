/*
 * support.c
 *	  What every part of pg_dyno needs to define settings and to fill views.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "compat.h"
#include "funcapi.h"
#include "support.h"
#include "utils/array.h"
#include "utils/guc.h"
#include "utils/tuplestore.h"

bool dyno_preloaded = false;

void
dyno_require_preload(void)
{
	if (!dyno_preloaded)
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("pg_dyno was not loaded when the server started"),
				 errhint("Add pg_dyno to \"shared_preload_libraries\" and "
						 "restart the server.")));
}

/*
 * Defines an integer setting that is fixed at server start, with the
 * variable's value as its default.  For a bad value of a module's setting,
 * PostgreSQL would only warn and carry on with the default.  We refuse to
 * start, as it does for its own.
 */
void
dyno_define_startup_setting(const char *name, const char *description,
							int *variable, int min, int max, int flags)
{
	const char *given = GetConfigOption(name, true, false);
	const char *unit = (flags & GUC_UNIT_KB) ? " kB" : "";
	int value;

	if (given &&
		(!parse_int(given, &value, flags, NULL) || value < min || value > max))
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("invalid value for parameter \"%s\": \"%s\"", name, given),
			 errhint("Give a value from %d%s to %d%s.", min, unit, max, unit)));

	DefineCustomIntVariable(name, description, NULL, variable, *variable, min,
							max, PGC_POSTMASTER, flags, NULL, NULL, NULL);
}

/* Starts the result of a function behind one of our views. */
void
dyno_begin_rows(FunctionCallInfo fcinfo)
{
	dyno_require_preload();
	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
}

void
dyno_put_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls)
{
	ReturnSetInfo *rsinfo = (ReturnSetInfo *) fcinfo->resultinfo;

	tuplestore_putvalues(rsinfo->setResult, rsinfo->setDesc, values, nulls);
}

Datum
dyno_int8_array(Datum *elements, int count)
{
	return PointerGetDatum(construct_array(elements, count, INT8OID,
										   sizeof(int64), FLOAT8PASSBYVAL,
										   TYPALIGN_DOUBLE));
}
