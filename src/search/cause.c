/*
 * cause.c
 *	  Telling whether two leads probably have the same cause.
 */
#include "search/cause.h"

#include "common/text.h"
#include "search/records.h"
#include "search/tokens.h"

/* These come and go with the details of a plan, or of a release. */
#define MINOR_NODES                                                            \
	"^(Result|Subquery Scan|Hash|Materialize|Limit|Bitmap Index Scan|"         \
	"Bitmap(And|Or))$"

/* Nearly any query has these, and the names in generated SQL. */
#define PLAIN_WORDS "^(select|from|where|as|and|on|by|join|id|\\w|[tcj]\\d+)$"

/* A lead that is so much slower than a finding has a cause of its own. */
#define MOST_SIMILAR_RATIO 5

static char *
kind_of(const json_t *node)
{
	const char *type = json_text_at(node, "Node Type");
	const char *join = json_text_at(node, "Join Type");

	if (!type || text_matches(MINOR_NODES, type))
		return NULL;
	if (json_object_get(node, "Grouping Sets"))
		return g_strdup("Grouping Sets");
	if (text_matches("Index.*Scan|Bitmap Heap", type))
		return g_strdup(json_object_get(node, "Index Cond") ||
								json_object_get(node, "Recheck Cond")
							? "Index Search"
							: "Full Index Scan");
	return g_strconcat(type, text_matches("Semi|Anti", join) ? " " : NULL, join,
					   NULL);
}

static void
count_nodes(const json_t *node, json_t *counts)
{
	g_autofree char *kind = kind_of(node);
	json_t *child;
	size_t i;

	if (kind)
		json_add_number(counts, kind, 1);
	json_array_foreach(json_object_get(node, "Plans"), i, child)
		count_nodes(child, counts);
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
cause_has_same_shape(const json_t *a, const json_t *b)
{
	g_autoptr(GString) left = g_string_new(NULL);
	g_autoptr(GString) right = g_string_new(NULL);

	add_shape(json_object_get(json_array_get(a, 0), "Plan"), left);
	add_shape(json_object_get(json_array_get(b, 0), "Plan"), right);
	return !a || !b || g_string_equal(left, right);
}

json_t *
cause_features(const json_t *a, const json_t *b)
{
	g_autoptr(json_t) in_a = json_object();
	g_autoptr(json_t) in_b = json_object();
	g_autoptr(json_t) all = json_object();
	json_t *features = json_object();
	const char *kind;
	json_t *unused;

	if (!a || !b)
		return features;
	count_nodes(json_object_get(json_array_get(a, 0), "Plan"), in_a);
	count_nodes(json_object_get(json_array_get(b, 0), "Plan"), in_b);
	json_object_update(all, in_a);
	json_object_update(all, in_b);
	json_object_foreach(all, kind, unused)
	{
		double more = json_number_value(json_object_get(in_b, kind)) -
					  json_number_value(json_object_get(in_a, kind));
		g_autofree char *key = g_strconcat(more > 0	  ? "+"
										   : more < 0 ? "-"
													  : "=",
										   kind, NULL);

		json_put_flag(features, key, true);
	}
	return features;
}

bool
cause_has_changed_plan(const json_t *features)
{
	const char *key;
	json_t *unused;

	json_object_foreach((json_t *) features, key, unused)
	{
		if (*key != '=')
			return true;
	}
	return false;
}

/* A node that the finding's plans share may be one that differs in the lead's.
 */
static bool
has_features_of(const json_t *finding, const json_t *lead)
{
	const json_t *features = case_get(lead, features);
	const char *key;
	json_t *unused;

	json_object_foreach(case_get(finding, features), key, unused)
	{
		g_autofree char *more = g_strconcat("+", key + 1, NULL);
		g_autofree char *fewer = g_strconcat("-", key + 1, NULL);

		if (!json_flag_at(features, key) &&
			!(*key == '=' &&
			  (json_flag_at(features, more) || json_flag_at(features, fewer))))
			return false;
	}
	return true;
}

static bool
has_words_of(const json_t *finding, const json_t *lead)
{
	g_autoptr(json_t) needed = tokens_words(case_get(finding, query));
	g_autoptr(json_t) words = tokens_words(case_get(lead, query));
	const char *word;
	json_t *unused;

	json_object_foreach(needed, word, unused)
	{
		if (!text_matches(PLAIN_WORDS, word) && !json_flag_at(words, word))
			return false;
	}
	return true;
}

/* Names and numbers are left out. */
bool
cause_errors_are_alike(const char *one, const char *other)
{
	g_autofree char *start = text_capture("^([^\"\\d]*)", one);
	g_autofree char *others = text_capture("^([^\"\\d]*)", other);

	return g_strcmp0(start, others) == 0;
}

static bool
has_same_error(const json_t *one, const json_t *other)
{
	return streq(case_get(one, kind), case_get(other, kind)) &&
		   cause_errors_are_alike(case_get(one, error), case_get(other, error));
}

bool
cause_explains(const json_t *finding, const json_t *lead)
{
	if (!has_same_error(finding, lead) ||
		case_get(lead, slowdown) >
			MOST_SIMILAR_RATIO * case_get(finding, slowdown))
		return false;
	return case_is(lead, KIND_FAILS) ||
		   (cause_has_changed_plan(case_get(finding, features)) ==
				cause_has_changed_plan(case_get(lead, features)) &&
			has_features_of(finding, lead) && has_words_of(finding, lead));
}

bool
cause_is_same(const json_t *one, const json_t *other)
{
	return has_same_error(one, other) &&
		   json_equal(case_get(one, features), case_get(other, features)) &&
		   (has_words_of(one, other) || has_words_of(other, one));
}
