/*
 * slurm_job.c
 *	  One cell of a job array, on a node.
 *
 * A job runs the ordinary loop, in a home of its own on the node.  Its result
 * appears by one rename, and only when it is complete, so a job that is
 * requeued leaves nothing behind that could count twice.
 */
#include "remote/slurm_job.h"

#include <stdio.h>

#include "analysis/comparison.h"
#include "common/console.h"
#include "common/files.h"
#include "common/json.h"
#include "explain/explanation.h"
#include "measure/loop.h"
#include "remote/serialize.h"
#include "remote/slurm.h"
#include "remote/slurm_dir.h"
#include "store/export.h"
#include "store/records.h"
#include "workload/metric_table.h"

static Experiment *
experiment_of(const json_t *description, int task, Deserializer *deserializer,
			  GError **error)
{
	g_autoptr(Experiment) experiment =
		experiment_new(json_text_at(description, "kind"));
	const json_t *cells = json_object_get(description, "cells");

	if (task < 0 || !json_array_get(cells, task))
	{
		refuse(error,
			   "SLURM_ARRAY_TASK_ID does not name a cell of this job array");
		return NULL;
	}
	if (!deserialize_cell(deserializer, experiment, json_array_get(cells, task),
						  error))
		return NULL;
	metric_copy_definition(experiment->definition, description);
	if (json_is_number(json_object_get(description, "margin")))
		comparison_configure(experiment, json_number_at(description, "margin"),
							 0);
	json_put_number(experiment->definition, "family",
					(double) json_array_size(cells));
	experiment->method =
		deserialize_method(json_object_get(description, "method"));
	experiment->explains =
		json_is_true(json_object_get(description, "explains"));
	experiment->needs_counts = explanation_needs_counts;
	experiment->min_rounds = (int) json_number_at(description, "min_rounds");
	experiment->max_rounds = (int) json_number_at(description, "max_rounds");
	experiment->budget = json_number_at(description, "budget");
	return g_steal_pointer(&experiment);
}

char *
slurm_job_make_home(GError **error)
{
	const char *chosen = g_getenv("PGDYNO_SCRATCH");
	const char *parent = chosen && *chosen ? chosen : g_get_tmp_dir();
	g_autofree char *home = path_join(parent, "pgdyno-job-XXXXXX");

	if (path_is_networked(parent))
	{
		refuse(error, "\"%s\" is on a network file system", parent);
		error_hint(error,
				   "set PGDYNO_SCRATCH to a directory on the nodes' own disks");
	}
	else if (!g_mkdtemp_full(home, 0755))
		fail_errno(error, "create a directory in", parent);
	else if (g_setenv("PGDYNO_HOME", home, TRUE))
		return g_steal_pointer(&home);
	return NULL;
}

static bool
measure(const Experiment *experiment, const char *path, GError **error)
{
	g_autoptr(Runner) runner = runner_local();
	g_autoptr(json_t) result = loop_run(experiment, runner, error);
	g_autofree char *draft =
		g_strdup_printf("%s.%s.%d", path, g_get_host_name(), getpid());

	if (!result)
		return false;
	json_object_set_new(json_array_get(result_get(result, cells), 0), "job",
						slurm_describe_job());
	return export_write(draft, result, error) && tree_flush(draft, error) &&
		   (rename(draft, path) == 0 || fail_errno(error, "create", path));
}

bool
slurm_job_run(const char *dir, GError **error)
{
	g_autofree char *description_path = path_join(dir, SLURM_DIR_FILE);
	g_autofree char *path = slurm_dir_result(dir, slurm_task());
	g_autoptr(json_t) description =
		json_read_versioned(description_path, SLURM_DIR_FORMAT, error);
	g_autoptr(Deserializer) deserializer = deserializer_new();
	g_autoptr(Experiment) experiment =
		description
			? experiment_of(description, slurm_task(), deserializer, error)
			: NULL;
	g_autofree char *home = NULL;
	bool success;

	if (!experiment || path_exists(path))
		return experiment != NULL;
	if (!(home = slurm_job_make_home(error)))
		return false;
	console_note("measuring %s on %s",
				 ((const Cell *) experiment->cells->pdata[0])->label,
				 g_get_host_name());
	success = measure(experiment, path, error);
	return tree_remove(home, success ? error : NULL) && success;
}
