/*
 * slurm.c
 *	  pgdyno slurm
 */
#include "cmd/cmd.h"
#include "common/json.h"
#include "common/text.h"
#include "remote/slurm_array.h"
#include "result/document.h"

enum
{
	ACTION_STATUS,
	ACTION_WAIT,
	ACTION_RESUME,
	ACTION_CANCEL,
};

static bool
print_status(SlurmArray *array, bool as_json, GError **error)
{
	g_autoptr(json_t) status = slurm_array_status(array, error);
	g_autoptr(Writer) writer = writer_new(WRITER_STDOUT);
	g_autoptr(Table) table = table_new("l");
	json_t *cell;
	size_t i;

	if (!status)
		return false;
	status = document_new(status);
	paragraph(writer, "", "%s: %s", json_text_at(status, "id"),
			  json_text_at(status, "status"));
	json_array_foreach(json_object_get(status, "cells"), i, cell)
	{
		table_row(table, ARGV(json_text_at(cell, "label")));
		table_text(table, json_text_at(cell, "state"));
	}
	table_render(table, writer);
	return as_json ? print_json(status, error)
				   : print_text(writer->text->str, error);
}

bool
cmd_slurm(char **argv, GError **error)
{
	gboolean json = FALSE;
	gboolean detach = FALSE;
	const GOptionEntry options[] = {
		OPTION("detach", NONE, &detach, NULL,
			   "With resume: submit the jobs, and do not wait"),
		OPTION("json", NONE, &json, NULL, "Print JSON"),
		{0}};
	const Syntax syntax = {
		.usage = "slurm status|wait|resume|cancel [ID]",
		.summary =
			"Manages the jobs that --slurm submitted for result ID (default: "
			"the latest).\n"
			"\"status\" shows the state of each job, and \"wait\" waits and "
			"prints the report.\n"
			"\"resume\" submits the cells that have no result again, and then "
			"waits.\n"
			"\"cancel\" cancels the jobs, and keeps what they have measured.",
		.example = "pgdyno slurm wait",
		.min_args = 1,
		.max_args = 2,
		.own_options = options};
	g_auto(GStrv) args = parse_arguments(argv, &syntax, error);
	int action =
		args ? text_choose(args[0], ARGV("status", "wait", "resume", "cancel"),
						   "action", error)
			 : -1;
	g_autoptr(SlurmArray) array =
		action >= 0 ? slurm_array_open(args[1], error) : NULL;
	g_autoptr(json_t) result = NULL;
	g_autoptr(json_t) document = NULL;

	if (!array ||
		(action == ACTION_RESUME && !slurm_array_submit(array, error)))
		return false;
	if (action == ACTION_CANCEL)
		return slurm_array_cancel(array, error);
	if (action == ACTION_STATUS || detach)
		return print_status(array, json, error);
	if (!slurm_array_wait(array, error) ||
		!(result = slurm_array_result(array, error)))
		return false;
	document = print_result(result, json, error);
	return document && result_check_outcome(document, error);
}
