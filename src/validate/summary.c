/*
 * summary.c
 *	  The verdict and JSON fields of a stored result of "pgdyno validate".
 */
#include "validate/summary.h"

#include <math.h>

#include "analysis/counters.h"
#include "common/json.h"
#include "common/text.h"
#include "store/records.h"

static bool
any_has(const json_t *objects, const char *key, const char *value)
{
	json_t *object;
	size_t i;

	json_array_foreach(objects, i, object)
	{
		if (streq(json_text_at(object, key), value))
			return true;
	}
	return false;
}

/* A flaky test is not held against a series, unless the server crashed. */
static bool
fails_tests(const json_t *tests)
{
	bool has_crashed = json_array_size(json_object_get(tests, "crash")) > 0;
	json_t *failure;
	size_t i;

	json_array_foreach(json_object_get(tests, "failures"), i, failure)
	{
		const char *on_base = json_text_at(failure, "on_base");

		if (on_base && !streq(on_base, "fails") &&
			(has_crashed || !json_is_true(json_object_get(failure, "flaky"))))
			return true;
	}
	return false;
}

static const char *
first_of_cells(const json_t *cells, const char *const *verdicts)
{
	while (*verdicts && !any_has(cells, "verdict", *verdicts))
		verdicts++;
	return *verdicts;
}

/* Null if no tests ran, or if a failure was never tried on the base */
static json_t *
passes_tests(const json_t *tests)
{
	return json_object_get(tests, "suites") &&
				   !any_has(json_object_get(tests, "failures"), "on_base", NULL)
			   ? json_boolean(!fails_tests(tests))
			   : json_null();
}

/* Did measured workloads run all that the series changes in the server? */
static bool
is_all_measured(const json_t *document)
{
	const json_t *coverage = json_object_get(document, "coverage");
	bool any = false;
	json_t *item;
	size_t i;

	if (json_array_size(json_object_get(json_object_get(document, "build"),
										"not_compiled")) > 0)
		return false;
	if (json_flag_at(coverage, "identical"))
		return true;
	json_array_foreach(json_object_get(coverage, "other_files"), i, item)
	{
		if (!text_matches("\\.sample$", json_string_value(item)))
			return false;
	}
	json_array_foreach(json_object_get(coverage, "functions"), i, item)
	{
		if (json_flag_at(item, "needs_measuring") &&
			!json_flag_at(item, "measured"))
			return false;
		any |= json_flag_at(item, "measured");
	}
	return any;
}

static bool
has_untimed_move(const json_t *document)
{
	json_t *counted;
	size_t i;

	json_array_foreach(
		json_object_get(json_object_get(document, "coverage"), "counted"), i,
		counted)
	{
		if (!json_flag_at(counted, "timed") &&
			100 * fabs(json_number_at(counted, "instructions_ratio") - 1) >=
				json_number_at(document, "margin"))
			return true;
	}
	return false;
}

/* The most serious finding, or else how far the series got */
static const char *
verdict_of(const json_t *document)
{
	const json_t *patches = json_object_get(document, "patches");
	const json_t *tests = json_object_get(document, "tests");
	const json_t *cells = json_object_get(document, "cells");
	const json_t *build = json_object_get(document, "build");
	bool has_uncompiled =
		json_array_size(json_object_get(build, "not_compiled")) > 0;
	const json_t *coverage = json_object_get(document, "coverage");
	bool is_identical = json_flag_at(coverage, "identical");
	const char *verdict;

	if (!json_is_true(json_object_get(document, "applied")))
		return any_has(patches, "result", "failed")	   ? "does not apply"
			   : any_has(patches, "result", "applied") ? "changes nothing"
													   : "already applied";
	if (json_text_at(build, "error"))
		return "does not build";
	if (fails_tests(tests))
		return json_array_size(json_object_get(tests, "crash")) > 0
				   ? "crashes"
				   : "fails tests";

	/* Between identical builds, a difference can only be noise. */
	if ((verdict = first_of_cells(
			 cells, is_identical ? ARGV("failed")
								 : ARGV("failed", "slower", "faster"))))
		return verdict;
	if (has_uncompiled &&
		json_array_size(json_object_get(build, "compiled")) == 0)
		return "not compiled";
	if (json_is_false(json_object_get(coverage, "complete")))
		return "not measured";
	if (is_identical)
		return "same";
	if ((verdict = first_of_cells(cells, ARGV("inconclusive", "same"))))
		return has_untimed_move(document) ? "inconclusive" : verdict;
	return !build ? "applies" : has_uncompiled ? "partly compiled" : "builds";
}

void
validate_summarise(const json_t *result, json_t *document)
{
	const json_t *cells = result_get(result, cells);
	g_autoptr(json_t) experiment = json_deep_copy(result_get(result, plan));
	json_t *tests;
	json_t *cell;
	size_t i;

	/* The stored definition also has fields that are not for users. */
	json_copy_fields(document, experiment,
					 ARGV("applied", "tree", "series", "base", "patches",
						  "build", "tests", "notes", "sandboxed", "sandbox",
						  "each", "logs", "command", "coverage", "from_suite"));
	json_object_set_new(json_object_get(document, "coverage"), "complete",
						json_flag_at(experiment, "measures")
							? json_boolean(is_all_measured(document))
							: json_null());
	tests = json_object_get(document, "tests");
	json_object_set_new(tests, "passed", passes_tests(tests));
	json_array_foreach(cells, i, cell)
		json_object_set_new(
			json_array_get(json_object_get(document, "cells"), i), "counters",
			counters_changes(cell, ALPHA / (double) json_array_size(cells)));
	json_put_text(document, "verdict", verdict_of(document));
}

bool
validate_check_outcome(const json_t *document, GError **error)
{
	const char *verdict = json_text_at(document, "verdict");

	return g_strv_contains(ARGV("applies", "builds", "same", "faster", "slower",
								"inconclusive", "not measured",
								"partly compiled"),
						   verdict) ||
		   fail(error, "the verdict on the series is: %s", verdict);
}
