/*
 * search_sql.c
 *	  The text that a search reads, generates, mutates and cuts.
 */
#include "common/json.h"
#include "common/text.h"
#include "search/cuts.h"
#include "search/grammar.h"
#include "search/mutate.h"
#include "search/setup_cuts.h"
#include "search/tokens.h"

static void
test_split(void)
{
	g_autofree char *path =
		g_test_build_filename(G_TEST_DIST, "test/fuzz/sql/seed.sql", NULL);
	g_autofree char *script = text_read(path, 1, NULL);
	g_autoptr(GPtrArray) statements = tokens_split_script(script);

	g_assert_cmpuint(statements->len, ==, 4);
	g_assert_true(
		g_str_has_suffix(statements->pdata[0], "$body$ LANGUAGE sql"));
	g_assert_cmpstr(statements->pdata[1], ==,
					"SELECT E'\\';', \"odd;name\", 1.5e3, (ARRAY[1,2])[1]");
	g_assert_cmpstr(statements->pdata[2], ==, "COPY t FROM stdin");
	g_assert_cmpstr(statements->pdata[3], ==, "SELECT a->>'k' FROM t");
}

static char *
draw(const json_t *grammar, guint32 seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);

	return grammar_expand(grammar, "statement", NULL, random);
}

static json_t *
shipped_grammar(void)
{
	g_autofree char *path =
		g_test_build_filename(G_TEST_DIST, "bench/search/sql.grammar", NULL);

	return grammar_read(path, ARGV("statement", MUTATION_RULES), NULL);
}

static void
test_grammar(void)
{
	g_autoptr(json_t) grammar = shipped_grammar();
	g_autoptr(json_t) seen = json_object();

	g_assert_nonnull(grammar);
	for (guint32 seed = 0; seed < 500; seed++)
	{
		g_autofree char *statement = draw(grammar, seed);
		g_autofree char *again = draw(grammar, seed);

		g_assert_cmpstr(statement, ==, again);
		g_assert_false(text_matches("<\\w|\\$\\.\\w", statement));
		json_put_flag(seen, statement, true);
	}
	g_assert_cmpuint(json_object_size(seen), >, 450);
}

static void
test_mutations(void)
{
	const char *query = "SELECT x.a FROM t1 x WHERE x.a = 1 OR x.b = 2";
	g_autoptr(json_t) grammar = shipped_grammar();
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autoptr(GString) all = g_string_new(NULL);

	for (int i = 0; i < 1000; i++)
	{
		g_autofree char *mutant = mutate(query, grammar, random);

		g_string_append_printf(all, "%s\n", mutant);
	}
	for (const char *const *wanted =
			 ARGV("\\(SELECT x.a FROM .*\\) w", "( OR x.b = \\d+){8}",
				  "= \\(SELECT [12]\\)", "x\\.id",
				  "(?m)^SELECT x.a FROM t1 x WHERE x.a = 1$");
		 *wanted; wanted++)
		g_assert_cmpstr(text_matches(*wanted, all->str) ? *wanted : NULL, ==,
						*wanted);
}

/* Else reducing might never end. */
static void
test_cuts_make_progress(void)
{
	g_autoptr(json_t) grammar = shipped_grammar();

	for (guint32 seed = 0; seed < 30; seed++)
	{
		g_autofree char *statement = draw(grammar, seed);
		g_autoptr(GPtrArray) tokens = tokens_read(statement);
		g_autoptr(GArray) cuts = cuts_list(tokens);

		g_assert_cmpuint(cuts->len, >, 0);
		for (guint i = 0; i < cuts->len; i++)
		{
			const Cut *cut = &g_array_index(cuts, Cut, i);

			g_assert_true(cut->kept_to - cut->kept_from < cut->to - cut->from ||
						  strcmp(token_at(tokens, cut->kept_from),
								 token_at(tokens, cut->from)) < 0);
		}
	}
}

static void
assert_setup(const json_t *lead, const char *const *wanted)
{
	g_autoptr(json_t) setup = json_from_strings(wanted);
	g_autofree char *is = json_dumps(json_object_get(lead, "setup"), 0);
	g_autofree char *should = json_dumps(setup, 0);

	g_assert_cmpstr(is, ==, should);
}

static void
test_setup_cuts(void)
{
	const char *function =
		"CREATE FUNCTION f() RETURNS int AS 'SELECT max(b) FROM t'";
	g_autoptr(json_t) lead = json_pack(
		"{s:s, s:o}", "query", "SELECT f()", "setup",
		json_from_strings(
			ARGV("CREATE TABLE t (a int, b int) PARTITION BY LIST (b)",
				 "CREATE TABLE t_0 PARTITION OF t DEFAULT",
				 "INSERT INTO t (a, b) SELECT f(g, 1) AS a, g % 7 AS b FROM s",
				 "CREATE TABLE u (a int)", "CREATE INDEX ON u (a)", function,
				 "CREATE VIEW v AS TABLE u")));
	g_autoptr(json_t) spare = NULL;
	g_autofree char *names = NULL;

	setup_cut_unnamed(lead);
	spare = setup_spare_columns(lead);
	g_assert_cmpstr(names = json_join_keys(spare), ==, "a");
	setup_cut_column(lead, "a");
	setup_cut_partitions(lead);
	setup_simplify_column(lead, "b");
	assert_setup(lead,
				 ARGV("CREATE TABLE t (b int)",
					  "INSERT INTO t (b) SELECT g AS b FROM s", function));
}

static void
test_cut_in_unfinished_list(void)
{
	g_autoptr(json_t) lead =
		json_pack("{s:[s]}", "setup", "CREATE TABLE t (a,");

	setup_cut_column(lead, "a");
	assert_setup(lead, ARGV("CREATE TABLE t ("));
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/search/split", test_split);
	g_test_add_func("/search/grammar", test_grammar);
	g_test_add_func("/search/mutations", test_mutations);
	g_test_add_func("/search/cuts", test_cuts_make_progress);
	g_test_add_func("/search/setup-cuts", test_setup_cuts);
	g_test_add_func("/search/unfinished-list", test_cut_in_unfinished_list);
	return g_test_run();
}
