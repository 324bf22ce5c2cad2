/*
 * dump_errors.c
 *	  Deciding which errors can be ignored while a dump is loaded.
 *
 * pg_dump writes for a psql that goes on after an error: it drops what a new
 * database lacks, and names roles that it does not create.  So a dump is run
 * that way, and we classify each error by its message and its statement.  Only
 * those listed here are passed over; none of them loses a row or an index.
 */
#include "workload/dump_errors.h"

#include "common/console.h"
#include "common/text.h"

#define HEADER "(?m)^-- PostgreSQL database (cluster )?dump\\r?$"
#define HEADER_BYTES 4096
#define TRAILER " dump complete"
#define OBJECT_MARK "\n-- Name: "

#define PLACE "^psql:.*?:\\d+: "
#define MISSING_ROLE "ERROR: +role \"(.*)\" does not exist"
#define MOST_ERROR_BYTES 2000

static const struct
{
	const char *message;
	const char *statement;
	const char *warning; /* NULL if nothing is lost, or it is told otherwise */
} harmless[] = {
	{MISSING_ROLE,
	 "^(ALTER .* OWNER TO|GRANT|REVOKE|ALTER DEFAULT PRIVILEGES|"
	 "SET SESSION AUTHORIZATION) ",
	 NULL},
	{"does not exist", "^DROP ", NULL},
	{"cannot drop the currently open database|current user cannot be dropped",
	 "^DROP (DATABASE|ROLE) ", NULL},
	{"other objects depend", "^DROP SCHEMA (IF EXISTS )?\"?public\"?;", NULL},
	{"already exists",
	 "^CREATE (ROLE \"?postgres|SCHEMA \"?public|PROCEDURAL LANGUAGE plpgsql)"
	 "\\b",
	 NULL},
	{"already exists", "^CREATE DATABASE \"?postgres\\b",
	 "its database \"postgres\" exists already, and keeps the encoding UTF8 "
	 "and the locale C"},
	{"unrecognized configuration parameter",
	 "^SET (\\w+_timeout = 0|row_security = off|default_with_oids = false|"
	 "default_table_access_method = \"?heap\"?);",
	 NULL},
	{"invalid value", "^SET default_tablespace = ",
	 "its tablespaces do not exist here, so everything is in the default one"},
	{"is not available|does not exist|could not open extension control file",
	 "^(CREATE EXTENSION IF NOT EXISTS|COMMENT ON EXTENSION) "
	 "\"?(pg_dyno|dyno_bench)\\b",
	 NULL},
	{"does not exist",
	 "^(INSERT INTO |SELECT pg_catalog.setval\\(')dyno_bench\\.", NULL},
	{"function pg_catalog.pg_restore_(relation|attribute)_stats.* does not "
	 "exist",
	 "^SELECT \\* FROM pg_catalog.pg_restore_",
	 "this server cannot restore its statistics; run ANALYZE in a later "
	 "set-up"},
};

DumpErrors *
dump_errors_new(const char *path)
{
	g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, NULL);
	const char *text = mapped ? g_mapped_file_get_contents(mapped) : NULL;
	size_t size = text ? g_mapped_file_get_length(mapped) : 0;
	g_autofree char *head = g_strndup(text, MIN(size, HEADER_BYTES));
	const char *object;
	DumpErrors *errors;

	/* One that was edited to say what an error means is left to do so. */
	if (!text || !text_matches(HEADER, head) || strstr(head, "ON_ERROR_STOP"))
		return NULL;
	errors = g_new0(DumpErrors, 1);
	errors->pending = g_string_new(NULL);
	errors->roles = json_object();
	errors->lacks_trailer = !memmem(text, size, TRAILER, strlen(TRAILER));
	object = memmem(text, size, OBJECT_MARK, strlen(OBJECT_MARK));
	for (; object && text <= object; text++)
		errors->first_object += *text == '\n';
	return errors;
}

void
dump_errors_free(DumpErrors *errors)
{
	g_string_free(errors->pending, TRUE);
	g_free(errors->fatal);
	json_decref(errors->roles);
	g_free(errors);
}

static bool
is_harmless(DumpErrors *errors, const char *statement)
{
	const char *message = errors->pending->str;
	g_autofree char *role = text_capture(MISSING_ROLE, message);

	/* --clean also alters tables and empties views before it drops them. */
	if (text_capture_number("^psql:.*?:(\\d+): ", message, INT_MAX) <
			errors->first_object &&
		strstr(message, "does not exist") &&
		text_matches("^(ALTER .* DROP|CREATE OR REPLACE VIEW|"
					 "SELECT pg_catalog.lo_unlink)\\b",
					 statement))
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
		if (text_matches(harmless[i].message, message) &&
			text_matches(harmless[i].statement, statement))
		{
			g_autofree char *valid = text_printable(role);

			errors->passed |= 1U << i;
			if (streq(harmless[i].message, MISSING_ROLE))
				json_object_set_new(errors->roles, valid, json_true());
			return true;
		}
	return false;
}

/* "statement" is its first line, or NULL if psql showed none. */
static void
classify_pending(DumpErrors *errors, const char *statement)
{
	g_autofree char *start = text_shorten(statement, 200);

	if (errors->pending->len > 0 && !errors->fatal &&
		!is_harmless(errors, statement))
		errors->fatal = g_strchomp(g_strconcat(errors->pending->str,
											   statement ? "STATEMENT:  " : "",
											   start, NULL));
	g_string_truncate(errors->pending, 0);
}

void
dump_errors_read(DumpErrors *errors, const char *line)
{
	g_autofree char *statement = text_capture(PLACE "STATEMENT: +(.*)", line);
	bool is_error = text_matches(
		PLACE "(ERROR|FATAL|PANIC|error|invalid command|server closed)\\b",
		line);

	if (!line || statement || is_error)
		classify_pending(errors, statement);

	/* A psql from before August 2025 has neither command. */
	if (!line || text_matches("invalid command \\\\(un)?restrict\\b", line))
		return;
	if ((is_error || errors->pending->len > 0) &&
		errors->pending->len < MOST_ERROR_BYTES)
		g_string_append_printf(errors->pending, "%.*s\n", MOST_ERROR_BYTES,
							   line);
}

void
dump_errors_report(const DumpErrors *errors, const char *name)
{
	g_autoptr(GString) roles = g_string_new(NULL);
	const char *role;
	json_t *value;

	json_object_foreach(errors->roles, role, value)
		g_string_append_printf(roles, "%s\"%s\"", roles->len ? ", " : "", role);
	if (roles->len > 0)
	{
		console_warn("%s names roles that do not exist here (%s), so their "
					 "objects belong to postgres, and their privileges are "
					 "left out",
					 name, roles->str);
		console_hint("if that matters, create the roles in a set-up before "
					 "this one");
	}

	/* psql takes the end of the file for the end of a COPY. */
	if (errors->lacks_trailer)
		console_warn(
			"%s lacks pg_dump's closing comment, so it may have been cut short",
			name);
	for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
		if ((errors->passed & 1U << i) && harmless[i].warning)
			console_warn("%s: %s", name, harmless[i].warning);
}
