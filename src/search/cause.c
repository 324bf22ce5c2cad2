/*
 * cause.c
 *	  Telling whether two leads probably have the same cause.
 *
 * A reduced finding has only the constructs that its slowdown needs.  So it
 * explains a lead that has all of those, and its symptoms too.
 */
#include "search/cause.h"

#include "common/text.h"
#include "search/constructs.h"
#include "search/records.h"

/* Names and numbers are left out. */
bool
cause_errors_are_alike(const char *one, const char *other)
{
	g_autofree char *start = text_capture("^([^\"\\d]*)", one);
	g_autofree char *others = text_capture("^([^\"\\d]*)", other);

	return g_strcmp0(start, others) == 0;
}

/* A slowdown may gain an error when it is timed. */
static bool
has_same_error(const json_t *one, const json_t *other)
{
	return streq(case_get(one, kind), case_get(other, kind)) &&
		   (case_is(one, KIND_SLOWER) ||
			cause_errors_are_alike(case_get(one, error),
								   case_get(other, error)));
}

bool
cause_looks_same(const json_t *one, const json_t *other)
{
	return has_same_error(one, other) &&
		   json_equal(case_get(one, symptoms), case_get(other, symptoms));
}

static bool
has_keys_of(const json_t *whole, json_t *part)
{
	const char *key;
	json_t *unused;

	json_object_foreach(part, key, unused)
	{
		if (!json_object_get(whole, key))
			return false;
	}
	return true;
}

bool
cause_explains(const json_t *finding, const json_t *lead)
{
	json_t *symptoms = case_get(finding, symptoms);

	/* With one plan on both sides, the cause may be in any node or function. */
	bool has_same_plan = json_object_size(symptoms) == 0;
	g_autoptr(json_t) needed = NULL;
	g_autoptr(json_t) used = NULL;

	if (!has_same_error(finding, lead))
		return false;
	if (case_is(lead, KIND_FAILS))
		return true;
	if (!has_keys_of(case_get(lead, symptoms), symptoms) ||
		(has_same_plan &&
		 (json_object_size(case_get(lead, symptoms)) > 0 ||
		  !has_keys_of(case_get(lead, nodes), case_get(finding, nodes)))))
		return false;
	needed = constructs_of(case_get(finding, query), case_get(finding, setup),
						   has_same_plan);
	used = constructs_of(case_get(lead, query), case_get(lead, setup),
						 has_same_plan);

	/* One that needs nothing in particular would explain everything. */
	return has_keys_of(used, needed) &&
		   (json_object_size(needed) > 0 || json_object_size(used) == 0 ||
			!has_same_plan);
}

/* To explain is transitive.  Of two that explain each other, the first wins. */
const json_t *
cause_simplest(const json_t *findings, size_t position)
{
	const json_t *simplest = json_array_get(findings, position);

	for (size_t i = 0; i < json_array_size(findings); i++)
	{
		const json_t *other = json_array_get(findings, i);

		if (!cause_explains(other, simplest) ||
			(i >= position && cause_explains(simplest, other)))
			continue;
		simplest = other;
		position = i;
	}
	return simplest;
}
