/*
 * psql_session.c
 *	  The state that a set-up leaves its session in, which scripts do not get.
 *
 * The server is asked, since a setting can be changed in many ways, and changed
 * back.
 */
#include "workload/psql_session.h"

#include "common/console.h"
#include "common/files.h"
#include "common/text.h"

/*
 * Lines of a name, a tab and a value.  The current database has an empty name,
 * and any that the set-up made have "+".  The set-up may have left psql and the
 * session in any state.
 */
#define QUERY                                                                  \
	"\\set ON_ERROR_STOP 0\n"                                                  \
	"\\o :pgdyno_state\n"                                                      \
	"ROLLBACK;\n"                                                              \
	"RESET client_encoding;\n"                                                 \
	"COPY (SELECT '', pg_catalog.current_database()::pg_catalog.text"          \
	"  UNION ALL SELECT '+', datname::pg_catalog.text"                         \
	"  FROM pg_catalog.pg_database WHERE oid >= 16384"                         \
	"  AND datname NOT IN ('template1', '" CLUSTER_DATABASE "')"               \
	"  UNION ALL SELECT name, pg_catalog.current_setting(name)"                \
	"  FROM pg_catalog.pg_settings"                                            \
	"  WHERE source = 'session' AND setting <> reset_val) TO STDOUT;\n"

/* What pg_dump sets for the sake of loading */
#define PREAMBLE                                                               \
	"^((statement|lock|transaction|idle_in_transaction_session)_timeout\\t0|"  \
	"(check_function_bodies|row_security|escape_string_warning|"               \
	"standard_conforming_strings|default_transaction_read_only)\\toff|"        \
	"standard_conforming_strings\\ton|xmloption\\tcontent|"                    \
	"search_path\\t(|\"\"|.*pg_catalog)|"                                      \
	"default_(tablespace|table_access_method|with_oids)\\t.*)\\z"

/* These change only what psql shows. */
#define DISPLAY_ONLY "^(client_min_messages|application_name)\\t"

bool
session_add_query(GPtrArray *args, const char *path, GError **error)
{
	g_autofree char *script = g_strconcat(path, ".sql", NULL);

	strlist_printf(args, "--set=pgdyno_state=%s", path);
	strlist_printf(args, "--file=%s", script);
	return file_overwrite(script, QUERY, error);
}

static void
warn_of_setting(const char *name, const char *line)
{
	g_autofree char *assignment = g_strcompress(line);
	g_autofree char *setting = g_strndup(line, strcspn(line, "\t"));
	g_autofree char *word = NULL;

	assignment[strlen(setting)] = '=';
	word = text_shell_word(assignment);
	console_warn("%s sets %s for its own session only, and the scripts run "
				 "without it",
				 name, setting);
	console_hint("to measure with it, add --set %s; if it is only for "
				 "loading, end the file with RESET %s",
				 word, setting);
}

/*
 * pg_dump --create ends in the database that it made.  pg_dumpall ends in the
 * last one by name, which may be the empty one that the scripts use.
 */
static char *
database_with_data(const char *state, bool is_dump)
{
	g_autofree char *current = text_capture("(?m)^\\t(.*)", state);
	g_auto(GStrv) made = text_capture_all("(?m)^\\+\\t(.*)", state);

	if (current && !streq(current, CLUSTER_DATABASE))
		return g_strcompress(current);
	return is_dump && made[0] ? g_strcompress(made[g_strv_length(made) - 1])
							  : NULL;
}

bool
session_check_state(const Cluster *cluster, const char *path, const char *name,
					bool is_dump, bool warns, GError **error)
{
	g_autofree char *state = file_peek(path);
	g_auto(GStrv) lines = g_strsplit(state ? state : "", "\n", -1);
	g_autofree char *database = database_with_data(state, is_dump);
	bool adopted = false;

	/* A script may include a dump, or be a part of one. */
	bool has_preamble =
		is_dump || text_matches("(?m)^check_function_bodies\\toff", state);

	for (char **line = lines; warns && *line; line++)
		if (text_matches("^[\\w.]+\\t", *line) &&
			!text_matches(DISPLAY_ONLY, *line) &&
			!(has_preamble && text_matches(PREAMBLE, *line)))
			warn_of_setting(name, *line);

	if (!database)
		return true;
	if (has_preamble &&
		!cluster_adopt_database(cluster, database, &adopted, error))
		return false;
	if (warns && adopted)
		console_note("the scripts run in the database \"%s\" of %s, which is "
					 "renamed to \"" CLUSTER_DATABASE "\"",
					 database, name);
	else if (warns)
	{
		console_warn("%s uses the database \"%s\", but the scripts run in "
					 "\"" CLUSTER_DATABASE "\"",
					 name, database);
		console_hint("if the scripts need its data, remove its CREATE DATABASE "
					 "and \\connect, or dump without --create");
	}
	return true;
}
