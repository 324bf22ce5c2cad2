/*
 * scripts.c
 *	  Tests of the compiler of scripts on input that is huge or damaged.
 *
 * test/t/200_scripts.pl tests what sound scripts mean.
 */
#include "../tools/exercise.h"
#include "config.h"

#define MUTANTS 20000

/* head, then "open" many times, middle, and "close" as many times */
static char *
nest(const char *head, const char *open, const char *middle, const char *close,
	 int times)
{
	GString *text = g_string_new("SELECT 1;\n");

	g_string_append(text, head);
	for (int i = 0; i < times; i++)
		g_string_append(text, open);
	g_string_append(text, middle);
	for (int i = 0; i < times; i++)
		g_string_append(text, close);
	return g_string_free(text, FALSE);
}

static void
assert_refused(const char *text, const char *message)
{
	g_autoptr(Program) program = program_new();
	g_autoptr(GError) error = NULL;

	program_add(program, &(Script){"test", (char *) text, 1}, &error);
	g_assert_true(error_is(error, DYNO_ERROR_USAGE));
	if (!strstr(error->message, message))
		g_assert_cmpstr(error->message, ==, message);

	/* It gave up early, and did not fill the memory first. */
	g_assert_cmpuint(program->memory->len, <, 5000000);
}

static void
test_limits(void)
{
	static const struct
	{
		const char *head, *open, *middle, *close;
		int fine;
		int too_many;
		const char *message;
	} cases[] = {
		{"\\set a ", "1+", "1", "", 500, 501, "test:2: an expression may be"},
		{"\\set a ", "1+", "1", "", 1, 4000000, "500 levels deep"},
		{"\\set a ", "-", "1", "", 500, 501, "500 levels deep"},
		{"\\set a ", "abs(", "1", ")", 500, 501, "500 levels deep"},
		{"\\set a case ", "when 0 then 1 ", "end", "", 500, 501, "500 levels"},
		{"\\set a least(", "1,", "1)", "", 15, 16, "at most 16 arguments"},
		{"\\set a ", "(", "1", ")", 1000, 100000, "nested too deeply"},
		{"", "\\if 1\n", "", "\\endif\n", 1000, 100000, "nested too deeply"},
		{"\\if 0\n", "\\elif 0\n", "\\endif", "", 1000, 100000, "too deeply"},
		{"SELECT ", ":a", "", "", 65535, 65536, "65535 times"},
		{"", "\\sleep 0\n", "", "", 1000, 3000000, "script is too long"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
	{
		g_autofree char *fine =
			nest(cases[i].head, cases[i].open, cases[i].middle, cases[i].close,
				 cases[i].fine);
		g_autofree char *excessive =
			nest(cases[i].head, cases[i].open, cases[i].middle, cases[i].close,
				 cases[i].too_many);

		g_assert_true(exercise(fine));
		assert_refused(excessive, cases[i].message);
	}
}

/* SQL has no such limits: it is the server's to judge. */
static void
test_huge_statements(void)
{
	static const char *const cases[][4] = {
		{"SELECT ", "(", "1", ")"},	  {"SELECT ", "/*", "", "*/ "},
		{"SELECT '", "a\n", "'", ""}, {"SELECT $q$", "$a", "$q$", ""},
		{"SELECT ", ":", "", ""},	  {"SELECT :", "a", "", ""}};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
	{
		g_autofree char *text =
			nest(cases[i][0], cases[i][1], cases[i][2], cases[i][3], 1000000);

		g_assert_true(exercise(text));
	}
}

/* pgbench would pass most of these to the server. */
static void
test_unfinished(void)
{
	static const char *const openings[] = {"'",	 "E'\\'",  "E'\\",
										   "\"", "$a$ $$", "/* /* */"};

	for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
	{
		g_autofree char *text = nest("SELECT\n", "", openings[i], "", 0);

		assert_refused(text, "test:2: a quotation or comment is never closed");
	}
	assert_refused("", "test:1: the script has no SQL");
	assert_refused("-- ;\n\\set a 1", "the script has no SQL");
	assert_refused("SELECT 1;\n\\set 1a 1",
				   "test:2: \"1a\" cannot be the name");
}

static void
test_left_to_pgbench(void)
{
	static const char *const cases[][2] = {
		{"\\shell true", "test uses the shell"},
		{"\\setshell a echo 1\nSELECT :a", "test uses the shell"},
		{"CREATE PROCEDURE p() Begin\nAtomic SELECT 1; END;",
		 "test uses BEGIN ATOMIC"},
		{"SELECT '\\shell', 'BEGIN ATOMIC'; BEGIN; END", NULL}};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
	{
		g_autoptr(Program) program = program_new();
		Script script = {"test", (char *) cases[i][0], 1};

		g_assert_true(program_add(program, &script, NULL));
		g_assert_cmpstr(program->unsupported, ==, cases[i][1]);
	}
}

static void
mutate(GString *text, const char *original, GRand *random)
{
	int at = g_rand_int_range(random, 0, (int) text->len + 1);
	int length = g_rand_int_range(random, 1, 12);
	int from = g_rand_int_range(random, 0, (int) strlen(original) - length);

	switch (g_rand_int_range(random, 0, 4))
	{
		case 0:
			g_string_erase(text, at, MIN(length, (int) text->len - at));
			break;
		case 1:
			g_string_insert_len(text, at, original + from, length);
			break;
		case 2:
			g_string_insert_c(text, at,
							  (char) g_rand_int_range(random, 1, 256));
			break;
		default:
			g_string_truncate(text, at);
	}
}

static void
test_mutants(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autofree char *original = NULL;
	int accepted = 0;

	g_assert_true(g_file_get_contents(
		PGDYNO_SRCDIR "/test/scripts/language.sql", &original, NULL, NULL));
	g_assert_true(exercise(original));
	for (int i = 0; i < MUTANTS; i++)
	{
		g_autoptr(GString) text = g_string_new(original);

		for (int changes = 0; changes <= i % 3; changes++)
			mutate(text, original, random);
		accepted += exercise(text->str);
	}

	/* Both the evaluator and the paths of errors had their share. */
	g_assert_cmpint(accepted, >, MUTANTS / 20);
	g_assert_cmpint(accepted, <, MUTANTS - MUTANTS / 20);
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/scripts/limits", test_limits);
	g_test_add_func("/scripts/huge-statements", test_huge_statements);
	g_test_add_func("/scripts/unfinished", test_unfinished);
	g_test_add_func("/scripts/left-to-pgbench", test_left_to_pgbench);
	g_test_add_func("/scripts/mutants", test_mutants);
	return g_test_run();
}
