/*
 * hints.c
 *	  Hints for the errors that users' SQL often raises.
 *
 * psql and pgbench show no SQLSTATE, so these go by the server's words.
 */
#include "driver/hints.h"

#include "driver/psql_outline.h"

typedef struct Hint
{
	const char *pattern;
	const char *text;
} Hint;

#define MISSING_TABLES                                                         \
	{                                                                          \
		"relation \"(public\\.)?" PGBENCH_TABLE "\" does not exist",           \
			"to have pgbench's tables made first, add --script "               \
			"builtin:select-only@0, or \"tables = pgbench\" in "               \
			"workload.ini"                                                     \
	}

static const Hint setup_hints[] = {
	MISSING_TABLES,
	{"relation \"" PGBENCH_TABLE "\" already exists",
	 "with a built-in script, pgbench's tables are made before the set-up; to "
	 "make them yourself, save the script with pgbench --show-script and give "
	 "that file"},
	{"role \".*\" does not exist",
	 "create the role in a set-up before this one: --setup can be given "
	 "more than once"},
	{"ERROR: +(table|view|materialized view|index|sequence|database) \".*\" "
	 "does not exist",
	 "a set-up starts on an empty database; write DROP ... IF EXISTS, or "
	 "dump with --if-exists"},
	{"STATEMENT: +CREATE DATABASE",
	 "dump without --create, to load the data into a database with the "
	 "encoding UTF8 and the locale C"},
	{"extension \".*\" is not available|could not open extension control file",
	 "use a build that has the extension, or take it out of the set-up"},
	{"invalid byte sequence for encoding",
	 "name the file's encoding at its top, as in SET client_encoding = "
	 "'LATIN1';"},
	{"LINE 1: " PSQL_PROMPT,
	 "this was copied from a psql session; take out the prompts and the "
	 "output"},
	{0}};

static const Hint script_hints[] = {
	MISSING_TABLES,
	{"ERROR: +(relation|type|schema|extension|function|role|database) .* "
	 "already exists",
	 HINT_SPLIT_SCRIPT},
	{0}};

static bool
add_hint(const Hint *hint, GError **error)
{
	for (; error && *error && hint->pattern; hint++)
		if (error_matches(*error, hint->pattern))
			return error_hint(error, "%s", hint->text);
	return false;
}

bool
hint_for_setup(GError **error)
{
	return add_hint(setup_hints, error);
}

bool
hint_for_script(GError **error)
{
	return add_hint(script_hints, error);
}
