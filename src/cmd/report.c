/*
 * report.c
 *	  pgdyno report
 */
#include "cmd/cmd.h"
#include "common/files.h"
#include "common/text.h"
#include "report/flame.h"
#include "result/csv.h"
#include "result/document.h"
#include "result/html.h"
#include "result/redact.h"
#include "result/reproduction.h"
#include "result/site.h"

typedef enum Format
{
	FORMAT_TEXT,
	FORMAT_MAIL,
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_HTML,
	FORMAT_FOLDED,
} Format;

static const char *const format_names[] = {"text", "mail",	 "json", "csv",
										   "html", "folded", NULL};

/* With no name, it is what the file's name says, and else text. */
static int
choose_format(const char *name, const char *output, GError **error)
{
	g_autofree char *extension = text_capture("\\.(\\w+)\\z", output);

	if (name)
		return text_choose(name, format_names, "format", error);
	return extension ? MAX(text_choose(extension, format_names, "format", NULL),
						   FORMAT_TEXT)
					 : FORMAT_TEXT;
}

static char *
render(const json_t *result, const json_t *document, Format format,
	   WriterFormat medium, GError **error)
{
	switch (format)
	{
		case FORMAT_JSON:
			return report_json(document);
		case FORMAT_CSV:
			return csv_render(result);
		case FORMAT_HTML:
			return html_render(result, document, error);
		case FORMAT_FOLDED:
			return flame_folded(result, error);
		default:
			return report_text(document,
							   format == FORMAT_MAIL ? WRITER_MAIL : medium);
	}
}

bool
cmd_report(char **argv, GError **error)
{
	g_autofree char *format_name = NULL;
	g_autofree char *output = NULL;
	g_autofree char *reproduce = NULL;
	gboolean local = false;
	const GOptionEntry options[] = {
		OPTION("format", FILENAME, &format_name, "FORMAT",
			   "text, mail, json, csv, html or folded"),
		{"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
		 "Write to this file, or a track's site to DIR/", "FILE"},
		OPTION("reproduce", FILENAME, &reproduce, "DIR",
			   "Write files that repeat it with psql and pgbench"),
		OPTION("local-details", NONE, &local, NULL,
			   "Show paths, hosts and the kernel's command line"),
		{0}};
	const Syntax syntax = {
		.usage = "report [ID]",
		.summary =
			"Shows a stored result again: the latest, or the one whose id "
			"starts with ID.",
		.example = "pgdyno report -o result.html",
		.max_args = 1,
		.own_options = options};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	int format = args ? choose_format(format_name, output, error) : -1;
	g_autoptr(json_t) stored = format >= 0 ? load_result(args[0], error) : NULL;
	g_autoptr(json_t) whole = stored ? document_of(stored, error) : NULL;
	bool is_site = output && (g_str_has_suffix(output, "/") ||
							  g_file_test(output, G_FILE_TEST_IS_DIR));
	bool keeps_all =
		local || (!is_site && (format == FORMAT_JSON || format == FORMAT_CSV));
	g_autoptr(json_t) result = NULL;
	g_autoptr(json_t) document = NULL;
	g_autofree char *text = NULL;

	if (!whole)
		return false;
	if (reproduce && (format_name || output))
		return refuse(error, "--reproduce cannot be used with --format or -o");
	if (is_site && format_name && format != FORMAT_HTML)
		return refuse(error, "\"%s\" is a directory, for a site in HTML",
					  output) ||
			   error_hint(error, "leave out --format, or name a file");
	result = keeps_all ? json_incref(stored) : redact(stored, stored);
	document = keeps_all ? json_incref(whole) : redact(stored, whole);
	if (reproduce)
		return reproduction_write(result, document, reproduce, error);
	if (is_site)
		return site_write(result, document, output, error);
	text = render(result, document, format,
				  output ? WRITER_FILE : WRITER_STDOUT, error);
	return text && (output ? file_save(output, text, strlen(text), error)
						   : print_text(text, error));
}
