/*
 * list.c
 *	  pgdyno list
 */
#include "cmd/cmd.h"
#include "common/console.h"
#include "common/json.h"
#include "report/parts.h"
#include "result/document.h"
#include "result/listing.h"
#include "workload/lookup.h"

#define DEFAULT_LIMIT 20

static bool
print_entry(const json_t *entry, GError **error)
{
	g_autoptr(Writer) writer = writer_new(WRITER_STDOUT);
	const char *status = json_text_at(entry, "status");
	const char *subject = json_text_at(entry, "subject");
	const char *kind = json_text_at(entry, "kind");
	g_autofree char *lead = g_strdup_printf(
		"%s  %-8s  ", json_text_at(entry, "id"), kind ? kind : "");
	g_autoptr(GString) more = g_string_new(subject);

	if (status && !streq(status, "complete"))
		g_string_append_printf(more, "%s%s", more->len ? "; " : "", status);
	if (json_text_at(entry, "imported"))
		g_string_append_printf(more, "%simported", more->len ? "; " : "");
	paragraph(writer, lead, more->len ? "%s [%s]" : "%s%s",
			  json_text_at(entry, "summary"), more->str);
	return print_text(writer->text->str, error);
}

typedef struct List
{
	json_t *entries;
	bool prints; /* as it goes, since results may have to be analysed */
} List;

static bool
add_entry(json_t *entry, void *arg, GError **error)
{
	const List *list = arg;

	json_array_append(list->entries, entry);
	return !list->prints || print_entry(entry, error);
}

static bool
list_workloads(bool as_json, GError **error)
{
	g_autoptr(GPtrArray) names = lookup_bench_names(WORKLOAD_FILE);
	g_autoptr(json_t) document = document_new(json_pack(
		"{s:o}", "workloads", json_from_strings(strlist_vector(names))));
	g_autoptr(Writer) writer = writer_new(WRITER_STDOUT);

	for (guint i = 0; i < names->len; i++)
		verbatim(writer, "", names->pdata[i]);
	return as_json ? print_json(document, error)
				   : print_text(writer->text->str, error);
}

bool
cmd_list(char **argv, GError **error)
{
	int limit = DEFAULT_LIMIT;
	gboolean all = FALSE;
	gboolean workloads = FALSE;
	gboolean json = FALSE;
	const GOptionEntry options[] = {
		{"limit", 'n', 0, G_OPTION_ARG_INT, &limit,
		 "Show this many (default: 20)", "N"},
		OPTION("all", NONE, &all, NULL, "Show all"),
		OPTION("workloads", NONE, &workloads, NULL,
			   "List the workloads instead"),
		OPTION("json", NONE, &json, NULL, "Print the list as JSON"),
		{0}};
	const Syntax syntax = {.usage = "list",
						   .summary = "Lists the stored results, newest first.",
						   .example = "pgdyno list -n 5",
						   .own_options = options};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	g_autoptr(json_t) document = document_new(json_pack("{s:[]}", "results"));
	List list = {json_object_get(document, "results"), !json};

	if (args && workloads)
		return list_workloads(json, error);
	if (args && limit < 1)
		return refuse(error, "--limit must be 1 or more") ||
			   error_hint(error, "--all shows all");
	if (!args || !listing_visit(all ? 0 : limit, add_entry, &list, error))
		return false;
	if (json_array_size(list.entries) == 0 && !json)
		console_note("there are no results yet; try: pgdyno replay copy-ring");
	return !json || print_json(document, error);
}
