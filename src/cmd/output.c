/*
 * output.c
 *	  Printing results on standard output.
 */
#include <stdio.h>

#include "cmd/cmd.h"
#include "common/console.h"
#include "samples/loop.h"
#include "verdict/document.h"

bool
print_text(const char *text, GError **error)
{
	console_progress_done();
	return (fputs(text, stdout) >= 0 && fflush(stdout) == 0) ||
		   fail_errno(error, "write to", "standard output");
}

json_t *
print_result(const json_t *result, bool as_json, GError **error)
{
	g_autoptr(json_t) document = document_of(result, error);
	g_autofree char *text = NULL;

	if (!document)
		return NULL;
	text = report_render(document, as_json ? REPORT_JSON : REPORT_TEXT);
	return print_text(text, error) ? g_steal_pointer(&document) : NULL;
}

json_t *
measure_and_print(const Plan *plan, const MeasureOptions *options,
				  GError **error)
{
	g_autoptr(json_t) result = loop_run(plan, error);

	return result ? print_result(result, options->json, error) : NULL;
}
