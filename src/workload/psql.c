/*
 * psql.c
 *	  Running a set-up with a build's psql.
 *
 * psql reads the files where they lie, so that \i, \ir and \copy mean what they
 * always do.  If one is not there as it was, or has to be converted, psql gets
 * a tree of copies in which the relative names lead to the same files.
 */
#include "workload/psql.h"

#include "common/command.h"
#include "common/files.h"
#include "common/text.h"
#include "driver/hints.h"
#include "workload/dump_errors.h"
#include "workload/dump_filter.h"
#include "workload/psql_session.h"

#define CONVERTED_SUFFIX ".pgdyno-sql"

typedef struct PsqlRun
{
	const Cluster *cluster;
	const Setup *setup;
	json_t *variables;
	char *dir;		 /* ours alone, and removed afterwards */
	char *root;		 /* of the copies */
	char *directory; /* for psql to start in, or NULL */
	bool in_place;
	bool copied;
	int sessions;
	DumpErrors *errors; /* of the file that is running, if that is a dump */
} PsqlRun;

static void
psql_run_clear(PsqlRun *run)
{
	if (run->dir)
		tree_remove(run->dir, NULL);
	g_free(run->dir);
	g_free(run->root);
	g_free(run->directory);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PsqlRun, psql_run_clear)

static bool
make_copies(PsqlRun *run, GError **error)
{
	if (!run->copied)
		run->copied = setup_copy_to(run->setup, run->root, error);
	return run->copied;
}

/* Not in the cluster's directory: a server under test must not change them. */
static bool
prepare(PsqlRun *run, GError **error)
{
	const Setup *setup = run->setup;
	g_autofree char *dir = path_join(run->cluster->scratch, "psql-XXXXXX");

	if (!g_mkdtemp(dir))
		return fail_errno(error, "create directory", dir);
	run->dir = g_steal_pointer(&dir);
	run->root = path_join(run->dir, "copy");
	run->in_place = setup_is_in_place(setup);
	if (!run->in_place && setup->uses_directory)
	{
		run->directory = path_join(run->root, setup->directory);
		if (!dir_make(run->directory, error))
			return false;
	}
	else if (access(setup->directory, X_OK) == 0)
		run->directory = g_strdup(setup->directory);
	return run->in_place || make_copies(run, error);
}

/* psql would go on to the end, and take the data of a failed COPY for SQL. */
static void
watch_dump(const char *line, void *arg)
{
	const PsqlRun *run = arg;
	g_autoptr(PGconn) conn = NULL;

	if (run->errors->fatal)
		return;
	dump_errors_read(run->errors, line);
	if (run->errors->fatal && (conn = cluster_connect(run->cluster, NULL)))
		sql_run(conn,
				"SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
				" WHERE application_name = 'psql'",
				NULL);
}

static bool
run_dump(PsqlRun *run, Command command, GError **error)
{
	g_autofree char *log =
		g_strdup_printf("%s/%d.log", run->dir, run->sessions);
	g_autofree char *said = NULL;
	g_autofree char *last = NULL;
	bool success;

	command.log = log;
	command.on_line = watch_dump;
	command.arg = run;
	success = command_run(&command, NULL, error);
	dump_errors_read(run->errors, NULL);
	if (run->errors->fatal && !error_is_interrupt(*error))
	{
		g_clear_error(error);
		return fail(error, "the dump could not be loaded") ||
			   error_detail(error, "%s", run->errors->fatal);
	}
	if (success || !(said = file_head(log)))
		return success;
	last = text_last_lines(said, 6);
	return *last && error_detail(error, "%s", last);
}

/* The user knows the files by other names than psql was given. */
static void
name_the_files(const PsqlRun *run, const SetupFile *file, const char *script,
			   const GError *error)
{
	const GPtrArray *details = error_fields(error)->details;
	g_autofree char *place = g_strconcat("psql:", script, NULL);

	for (guint i = 0; i < details->len; i++)
	{
		GString *detail = g_string_new(details->pdata[i]);

		g_string_replace(detail, place, file->name, 0);
		g_string_replace(detail, run->root, "", 0);
		g_free(details->pdata[i]);
		details->pdata[i] = g_string_free(detail, FALSE);
	}
}

/* "state" is where session_add_query() is to have the session described. */
static bool
run_script(PsqlRun *run, const char *script, const char *state, GError **error)
{
	const Cluster *cluster = run->cluster;
	g_autofree char *psql = build_client(cluster->build, "psql");
	g_autoptr(GPtrArray) args = strlist_new(
		ARGV(psql, "--no-psqlrc", "--quiet", "--output=/dev/null",
			 run->errors ? "--echo-errors" : "--set=ON_ERROR_STOP=1"));
	g_auto(GStrv) env = cluster_client_env(cluster, command_plain_env());
	Command command = {
		.dir = run->directory, .env = env, .timeout = cluster->timeout};
	const char *name;
	json_t *value;

	/* Two files must not draw the same numbers. */
	strlist_printf(args, "--command=SET seed TO 0.%06d", run->sessions++);
	strlist_printf(args, "--file=%s", script);
	json_object_foreach(run->variables, name, value)
		strlist_printf(args, "--set=%s=%s", name, json_string_value(value));
	if (!session_add_query(args, state, error))
		return false;
	command.argv = strlist_vector(args);
	return run->errors ? run_dump(run, command, error)
					   : command_run(&command, NULL, error);
}

static bool
run_file(PsqlRun *run, SetupFile *file, GError **error)
{
	const Cluster *cluster = run->cluster;
	g_autofree char *copy = path_join(run->root, file->path);
	g_autofree char *parent = g_path_get_dirname(copy);
	g_autofree char *converted = g_strconcat(copy, CONVERTED_SUFFIX, NULL);
	g_autofree char *state =
		g_strdup_printf("%s/%d.state", run->dir, run->sessions);
	g_autoptr(DumpErrors) errors = NULL;
	const char *script;

	if (!dir_make(parent, error) ||
		!(script = setup_file_to_sql(file, run->in_place ? file->path : copy,
									 converted, cluster->build,
									 cluster->timeout, error)))
		return false;
	run->errors = errors = dump_errors_new(script);
	if (errors && !cluster->build->has_dyno &&
		!(script = dump_without_bench_data(script, converted, error)))
		return false;

	/* \ir in a converted script looks beside the copy. */
	if (script == converted && run->setup->files->len > 1 &&
		!make_copies(run, error))
		return false;
	if (!run_script(run, script, state, error))
	{
		name_the_files(run, file, script, *error);
		return hint_for_setup(error);
	}
	if (errors && !file->reported)
		dump_errors_report(errors, file->name);
	if (!session_check_state(cluster, state, file->name, errors != NULL,
							 !file->reported, error))
		return false;
	file->reported = true;
	return tree_remove(converted, error);
}

bool
psql_run(const Cluster *cluster, const Setup *setup, json_t *variables,
		 GError **error)
{
	g_auto(PsqlRun) run = {
		.cluster = cluster, .setup = setup, .variables = variables};

	if (!prepare(&run, error))
		return false;
	for (guint i = 0; i < setup->files->len; i++)
	{
		SetupFile *file = setup->files->pdata[i];

		if (file->role == FILE_GIVEN && !run_file(&run, file, error))
			return false;
	}
	return true;
}
