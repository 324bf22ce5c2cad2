/*
 * output.c
 *	  Loading results and printing them.
 */
#include <stdio.h>

#include "cmd/cmd.h"
#include "common/console.h"
#include "common/json.h"
#include "result/document.h"
#include "result/listing.h"
#include "result/redact.h"
#include "store/store.h"
#include "workload/work_record.h"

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

/* The user may want to paste one of the report's commands. */
static void
note_shortened_paths(const json_t *document, const json_t *shown)
{
	const json_t *command =
		work_get(json_object_get(document, "work"), command);

	if (command && isatty(STDOUT_FILENO) &&
		!json_equal(command, work_get(json_object_get(shown, "work"), command)))
		console_note("the report shortens paths and hides hosts; "
					 "\"pgdyno report --local-details\" shows them");
}

json_t *
print_result(const json_t *result, bool as_json, GError **error)
{
	g_autoptr(json_t) shown = NULL;
	g_autoptr(json_t) document = document_of(result, error);
	g_autofree char *text = NULL;

	if (!document)
		return NULL;
	listing_prepare(result_get(result, id));
	if (as_json)
		text = report_json(document);
	else if (streq(result_get(result, status), "unfinished"))
		text = g_strconcat(result_get(result, id), "\n", NULL);
	else
	{
		/* The user must still find the file that a trace has just written. */
		shown = redact(result, document);
		json_copy_fields(shown, document, ARGV("file"));
		text = report_text(shown, WRITER_STDOUT);
	}
	if (!print_text(text, error))
		return NULL;
	if (shown)
		note_shortened_paths(document, shown);
	return g_steal_pointer(&document);
}

json_t *
measure_and_print(const Experiment *experiment, const MeasureOptions *options,
				  GError **error)
{
	g_autoptr(json_t) result =
		host_options_run(&options->where, experiment, error);

	return result ? print_result(result, options->json, error) : NULL;
}
