/*
 * output.c
 *	  Loading results and printing them.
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
	else if (streq(result_get(result, status), "unfinished"))
		text = g_strconcat(result_get(result, id), "\n", NULL);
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
