/*
 * statement_workload.c
 *	  A workload that repeats one statement of a regression test.
 *
 * The text comes from a series that is not trusted, and is read outside the
 * sandbox.  So it may hold no backslash that could start a command of psql or
 * pgbench.
 */
#include "validate/statement_workload.h"

#include "build/meson.h"
#include "common/files.h"
#include "common/text.h"
#include "validate/prerequisites.h"
#include "workload/workload_read.h"

/* callgrind would need about a minute for each run of it. */
#define LONGEST_MILLISECONDS 1000

#define DATA_FILE "(data/\\w[\\w.-]*)'"

/* ANALYZE must not change one side's plans in mid-round. */
#define DEFINITION                                                             \
	"[workload]\nformat = 1\n%sscripts = "                                     \
	"script.sql\n\n[settings]\nautovacuum = off\n"

char *
test_run_path(const TestRun *run, const LoggedStatement *statement)
{
	return g_strdup_printf("%s/sql/%s.sql", run->dir, statement->test);
}

/* A path would lead into the tree of the tests, which is gone by now. */
static bool
is_portable(const char *text)
{
	return g_utf8_validate(text, -1, NULL) &&
		   !text_matches("\\\\|'/[^']*/source/(src|contrib|" MESON_DIR ")/",
						 text);
}

bool
statement_can_repeat(const LoggedStatement *statement)
{
	return *statement->test &&
		   statement->milliseconds <= LONGEST_MILLISECONDS &&
		   is_portable(statement->text) &&
		   !text_matches(
			   "(?is)^(BEGIN|START|COMMIT|END|ROLLBACK|ABORT|SAVEPOINT|"
			   "RELEASE|PREPARE|EXECUTE|DEALLOCATE|FETCH|MOVE|CLOSE)\\b|"
			   "^COPY\\s.*\\sFROM\\s+STDIN|^EXPLAIN\\s.*\\sEXECUTE\\s|"
			   "\\sCURRENT\\s+OF\\s",
			   statement->text);
}

/* The log lacks the rows that a COPY loaded, so they come from the tree. */
static char *
rows_of(const TestRun *run, const LoggedStatement *copy, const char *table)
{
	g_autofree char *path = test_run_path(run, copy);
	g_autofree char *script =
		git_tree_read(run->git_tree, run->tree, path, NULL);
	g_autofree char *from_file =
		g_strdup_printf("(?im)^\\\\copy\\s+%s\\s+from\\s+'" DATA_FILE, table);
	g_autofree char *from_script = g_strdup_printf(
		"(?ims)^\\\\?copy\\s+%s\\s+from\\s+stdin;?\n(.*?)\n\\\\\\.$", table);
	g_autofree char *file = text_capture("/" DATA_FILE, copy->text);
	g_autofree char *data = NULL;

	if (!file && !(file = text_capture(from_file, script)))
		return text_capture(from_script, script);
	data = path_join(run->dir, file);
	return git_tree_read(run->git_tree, run->tree, data, NULL);
}

/* A table that is left empty may still do. */
static void
append_copy(GString *setup, const TestRun *run, const LoggedStatement *copy)
{
	g_autofree char *table = text_capture(
		"(?i)^COPY\\s+(\\w+)\\s+FROM\\s+(STDIN|'[^']*')$", copy->text);
	g_autofree char *rows = table ? rows_of(run, copy, table) : NULL;

	if (rows && g_utf8_validate(rows, -1, NULL) &&
		!text_matches("\\\\(?!N)", rows))
		g_string_append_printf(setup, "COPY %s FROM stdin;\n%s\n\\.\n", table,
							   rows);
}

static void
append_statement(GString *sql, const char *text)
{
	g_string_append_printf(sql, "%s%s;\n", text,
						   text_matches("--.*$", text) ? "\n" : "");
}

/* The set-up has a session of its own, which temporary tables would not
 * outlive. */
char *
statement_setup(const TestRun *run, guint position)
{
	g_autoptr(GPtrArray) needed =
		prerequisites_objects(run->statements, position);
	g_autoptr(GString) setup = g_string_new(NULL);

	for (guint i = 0; i < needed->len; i++)
	{
		const LoggedStatement *statement = needed->pdata[i];
		g_autofree char *rest = text_capture(
			"(?is)^CREATE\\s+(?:GLOBAL\\s+|LOCAL\\s+)?TEMP(?:ORARY)?\\b(.*)",
			statement->text);
		g_autofree char *text = rest ? g_strconcat("CREATE", rest, NULL)
									 : g_strdup(statement->text);

		if (text_matches("(?i)^COPY\\s", text))
			append_copy(setup, run, statement);
		else if (is_portable(text))
			append_statement(setup, text);
		else if (text_matches("(?i)^CREATE\\s", text))
			return NULL;
	}
	return g_strdup(setup->str);
}

static char *
script_of(const TestRun *run, guint position)
{
	const LoggedStatement *statement = run->statements->pdata[position];
	g_autoptr(GPtrArray) settings =
		prerequisites_settings(run->statements, position);
	g_autofree char *path = test_run_path(run, statement);
	GString *script = g_string_new(NULL);
	bool rolls_back = !text_matches(
		"(?is)^(VACUUM|REINDEX\\s.*\\bCONCURRENTLY)\\b", statement->text);

	g_string_printf(script, "-- From %s\n%s", path,
					rolls_back ? "BEGIN;\n" : "");
	for (guint i = 0; i < settings->len; i++)
		if (is_portable(((const LoggedStatement *) settings->pdata[i])->text))
			append_statement(
				script, ((const LoggedStatement *) settings->pdata[i])->text);
	append_statement(script, statement->text);
	g_string_append(script, rolls_back ? "ROLLBACK;\n" : "");
	return g_string_free(script, FALSE);
}

Workload *
statement_workload(const TestRun *run, guint position, const char *setup,
				   const char *dir, GError **error)
{
	g_autofree char *script = script_of(run, position);
	g_autofree char *definition =
		g_strdup_printf(DEFINITION, *setup ? "setup = setup.sql\n" : "");
	g_autofree char *definition_path = path_join(dir, WORKLOAD_FILE);
	g_autofree char *script_path = path_join(dir, "script.sql");
	g_autofree char *setup_path = path_join(dir, "setup.sql");

	return dir_make(dir, error) &&
				   file_overwrite(definition_path, definition, error) &&
				   file_overwrite(script_path, script, error) &&
				   (!*setup || file_overwrite(setup_path, setup, error))
			   ? workload_load_file(definition_path, false, error)
			   : NULL;
}
