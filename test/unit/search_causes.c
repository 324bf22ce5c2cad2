/*
 * search_causes.c
 *	  How a search tells plans apart, and groups its leads.
 */
#include "common/json.h"
#include "search/cause.h"
#include "search/symptoms.h"

/* An index is searched if there is a condition. */
static json_t *
scan(const char *table, const char *condition, double rows)
{
	return json_pack("{s:s, s:s, s:s*, s:f}", "Node Type",
					 condition ? "Index Scan" : "Seq Scan", "Relation Name",
					 table, "Index Cond", condition, "Plan Rows", rows);
}

/* "second" may be NULL. */
static json_t *
plan(const char *type, json_t *first, json_t *second)
{
	return json_pack("[{s:{s:s, s:[o, o*]}}]", "Plan", "Node Type", type,
					 "Plans", first, second);
}

static void
assert_symptoms(json_t *a, json_t *b, const char *wanted)
{
	g_autoptr(json_t) symptoms = symptoms_of_plans(a, b);
	g_autofree char *names = json_join_keys(symptoms);

	g_assert_cmpstr(names, ==, wanted);
	json_decref(a);
	json_decref(b);
}

static void
test_symptoms(void)
{
	assert_symptoms(plan("Sort", scan("t", NULL, 1), NULL),
					plan("Sort", scan("t", NULL, 100), NULL), "");
	assert_symptoms(plan("Sort", scan("t", "(a = 1.5)", 1), NULL),
					plan("Sort", scan("t", NULL, 100), NULL), SYMPTOM_INDEX);
	assert_symptoms(plan("Result", scan("t_0", NULL, 9), NULL),
					plan("Append", scan("t_0", NULL, 9), scan("t_1", NULL, 9)),
					SYMPTOM_TABLES);
	assert_symptoms(
		plan("Nested Loop", scan("t", NULL, 1), scan("u", "(a = t.a)", 1)),
		plan("Hash Join", scan("t", NULL, 100), scan("u", NULL, 900)),
		SYMPTOM_ESTIMATE);

	/* Another way to join is no failure to use an index. */
	assert_symptoms(
		plan("Nested Loop", scan("t", NULL, 9), scan("u", "(a = t.a)", 1)),
		plan("Hash Join", scan("t", NULL, 9), scan("u", NULL, 900)),
		"-Nested Loop -Index Search +Hash Join +Seq Scan");
	assert_symptoms(plan("Hash Join", scan("t", NULL, 9), scan("u", NULL, 9)),
					plan("Hash Join", scan("u", NULL, 9), scan("t", NULL, 9)),
					SYMPTOM_ORDER);
}

/* "symptom" may be NULL. */
static json_t *
lead_of(const char *query, const char *setup, const char *symptom)
{
	return json_pack("{s:s, s:s, s:[s], s:o}", "kind", "slower", "query", query,
					 "setup", setup, "symptoms",
					 symptom ? json_pack("{s:b}", symptom, true)
							 : json_object());
}

static bool
explains(const json_t *finding, const char *query, const char *setup,
		 const char *symptom)
{
	g_autoptr(json_t) lead = lead_of(query, setup, symptom);

	return cause_explains(finding, lead);
}

static void
test_changed_plans(void)
{
	const char *setup = "CREATE INDEX ON t USING brin (a)";
	g_autoptr(json_t) finding = lead_of(
		"SELECT a FROM t WHERE a = 1 EXCEPT TABLE u", setup, SYMPTOM_INDEX);
	const char *longer = "select min(b) from v intersect table w order by 1";

	g_assert_true(explains(finding, longer, setup, SYMPTOM_INDEX));
	g_assert_false(explains(finding, longer, setup, SYMPTOM_TABLES));
	g_assert_false(explains(finding, longer, setup, NULL));
	g_assert_false(
		explains(finding, longer, "CREATE INDEX ON t (a)", SYMPTOM_INDEX));
	g_assert_false(explains(finding, "SELECT a FROM t", setup, SYMPTOM_INDEX));

	/* It was cut off when it was timed. */
	json_put_text(finding, "error", "no transaction has ended");
	g_assert_true(explains(finding, longer, setup, SYMPTOM_INDEX));
}

static void
test_same_plans(void)
{
	g_autoptr(json_t) call =
		lead_of("SELECT count(\"left\"(s, 1)) FROM t", "", NULL);
	g_autoptr(json_t) plain = lead_of("SELECT s FROM t", "", NULL);

	g_assert_true(
		explains(call, "SELECT \"left\"(md5(s), 9) FROM u", "", NULL));
	g_assert_false(explains(call, "SELECT count(md5(s)) FROM t", "", NULL));
	g_assert_true(explains(plain, "SELECT a FROM u", "", NULL));
	g_assert_false(explains(plain, "SELECT md5(s) FROM t", "", NULL));
}

static void
test_groups(void)
{
	g_autoptr(json_t) findings = json_pack(
		"[o, o, o, o]",
		lead_of("SELECT a FROM t ORDER BY 1 LIMIT 1", "", SYMPTOM_INDEX),
		lead_of("SELECT a FROM t ORDER BY 1", "", SYMPTOM_INDEX),
		lead_of("SELECT b FROM u ORDER BY 1", "", SYMPTOM_INDEX),
		lead_of("SELECT a FROM t ORDER BY 1", "", SYMPTOM_PLANNING));
	const size_t simplest[] = {1, 1, 1, 3};

	for (size_t i = 0; i < G_N_ELEMENTS(simplest); i++)
		g_assert_true(cause_simplest(findings, i) ==
					  json_array_get(findings, simplest[i]));
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/search/symptoms", test_symptoms);
	g_test_add_func("/search/changed-plans", test_changed_plans);
	g_test_add_func("/search/same-plans", test_same_plans);
	g_test_add_func("/search/groups", test_groups);
	return g_test_run();
}
