/*
 * gc.c
 *	  pgdyno gc
 */
#include "admin/gc.h"
#include "cmd/cmd.h"
#include "common/json.h"
#include "common/text.h"
#include "result/document.h"

static bool
print_summary(const json_t *summary, bool dry_run, GError **error)
{
	g_autoptr(Writer) writer = writer_new(WRITER_STDOUT);
	g_autoptr(Table) table = table_new("lr");
	g_autofree char *total = text_bytes(json_number_at(summary, "bytes"));
	json_t *item;
	size_t i;

	json_array_foreach(json_object_get(summary, "removed"), i, item)
	{
		table_row(table, ARGV(json_text_at(item, "what")));
		table_amount(table, json_number_at(item, "bytes"), "bytes");
	}
	if (json_array_size(json_object_get(summary, "removed")) > 0)
		paragraph(writer, "", "%s from pgdyno's home directory:",
				  dry_run ? "Would remove" : "Removed");
	table_render(table, writer);
	json_array_foreach(json_object_get(summary, "kept"), i, item)
		paragraph(writer, "Kept ", "%s: %s.", json_text_at(item, "what"),
				  json_text_at(item, "why"));
	paragraph(writer, "", "%s %s. Stored results are never removed.",
			  dry_run ? "Would free" : "Freed", total);
	return print_text(writer->text->str, error);
}

bool
cmd_gc(char **argv, GError **error)
{
	gboolean all = FALSE;
	gboolean dry_run = FALSE;
	gboolean json = FALSE;
	const GOptionEntry options[] = {
		OPTION("all", NONE, &all, NULL,
			   "Also remove ccache's objects, downloads and logs"),
		OPTION("dry-run", NONE, &dry_run, NULL,
			   "List what would be removed, but remove nothing"),
		OPTION("json", NONE, &json, NULL, "Print the list as JSON"),
		{0}};
	const Syntax syntax = {
		.usage = "gc",
		.summary =
			"Removes the builds that no cluster or command uses, and what "
			"killed commands\nleft behind. It never removes a result.",
		.example = "pgdyno gc --dry-run",
		.own_options = options};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	g_autoptr(json_t) summary = args ? gc_run(all, dry_run, error) : NULL;

	if (!summary)
		return false;
	summary = document_new(summary);
	return json ? print_json(summary, error)
				: print_summary(summary, dry_run, error);
}
