/*
 * slurm_dir.c
 *	  The shared directory of a job array.
 */
#include "remote/slurm_dir.h"

#include "common/home.h"
#include "common/json.h"
#include "common/mirror.h"
#include "remote/build_transfer.h"
#include "remote/serialize.h"
#include "workload/metric_table.h"

char *
slurm_dir_parent(GError **error)
{
	const char *chosen = g_getenv("PGDYNO_SHARED");

	return chosen && *chosen ? g_canonicalize_filename(chosen, NULL)
							 : home_dir("campaigns", error);
}

char *
slurm_dir_result(const char *dir, size_t cell)
{
	return g_strdup_printf("%s/%zu.json.gz", dir, cell);
}

char *
slurm_dir_log(const char *dir, size_t cell)
{
	return g_strdup_printf("%s/%zu.log", dir, cell);
}

/* A copy, since the cache may drop a build while its jobs are in the queue */
static char *
copy_build(const Build *build, void *dir, GError **error)
{
	g_autofree char *stamp = build_transfer_stamp(build->prefix);
	g_autofree char *copy = g_strconcat(dir, "/build-", stamp, NULL);

	if (build_transfer_release(build))
		return g_strdup(build->prefix);
	return tree_mirror(build->prefix, copy, error) ? g_steal_pointer(&copy)
												   : NULL;
}

/* The jobs run a copy of pgdyno, so that an upgrade does not affect them. */
static bool
write_programs(const char *dir, GError **error)
{
	g_autoptr(GMappedFile) program =
		g_mapped_file_new("/proc/self/exe", FALSE, error);
	g_autofree char *copy = path_join(dir, "pgdyno");
	g_autofree char *script = path_join(dir, SLURM_DIR_SCRIPT);

	return program &&
		   g_file_set_contents_full(copy, g_mapped_file_get_contents(program),
									(gssize) g_mapped_file_get_length(program),
									G_FILE_SET_CONTENTS_CONSISTENT, 0755,
									error) &&
		   file_write(script, "#!/bin/sh\nexec ./pgdyno agent --job .\n", 0755,
					  error);
}

bool
slurm_dir_write(const char *dir, const Experiment *experiment, GError **error)
{
	g_autofree char *path = path_join(dir, SLURM_DIR_FILE);
	g_autoptr(json_t) prefixes = json_object();
	g_autoptr(json_t) description = json_pack(
		"{s:i, s:s, s:o, s:o, s:b, s:i, s:i, s:f}", "format", SLURM_DIR_FORMAT,
		"kind", experiment->kind, "method",
		serialize_method(&experiment->method), "margin",
		json_from_number(json_number_at(experiment->definition, "margin")),
		"explains", experiment->explains, "min_rounds", experiment->min_rounds,
		"max_rounds", experiment->max_rounds, "budget",
		experiment->budget / experiment->cells->len);

	metric_copy_definition(description, experiment->definition);
	if (!dir_make(dir, error))
		return false;
	for (guint i = 0; i < experiment->cells->len; i++)
	{
		if (!build_transfer_cell(experiment->cells->pdata[i], prefixes,
								 copy_build, (char *) dir, error))
			return false;
		json_append_at(description, "cells",
					   serialize_cell(experiment->cells->pdata[i], prefixes));
	}
	return write_programs(dir, error) &&
		   json_write_file(path, description, error) && tree_flush(dir, error);
}
