/*
 * slurm_commands.c
 *	  Whole commands of pgdyno, run as the jobs of a Slurm array.
 *
 * Unlike the job of a cell, such a job builds too.  It needs pgdyno's data
 * files for that, so it runs the installed pgdyno and not a copy.
 */
#include "remote/slurm_commands.h"

#include <stdio.h>

#include "common/command.h"
#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "remote/slurm.h"
#include "remote/slurm_dir.h"
#include "remote/slurm_job.h"
#include "store/export.h"

#define COMMANDS_FILE "commands.json"
#define COMMANDS_FORMAT 1

typedef struct Array
{
	const char *name;
	const char *dir;
	size_t jobs;
} Array;

/* The jobs that have no result yet */
typedef struct Missing
{
	int queued;
	GPtrArray *ended; /* their numbers, as text */
	bool may_lag;	  /* one of those ended well */
} Missing;

static void
missing_clear(Missing *missing)
{
	g_clear_pointer(&missing->ended, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Missing, missing_clear)

static char *
dir_of(const char *name, GError **error)
{
	g_autofree char *parent = slurm_dir_parent(error);

	return parent ? path_join(parent, name) : NULL;
}

/* The commands come last, since they say that the directory is whole. */
static bool
write_dir(const char *dir, const json_t *commands, GError **error)
{
	g_autofree char *path = path_join(dir, COMMANDS_FILE);
	g_autofree char *link = path_join(dir, "pgdyno");
	g_autofree char *script = path_join(dir, SLURM_DIR_SCRIPT);
	g_autofree char *current = g_get_current_dir();
	g_autoptr(json_t) description =
		json_pack("{s:i, s:o, s:O}", "format", COMMANDS_FORMAT, "directory",
				  json_from_bytes(current), "commands", commands);

	return tree_remove(dir, error) && dir_make(dir, error) &&
		   (symlink(own_program(), link) == 0 ||
			fail_errno(error, "create link", link)) &&
		   file_write(script, "#!/bin/sh\nexec ./pgdyno agent --commands .\n",
					  0755, error) &&
		   json_write_file(path, description, error);
}

/* The queue is read first: a job that had ended by then has left its file. */
static bool
find_missing(const Array *array, Missing *missing, GError **error)
{
	g_autoptr(json_t) states = slurm_states(array->name, error);

	missing->ended = strlist_new(NULL);
	for (size_t job = 0; states && job < array->jobs; job++)
	{
		g_autofree char *path = slurm_dir_result(array->dir, job);
		g_autofree char *task = g_strdup_printf("%zu", job);

		if (path_exists(path))
			continue;
		if (slurm_has_ended(json_text_at(states, task)))
			strlist_add(missing->ended, ARGV(task));
		else
			missing->queued++;
		missing->may_lag |= streq(json_text_at(states, task), "COMPLETED");
	}
	return states != NULL;
}

/* Gives the number of jobs that have no result. */
static bool
submit(const Array *array, const HostOptions *options, int *left,
	   GError **error)
{
	g_auto(Missing) missing = {0};
	g_autofree char *script = path_join(array->dir, SLURM_DIR_SCRIPT);
	g_autofree char *tasks = NULL;

	if (!find_missing(array, &missing, error))
		return false;
	*left = missing.queued + (int) missing.ended->len;
	if (missing.ended->len == 0)
		return true;
	tasks = g_strjoinv(",", (char **) strlist_vector(missing.ended));
	if (!slurm_submit(array->name, array->dir, script, tasks,
					  (const char *const *) options->sbatch_words, error))
		return false;
	console_note("submitted %u job%s named %s; they keep running if this "
				 "command ends",
				 missing.ended->len, plural(missing.ended->len), array->name);
	return true;
}

static bool
fail_ended(const Array *array, const GPtrArray *ended, GError **error)
{
	g_autofree char *path =
		slurm_dir_log(array->dir, g_ascii_strtoull(ended->pdata[0], NULL, 10));
	g_autofree char *log = file_peek(path);
	g_autofree char *tail = text_last_lines(log ? log : "", 8);

	fail(error, "%u of %zu jobs ended with no result", ended->len, array->jobs);
	if (*tail)
		error_detail(error, "%s", tail);
	else
		error_hint(error, "the nodes must share PGDYNO_SHARED, pgdyno itself "
						  "and the files that the command names");
	return error_hint(error,
					  "the same command submits those jobs again; removing "
					  "\"%s\" gives up all of them",
					  array->dir);
}

static bool
await_jobs(const Array *array, GError **error)
{
	double start = clock_seconds();
	double last_seen_running = start;

	for (;;)
	{
		g_auto(Missing) missing = {0};
		bool is_recent =
			clock_seconds() - last_seen_running < SLURM_LAG_SECONDS;

		if (!find_missing(array, &missing, is_recent ? NULL : error))
		{
			if (!is_recent)
				return false;
		}
		else if (missing.queued > 0)
		{
			last_seen_running = clock_seconds();
			console_progress("waiting for %d of %zu jobs", missing.queued,
							 array->jobs);
		}
		else if (missing.ended->len == 0)
			return true;
		else if (!missing.may_lag || !is_recent)
			return fail_ended(array, missing.ended, error);
		if (!slurm_pause(clock_seconds() - start, error))
			return false;
	}
}

json_t *
slurm_commands_run(const char *name, const json_t *commands,
				   const HostOptions *options, GError **error)
{
	g_autofree char *dir = dir_of(name, error);
	g_autofree char *path = dir ? path_join(dir, COMMANDS_FILE) : NULL;
	g_autoptr(json_t) description = NULL;
	g_autoptr(json_t) results = json_array();
	Array array = {name, dir, 0};
	int left;

	if (!dir || (!path_exists(path) && !write_dir(dir, commands, error)) ||
		!(description = json_read_versioned(path, COMMANDS_FORMAT, error)))
		return NULL;
	array.jobs = json_array_size(json_object_get(description, "commands"));
	if (!submit(&array, options, &left, error))
		return NULL;
	if (left > 0 && options->detach)
		return g_steal_pointer(&results);
	if (left > 0 && !await_jobs(&array, error))
		return NULL;
	for (size_t job = 0; job < array.jobs; job++)
	{
		g_autofree char *file = slurm_dir_result(dir, job);

		if (json_array_append_new(results, export_read(file, error)) != 0)
			return NULL;
	}
	return g_steal_pointer(&results);
}

bool
slurm_commands_remove(const char *name, GError **error)
{
	g_autofree char *dir = dir_of(name, error);
	g_autofree char *path = dir ? path_join(dir, COMMANDS_FILE) : NULL;

	if (!dir || !tree_remove(path, error))
		return false;

	/* A job that is still exiting may hold its log open. */
	tree_remove(dir, NULL);
	return true;
}

/* The result appears by one rename, so a job that is requeued does no harm. */
static bool
run_and_export(const json_t *description, const char *dir, GError **error)
{
	const json_t *words =
		json_array_get(json_object_get(description, "commands"), slurm_task());
	g_autofree char *directory =
		json_to_bytes(json_object_get(description, "directory"));
	g_autofree char *log = slurm_dir_log(dir, slurm_task());
	g_autofree char *path = slurm_dir_result(dir, slurm_task());
	g_autofree char *draft =
		g_strdup_printf("%s.%s.%d", path, g_get_host_name(), getpid());
	g_autoptr(GPtrArray) argv = strlist_new(ARGV(own_program()));

	for (size_t i = 0; i < json_array_size(words); i++)
		g_ptr_array_add(argv, json_to_bytes(json_array_get(words, i)));
	return command_run(&(Command){.argv = strlist_vector(argv),
								  .dir = directory,
								  .log = log},
					   NULL, error) &&
		   command_run(
			   &(Command){.argv = ARGV(own_program(), "export", "-o", draft)},
			   NULL, error) &&
		   tree_flush(draft, error) &&
		   (rename(draft, path) == 0 || fail_errno(error, "create", path));
}

bool
slurm_commands_run_job(const char *dir, GError **error)
{
	g_autofree char *absolute = g_canonicalize_filename(dir, NULL);
	g_autofree char *path = path_join(dir, COMMANDS_FILE);
	g_autoptr(json_t) description =
		json_read_versioned(path, COMMANDS_FORMAT, error);
	g_autofree char *home = NULL;
	bool success;

	if (description &&
		!json_array_get(json_object_get(description, "commands"), slurm_task()))
		return refuse(
			error, "SLURM_ARRAY_TASK_ID does not name a job of this job array");
	if (!description || !(home = slurm_job_make_home(error)))
		return false;
	success = run_and_export(description, absolute, error);
	return tree_remove(home, success ? error : NULL) && success;
}
