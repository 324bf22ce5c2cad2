/*
 * output.c
 *	  Loading results, printing them, and telling those that have failed.
 */
#include <stdio.h>

#include "cmd/cmd.h"
#include "common/console.h"
#include "common/json.h"

#include "result/document.h"
#include "store/store.h"

bool
print_text(const char *text, GError **error)
{
	console_progress_done();
	return (fputs(text, stdout) >= 0 && fflush(stdout) == 0) ||
		   fail_errno(error, "write to", "standard output");
}

bool
print_json(const json_t *document, GError **error)
{
	g_autofree char *text = report_json(document);

	return print_text(text, error);
}

json_t *
load_result(const char *id, GError **error)
{
	g_autoptr(Store) store = store_open(error);

	return store ? store_load(store, id, error) : NULL;
}

json_t *
print_result(const json_t *result, bool as_json, GError **error)
{
	g_autoptr(json_t) document = document_of(result, error);
	g_autofree char *text = NULL;

	if (!document)
		return NULL;
	if (as_json)
		text = report_json(document);
	else if (streq(json_text_at(result, "status"), "unfinished"))
		text = g_strconcat(json_text_at(result, "id"), "\n", NULL);
	else
		text = report_text(document, WRITER_STDOUT);
	return print_text(text, error) ? g_steal_pointer(&document) : NULL;
}

json_t *
measure_and_print(const Experiment *experiment, const MeasureOptions *options,
				  GError **error)
{
	g_autoptr(json_t) result =
		host_options_run(&options->where, experiment, error);

	return result ? print_result(result, options->json, error) : NULL;
}

static bool
check_cells(const json_t *document, GError **error)
{
	json_t *cell;
	size_t i;

	json_array_foreach(json_object_get(document, "cells"), i, cell)
	{
		const char *cause = json_text_at(cell, "error");

		if (cause)
			return fail(error, "%s failed in %s: %.*s",
						json_text_at(cell, "failed_side"),
						json_text_at(cell, "label"), (int) strcspn(cause, "\n"),
						cause);
	}
	return true;
}

static bool
check_ends(const json_t *document, GError **error)
{
	const json_t *ends = json_object_get(document, "ends");
	json_t *build;
	size_t i;

	if (!streq(json_text_at(ends, "verdict"), "failed"))
		return true;
	json_array_foreach(json_object_get(document, "untested"), i, build)
	{
		const char *id = json_text_at(build, "id");

		if (streq(id, json_text_at(ends, "before")) ||
			streq(id, json_text_at(ends, "first")))
			return fail(error, "%s cannot be measured", id) ||
				   error_detail(error, "%s", json_text_at(build, "error"));
	}
	return fail(error, "the ends could not be compared");
}

bool
check_outcome(const json_t *document, GError **error)
{
	const char *kind = json_text_at(document, "kind");
	const char *verdict = json_text_at(document, "verdict");

	if (streq(kind, "bisect"))
		return check_ends(document, error);
	if (!streq(kind, "validate"))
		return check_cells(document, error);
	return g_strv_contains(ARGV("applies", "builds", "same", "faster", "slower",
								"inconclusive", "partly compiled"),
						   verdict) ||
		   fail(error, "the verdict on the series is: %s", verdict);
}
