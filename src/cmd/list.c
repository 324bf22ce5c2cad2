/*
 * list.c
 *	  pgdyno list
 */
#include "cmd/cmd.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "report/parts.h"
#include "result/document.h"
#include "store/store.h"
#include "workload/lookup.h"

#define DEFAULT_LIMIT 20

/* What was measured, where a headline does not say */
static char *
subject_of(const json_t *document)
{
	const json_t *cell =
		json_object_get(document, "sides")
			? document
			: json_array_get(json_object_get(document, "cells"), 0);
	const char *series =
		json_text_at(json_object_get(document, "series"), "description");
	const char *specs[2] = {0};

	for (int side = 0; side < report_sides(cell); side++)
		specs[side] =
			json_text_at(side_get(report_side(cell, side), build), "spec");
	if (series || !specs[0])
		return g_strdup(series ? series : json_text_at(document, "label"));
	return specs[1] ? g_strdup_printf("A: %s, B: %s", specs[0], specs[1])
					: g_strdup(specs[0]);
}

/* One result that cannot be read must not hide the others. */
static json_t *
entry_of(Store *store, const char *id)
{
	g_autoptr(GError) problem = NULL;
	g_autoptr(json_t) result = store_load_brief(store, id, &problem);
	g_autoptr(json_t) document = result ? document_of(result, &problem) : NULL;
	g_autoptr(Writer) writer = writer_new(WRITER_FILE);
	g_autofree char *subject = subject_of(document);
	json_t *entry = json_pack("{s:s}", "id", id);

	if (document)
		report_findings(document, writer);
	else
		writer_headline(writer, STYLE_WORSE, "%.*s",
						(int) strcspn(problem->message, "\n"),
						problem->message);
	json_copy_fields(entry, result,
					 ARGV("kind", "created", "status", "imported"));
	json_put_text(entry, "summary", writer->headlines->str);
	json_put_text(entry, "subject", subject);
	return entry;
}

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
	g_autoptr(Store) store = NULL;
	g_auto(GStrv) ids = NULL;
	g_autoptr(json_t) document = document_new(json_pack("{s:[]}", "results"));

	if (args && workloads)
		return list_workloads(json, error);
	if (args && limit < 1)
		return refuse(error, "--limit must be 1 or more") ||
			   error_hint(error, "--all shows all");
	if (!args || !(store = store_open(error)) ||
		!(ids = store_list(store, all ? 0 : limit, error)))
		return false;
	if (!*ids && !json)
		console_note("there are no results yet; try: pgdyno replay copy-ring");

	/* Each result is analysed anew, so a long list is printed as it is made. */
	for (char **id = ids; *id; id++)
	{
		g_autoptr(json_t) entry = entry_of(store, *id);

		if (json)
			json_array_append(json_object_get(document, "results"), entry);
		if (!(json || print_entry(entry, error)) || !interrupt_check(error))
			return false;
	}
	return !json || print_json(document, error);
}
