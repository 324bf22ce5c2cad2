/*
 * arguments.c
 *	  Reading and checking the procedures' arguments.
 *
 * "n" is an argument's position, and "name" is what messages call it.
 */
#include "postgres.h"

#include "dyno_bench.h"
#include "lib/stringinfo.h"
#include "utils/array.h"
#include "utils/builtins.h"

#define MIN_SECONDS 0.001
#define MAX_SECONDS 86400.0

void
argument_require(FunctionCallInfo fcinfo, int n, const char *name)
{
	if (PG_ARGISNULL(n))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("\"%s\" must not be null", name)));
}

static int64
positive(int64 value, const char *name)
{
	if (value < 1)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("\"%s\" must be at least 1", name)));
	return value;
}

int
argument_count(FunctionCallInfo fcinfo, int n, const char *name)
{
	argument_require(fcinfo, n, name);
	return (int) positive(PG_GETARG_INT32(n), name);
}

int64
argument_big_count(FunctionCallInfo fcinfo, int n, const char *name)
{
	argument_require(fcinfo, n, name);
	return positive(PG_GETARG_INT64(n), name);
}

/* Reads "seconds", and the optional count that follows it. */
Length
argument_length(FunctionCallInfo fcinfo, int n, const char *count_name)
{
	double seconds;

	if (!PG_ARGISNULL(n + 1))
		return (Length){0, argument_big_count(fcinfo, n + 1, count_name)};

	argument_require(fcinfo, n, "seconds");
	seconds = PG_GETARG_FLOAT8(n);

	/* Written so that NaN fails too. */
	if (!(seconds >= MIN_SECONDS && seconds <= MAX_SECONDS))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("\"seconds\" must be from %g to %g", MIN_SECONDS,
							   MAX_SECONDS)));
	return (Length){seconds, 0};
}

static ArrayIterator
iterate(FunctionCallInfo fcinfo, int n, const char *name)
{
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(n);

	if (ARR_NDIM(array) == 0 || array_contains_nulls(array))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("\"%s\" must not be empty or contain nulls", name)));
	return array_create_iterator(array, 0, NULL);
}

List *
argument_counts(FunctionCallInfo fcinfo, int n, const char *name)
{
	ArrayIterator iterator = iterate(fcinfo, n, name);
	List *counts = NIL;
	Datum value;
	bool isnull;

	while (array_iterate(iterator, &value, &isnull))
		counts =
			lappend_int(counts, (int) positive(DatumGetInt32(value), name));
	return counts;
}

List *
argument_strings(FunctionCallInfo fcinfo, int n, const char *name)
{
	ArrayIterator iterator = iterate(fcinfo, n, name);
	List *strings = NIL;
	Datum value;
	bool isnull;

	while (array_iterate(iterator, &value, &isnull))
		strings = lappend(strings, TextDatumGetCString(value));
	return strings;
}

/* The index of "given" among the choices */
int
argument_choice(const char *given, const char *name, const char *const *choices,
				int nchoices)
{
	StringInfoData all;

	initStringInfo(&all);
	for (int i = 0; i < nchoices; i++)
	{
		if (pg_strcasecmp(given, choices[i]) == 0)
			return i;
		appendStringInfo(&all, "%s%s", i > 0 ? ", " : "", choices[i]);
	}
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("invalid value in \"%s\": \"%s\"", name, given),
					errhint("Choose from: %s.", all.data)));
}
