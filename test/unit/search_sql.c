/*
 * search_sql.c
 *	  The text that a search reads, generates and groups.
 */
#include "common/json.h"
#include "common/text.h"
#include "search/cause.h"
#include "search/grammar.h"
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

static void
test_grammar(void)
{
	g_autofree char *path =
		g_test_build_filename(G_TEST_DIST, "bench/search/sql.grammar", NULL);
	g_autoptr(json_t) grammar = grammar_read(path, ARGV("statement"), NULL);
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

static json_t *
lead_of(const char *query, const char *node_a, const char *node_b)
{
	const char *form = "[{s:{s:s, s:[{s:s, s:s}]}}]";
	g_autoptr(json_t) a = json_pack(form, "Plan", "Node Type", "Limit", "Plans",
									"Node Type", node_a, "Index Cond", "x");
	g_autoptr(json_t) b =
		json_pack(form, "Plan", "Node Type", "Result", "Plans", "Node Type",
				  node_b, "Index Cond", "x");

	return json_pack("{s:s, s:s, s:o}", "kind", "slower", "query", query,
					 "features", cause_features(a, b));
}

static void
test_causes(void)
{
	g_autoptr(json_t) finding =
		lead_of("SELECT a FROM t1 WHERE a LIKE 'x%'", "Index Scan", "Seq Scan");
	g_autoptr(json_t) longer =
		lead_of("SELECT lower(b) FROM t2 WHERE b like 'y%'", "Index Only Scan",
				"Seq Scan");
	g_autoptr(json_t) without_like =
		lead_of("SELECT a FROM t1 WHERE a IS NULL", "Index Scan", "Seq Scan");
	g_autoptr(json_t) same_plan = lead_of("SELECT a FROM t1 WHERE a LIKE 'x%'",
										  "Index Scan", "Index Only Scan");

	g_assert_true(cause_explains(finding, longer));
	g_assert_false(cause_explains(finding, without_like));
	g_assert_false(cause_explains(finding, same_plan));
	g_assert_false(
		cause_has_changed_plan(json_object_get(same_plan, "features")));
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/search/split", test_split);
	g_test_add_func("/search/grammar", test_grammar);
	g_test_add_func("/search/causes", test_causes);
	return g_test_run();
}
