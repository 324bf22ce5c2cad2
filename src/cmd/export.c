/*
 * export.c
 *	  pgdyno export
 */
#include "store/export.h"
#include "cmd/cmd.h"
#include "common/json.h"
#include "store/records.h"

bool
cmd_export(char **argv, GError **error)
{
	g_autofree char *output = NULL;
	const GOptionEntry options[] = {
		{"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
		 "Write to this file (default: pgdyno-ID.json.gz)", "FILE"},
		{0}};
	const Syntax syntax = {.usage = "export [ID]",
						   .summary =
							   "Packs a stored result, by default the latest, "
							   "into one file, and prints its name.",
						   .example = "pgdyno export -o slowdown.json.gz",
						   .max_args = 1,
						   .own_options = options};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	g_autoptr(json_t) result = args ? load_result(args[0], error) : NULL;
	g_autofree char *line = NULL;

	if (!result)
		return false;
	if (!output)
		output = g_strdup_printf("pgdyno-%s.json.gz", result_get(result, id));
	line = g_strconcat(output, "\n", NULL);
	return export_write(output, result, error) && print_text(line, error);
}
