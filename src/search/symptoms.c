/*
 * symptoms.c
 *	  How B's plan for a statement differs from A's.
 */
#include "search/symptoms.h"

#include <math.h>

#include "common/json.h"
#include "common/text.h"

/* These come and go with the details of a plan, or of a release. */
#define MINOR_NODES                                                            \
	"^(Result|Subquery Scan|Append|Hash|Limit|Bitmap Index Scan|"              \
	"Bitmap(And|Or))$"

/* In a scan, EXPLAIN qualifies only the columns of other relations. */
#define OUTER_COLUMN "(?<!\\))\\b[a-z_]\\w*\\.[a-z_]"

#define ESTIMATE_RATIO 4

/* What a plan has.  The objects hold numbers. */
typedef struct Census
{
	json_t *nodes; /* by kind */

	/* By table */
	json_t *scans;
	json_t *searches;		/* of an index */
	json_t *fixed_searches; /* those that depend on no other row */
	json_t *rows; /* as estimated; null if a scan depends on another row */
} Census;

static void
census_clear(Census *census)
{
	json_decref(census->nodes);
	json_decref(census->scans);
	json_decref(census->searches);
	json_decref(census->fixed_searches);
	json_decref(census->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Census, census_clear)

static const json_t *
top_node(const json_t *explained)
{
	return json_object_get(json_array_get(explained, 0), "Plan");
}

static double
count_at(const json_t *counts, const char *key)
{
	return json_number_value(json_object_get(counts, key));
}

static const char *
search_condition(const json_t *node)
{
	const char *condition = json_text_at(node, "Recheck Cond");

	return condition ? condition : json_text_at(node, "Index Cond");
}

static const char *
kind_of(const json_t *node)
{
	const char *type = json_text_at(node, "Node Type");

	if (!type || text_matches(MINOR_NODES, type))
		return NULL;
	if (text_matches("Index.*Scan|Bitmap Heap", type))
		return search_condition(node) ? "Index Search" : "Full Index Scan";
	return streq(json_text_at(node, "Strategy"), "Hashed") ? "Hashing" : type;
}

static void
count_scan(const json_t *node, const char *table, Census *census)
{
	const char *condition = search_condition(node);
	bool is_fixed = !text_matches(OUTER_COLUMN, condition);

	json_add_number(census->scans, table, 1);
	json_add_number(census->searches, table, condition != NULL);
	json_add_number(census->fixed_searches, table, condition && is_fixed);
	if (!is_fixed || text_matches(OUTER_COLUMN, json_text_at(node, "Filter")))
		json_put_number(census->rows, table, NAN);
	else if (!json_is_null(json_object_get(census->rows, table)))
		json_add_number(census->rows, table, json_number_at(node, "Plan Rows"));
}

static void
count_node(const json_t *node, Census *census)
{
	const char *kind = kind_of(node);
	const char *table = json_text_at(node, "Relation Name");
	json_t *child;
	size_t i;

	if (kind)
		json_add_number(census->nodes, kind, 1);
	if (table && !streq(kind, "ModifyTable"))
		count_scan(node, table, census);
	json_array_foreach(json_object_get(node, "Plans"), i, child)
		count_node(child, census);
}

static Census
census_of(const json_t *explained)
{
	Census census = {json_object(), json_object(), json_object(), json_object(),
					 json_object()};

	count_node(top_node(explained), &census);
	return census;
}

json_t *
plan_node_kinds(const json_t *explained)
{
	g_auto(Census) census = census_of(explained);

	return json_incref(census.nodes);
}

static void
add_shape(const json_t *node, GString *shape)
{
	json_t *child;
	size_t i;

	for (const char *const *key = ARGV("Node Type", "Strategy", "Join Type",
									   "Relation Name", "Index Name");
		 *key; key++)
		if (json_text_at(node, *key))
			g_string_append(shape, json_text_at(node, *key));
	json_array_foreach(json_object_get(node, "Plans"), i, child)
		add_shape(child, shape);
}

bool
plans_have_same_shape(const json_t *a, const json_t *b)
{
	g_autoptr(GString) left = g_string_new(NULL);
	g_autoptr(GString) right = g_string_new(NULL);

	add_shape(top_node(a), left);
	add_shape(top_node(b), right);
	return !a || !b || g_string_equal(left, right);
}

static bool
estimates_differ(double one, double other)
{
	return fabs(log((one + 1) / (other + 1))) > log(ESTIMATE_RATIO);
}

static void
compare_tables(const Census *a, const Census *b, json_t *symptoms)
{
	const char *table;
	json_t *scans;

	json_object_foreach(b->scans, table, scans)
	{
		if (count_at(a->scans, table) == 0)
			json_put_flag(symptoms, SYMPTOM_TABLES, true);
		if (count_at(a->fixed_searches, table) > count_at(b->searches, table))
			json_put_flag(symptoms, SYMPTOM_INDEX, true);
		if (count_at(a->scans, table) == json_number_value(scans) &&
			estimates_differ(json_number_at(a->rows, table),
							 json_number_at(b->rows, table)))
			json_put_flag(symptoms, SYMPTOM_ESTIMATE, true);
	}
}

static void
add_surplus(const Census *one, const Census *other, const char *sign,
			json_t *symptoms)
{
	const char *kind;
	json_t *count;

	json_object_foreach(one->nodes, kind, count)
	{
		g_autofree char *key = g_strconcat(sign, kind, NULL);

		if (json_number_value(count) > count_at(other->nodes, kind))
			json_put_flag(symptoms, key, true);
	}
}

json_t *
symptoms_of_plans(const json_t *a, const json_t *b)
{
	g_auto(Census) in_a = census_of(a);
	g_auto(Census) in_b = census_of(b);
	json_t *symptoms = json_object();

	if (plans_have_same_shape(a, b))
		return symptoms;
	compare_tables(&in_a, &in_b, symptoms);

	/* An estimate matters only through the plan that it leads to. */
	if (json_object_size(symptoms) > 1)
		json_object_del(symptoms, SYMPTOM_ESTIMATE);
	if (json_object_size(symptoms) > 0)
		return symptoms;
	add_surplus(&in_a, &in_b, "-", symptoms);
	add_surplus(&in_b, &in_a, "+", symptoms);
	if (json_object_size(symptoms) == 0)
		json_put_flag(symptoms, SYMPTOM_ORDER, true);
	return symptoms;
}
