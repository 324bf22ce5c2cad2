/*
 * test_statements.c
 *	  Reading the log of regression tests, and finding what a statement needs.
 */
#include "common/json.h"
#include "validate/prerequisites.h"
#include "validate/statement_workload.h"

/*
 * Each line is a statement of the test that its first letter names, or "!" for
 * an error.  Those that end in " --" are what the last one needs.
 */
typedef struct Case
{
	const char *name;
	const char *lines;
} Case;

static const Case cases[] = {
	{"rows", "a CREATE TABLE t (i int) --\n"
			 "a CREATE TABLE u (i int)\n"
			 "a CREATE VIEW v AS TABLE t --\n"
			 "a insert into public.T values (1) --\n"
			 "a SELECT * FROM t\n"
			 "a COPY t TO stdout\n"
			 "a VACUUM (FREEZE) t --\n"
			 "a SELECT * FROM v"},
	{"dropped", "a CREATE TABLE t (i int)\n"
				"a CREATE INDEX old ON t (i)\n"
				"a DROP TABLE IF EXISTS u, t CASCADE\n"
				"a CREATE TEMP TABLE t (j int) --\n"
				"a CREATE INDEX x ON t (j)\n"
				"a DROP INDEX x\n"
				"a CREATE UNIQUE INDEX x ON t (j) --\n"
				"a CREATE INDEX ON t (j) --\n"
				"a TABLE t"},
	{"children",
	 "a CREATE TABLE p (i int) PARTITION BY LIST (i) --\n"
	 "a CREATE TABLE c PARTITION OF p DEFAULT --\n"
	 "a INSERT INTO c VALUES (1) --\n"
	 "a CREATE OR REPLACE FUNCTION f() RETURNS trigger --\n"
	 "a CREATE TRIGGER g AFTER UPDATE ON c EXECUTE FUNCTION f() --\n"
	 "a ALTER TABLE p RENAME TO q --\n"
	 "a TABLE q"},
	{"transactions", "a CREATE TABLE t (i int) --\n"
					 "a BEGIN\n"
					 "a DROP TABLE t\n"
					 "a ROLLBACK\n"
					 "a BEGIN\n"
					 "a INSERT INTO t VALUES (1)\n"
					 "a !\n"
					 "a COMMIT\n"
					 "a BEGIN\n"
					 "a INSERT INTO t VALUES (2) --\n"
					 "a SAVEPOINT s\n"
					 "a INSERT INTO t VALUES (3)\n"
					 "a !\n"
					 "a ROLLBACK TO s\n"
					 "a TABLE t"},
	{"other-tests", "a CREATE EXTENSION cube --\n"
					"a CREATE TABLE shared (i int) --\n"
					"a CREATE TABLE i (x int)\n"
					"a CREATE TABLE road (x int)\n"
					"a create unique index on road (x)\n"
					"b CREATE INDEX shared_i ON shared (i) --\n"
					"b CREATE TEMP TABLE shared (j int)\n"
					"b INSERT INTO shared VALUES (1)\n"
					"b DROP TABLE shared\n"
					"c UPDATE shared SET i = length('road') --\n"
					"c CREATE INDEX ON shared (i) --\n"
					"c SELECT i FROM shared"},
	{"settings", "a SET jit = on\n"
				 "a RESET ALL\n"
				 "a SET work_mem = 64\n"
				 "a SET enable_sort = off\n"
				 "a SET search_path = s\n"
				 "b SET geqo = off\n"
				 "a SET work_mem = 128 --\n"
				 "a RESET enable_sort\n"
				 "a BEGIN\n"
				 "a SET LOCAL work_mem = 256\n"
				 "a COMMIT\n"
				 "a SELECT 1"},
};

static void
test_case(const void *arg)
{
	g_auto(GStrv) lines = g_strsplit(((const Case *) arg)->lines, "\n", -1);
	g_autoptr(GString) log = g_string_new(NULL);
	g_autoptr(GString) expected = g_string_new(NULL);
	g_autoptr(GString) found = g_string_new(NULL);
	g_autoptr(GPtrArray) statements = NULL;
	g_autoptr(GPtrArray) needed = NULL;

	for (char **line = lines; *line; line++)
	{
		bool is_needed = g_str_has_suffix(*line, " --");

		if (is_needed)
		{
			*strrchr(*line, ' ') = '\0';
			g_string_append_printf(expected, "%s\n", *line + 2);
		}
		g_string_append_printf(
			log, "<%d pg_regress/%c> %s%s;\n", **line, **line,
			(*line)[2] == '!' ? "ERROR:  "
							  : "LOG:  duration: 1.000 ms  statement: ",
			*line + 2);
	}
	statements = statement_log_read(log->str);
	needed = prerequisites_objects(statements, statements->len - 1);
	g_ptr_array_extend_and_steal(
		needed, prerequisites_settings(statements, statements->len - 1));
	for (guint i = 0; i < needed->len; i++)
		g_string_append_printf(
			found, "%s\n", ((const LoggedStatement *) needed->pdata[i])->text);
	g_assert_cmpstr(found->str, ==, expected->str);
}

static void
test_calls(void)
{
	g_autoptr(GPtrArray) statements = statement_log_read(
		"<1 > called 0 1\n"
		"<1 pg_regress/a> ERROR:  division by zero\n"
		"<2 > called 3 1\n"
		"<2 > called 3 2\n"
		"<1 pg_regress/a> LOG:  duration: 0.100 ms  statement: SELECT 1;\n"
		"<2 pg_regress/b> LOG:  duration: 2.500 ms  statement: SELECT\n\t\t2 "
		";\n");
	const LoggedStatement *second = statements->pdata[1];

	g_assert_cmpuint(statements->len, ==, 2);
	g_assert_null(((const LoggedStatement *) statements->pdata[0])->calls);
	g_assert_cmpstr(second->test, ==, "b");
	g_assert_cmpstr(second->text, ==, "SELECT\n\t2");
	g_assert_cmpfloat(second->milliseconds, ==, 2.5);
	g_assert_cmpfloat(json_number_at(second->calls, "3"), ==, 2);
}

/* psql and pgbench would run what follows a backslash. */
static void
test_backslashes(void)
{
	g_autoptr(GPtrArray) statements = statement_log_read(
		"<1 pg_regress/a> LOG:  duration: 1 ms  statement: CREATE TABLE t () "
		"\\! id\n"
		"<1 pg_regress/a> LOG:  duration: 1 ms  statement: TABLE t\n"
		"<1 pg_regress/a> LOG:  duration: 1 ms  statement: SELECT 1 \\shell "
		"id\n");

	g_assert_null(statement_setup(&(TestRun){.statements = statements}, 1));
	g_assert_true(statement_can_repeat(statements->pdata[1]));
	g_assert_false(statement_can_repeat(statements->pdata[2]));
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
	{
		g_autofree char *name =
			g_strconcat("/prerequisites/", cases[i].name, NULL);

		g_test_add_data_func(name, &cases[i], test_case);
	}
	g_test_add_func("/statement_log/calls", test_calls);
	g_test_add_func("/statement_workload/backslashes", test_backslashes);
	return g_test_run();
}
