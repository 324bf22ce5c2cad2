/*
 * workloads.c
 *	  pgdyno workloads
 */
#include "cmd/cmd.h"
#include "common/json.h"
#include "measure/counter.h"
#include "result/document.h"
#include "workload/suite.h"

#define NAME_COLUMNS 26

static json_t *
describe(const Workload *workload)
{
	json_t *entry = json_object();
	g_autofree char *folder = g_path_get_dirname(workload->file);

	json_put_text(entry, "name", workload->name);
	json_put_text(entry, "area", workload->area);
	json_put_text(entry, "title", workload->title);
	json_put_text(entry, "needs", workload->needs);
	json_put_flag(entry, "always_timed", counter_misses_cost(workload));
	json_put_text(entry, "folder", folder);
	return entry;
}

static bool
print_list(const GPtrArray *workloads, GError **error)
{
	g_autoptr(Writer) writer = writer_new(WRITER_STDOUT);
	const char *area = NULL;

	for (guint i = 0; i < workloads->len; i++)
	{
		const Workload *workload = workloads->pdata[i];
		g_autofree char *lead =
			g_strdup_printf("  %-*s ", NAME_COLUMNS, workload->name);

		if (!streq(area, workload->area))
		{
			if (area)
				writer_section(writer, NULL);
			paragraph(writer, "", "%s", area = workload->area);
		}
		paragraph(writer, lead, "%s%s%s",
				  workload->title ? workload->title : "-",
				  workload->needs ? "; needs " : "",
				  workload->needs ? workload->needs : "");
	}
	return print_text(writer->text->str, error);
}

static int
compare_areas(const void *a, const void *b)
{
	return strcmp((*(Workload *const *) a)->area,
				  (*(Workload *const *) b)->area);
}

bool
cmd_workloads(char **argv, GError **error)
{
	g_auto(GStrv) areas = NULL;
	g_auto(GStrv) dirs = NULL;
	gboolean json = FALSE;
	const GOptionEntry options[] = {
		OPTION("area", FILENAME_ARRAY, &areas, "NAME",
			   "List only this area (repeatable)"),
		OPTION("suite", FILENAME_ARRAY, &dirs, "DIR",
			   "Add these workloads to the suite (repeatable)"),
		OPTION("json", NONE, &json, NULL, "Print the list as JSON"),
		{0}};
	const Syntax syntax = {
		.usage = "workloads",
		.summary = "Lists the suite by area, with what each workload runs. -w "
				   "takes any of these\nnames and areas.",
		.example = "pgdyno workloads --area sorts",
		.own_options = options};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	g_autoptr(Suite) suite = args ? suite_open(dirs, error) : NULL;
	g_autoptr(GPtrArray) workloads = workloads_new(NULL);
	g_autoptr(json_t) document = document_new(json_pack("{s:[]}", "workloads"));

	if (!suite || !suite_load_areas(suite, areas, workloads, error))
		return false;
	g_ptr_array_sort(workloads, compare_areas);
	if (!json)
		return print_list(workloads, error);
	for (guint i = 0; i < workloads->len; i++)
		json_append_at(document, "workloads", describe(workloads->pdata[i]));
	return print_json(document, error);
}
