/*
 * report.c
 *	  pgdyno report
 */
#include "cmd/cmd.h"
#include "common/files.h"
#include "samples/store.h"
#include "verdict/document.h"

bool
cmd_report(char **argv, GError **error)
{
	g_autofree char *format_name = NULL;
	g_autofree char *output = NULL;
	const GOptionEntry options[] = {OPTION("format", FILENAME, &format_name,
										   "FORMAT", "text, mail or json"),
									{"output", 'o', 0, G_OPTION_ARG_FILENAME,
									 &output, "Write to this file", "FILE"},
									{0}};
	const Syntax syntax = {
		.usage = "report [ID]",
		.summary =
			"Shows a stored result again: the latest, or the one whose id "
			"starts with ID.",
		.example = "pgdyno report --format json -o result.json",
		.max_args = 1,
		.own_options = options};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	ReportFormat format = REPORT_TEXT;
	g_autoptr(Store) store = NULL;
	g_autoptr(json_t) result = NULL;
	g_autoptr(json_t) document = NULL;
	g_autofree char *text = NULL;

	if (!args ||
		(format_name && !report_parse_format(format_name, &format, error)) ||
		!(store = store_open(error)) ||
		!(result = store_load(store, args[0], error)) ||
		!(document = document_of(result, error)))
		return false;
	text = report_render(document, format);
	return output ? file_overwrite(output, text, error)
				  : print_text(text, error);
}
