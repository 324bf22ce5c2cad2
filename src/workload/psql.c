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
#include "workload/psql_session.h"

#define CONVERTED_SUFFIX ".pgdyno-sql"

typedef struct Runner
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
} Runner;

static void
runner_clear(Runner *runner)
{
	if (runner->dir)
		tree_remove(runner->dir, NULL);
	g_free(runner->dir);
	g_free(runner->root);
	g_free(runner->directory);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Runner, runner_clear)

static bool
make_copies(Runner *runner, GError **error)
{
	if (!runner->copied)
		runner->copied = setup_copy_to(runner->setup, runner->root, error);
	return runner->copied;
}

/* Not in the cluster's directory: a server under test must not change them. */
static bool
prepare(Runner *runner, GError **error)
{
	const Setup *setup = runner->setup;
	g_autofree char *dir = path_join(runner->cluster->scratch, "psql-XXXXXX");

	if (!g_mkdtemp(dir))
		return fail_errno(error, "create directory", dir);
	runner->dir = g_steal_pointer(&dir);
	runner->root = path_join(runner->dir, "copy");
	runner->in_place = setup_is_in_place(setup);
	if (!runner->in_place && setup->uses_directory)
	{
		runner->directory = path_join(runner->root, setup->directory);
		if (!dir_make(runner->directory, error))
			return false;
	}
	else if (access(setup->directory, X_OK) == 0)
		runner->directory = g_strdup(setup->directory);
	return runner->in_place || make_copies(runner, error);
}

/* psql would go on to the end, and take the data of a failed COPY for SQL. */
static void
watch_dump(const char *line, void *arg)
{
	const Runner *runner = arg;
	g_autoptr(PGconn) conn = NULL;

	if (runner->errors->fatal)
		return;
	dump_errors_read(runner->errors, line);
	if (runner->errors->fatal &&
		(conn = cluster_connect(runner->cluster, NULL)))
		sql_run(conn,
				"SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
				" WHERE application_name = 'psql'",
				NULL);
}

static bool
run_dump(Runner *runner, Command command, GError **error)
{
	g_autofree char *log =
		g_strdup_printf("%s/%d.log", runner->dir, runner->sessions);
	g_autofree char *said = NULL;
	g_autofree char *last = NULL;
	bool success;

	command.log = log;
	command.on_line = watch_dump;
	command.arg = runner;
	success = command_run(&command, NULL, error);
	dump_errors_read(runner->errors, NULL);
	if (runner->errors->fatal && !error_is_interrupt(*error))
	{
		g_clear_error(error);
		return fail(error, "the dump could not be loaded" DETAIL "%s",
					runner->errors->fatal);
	}
	if (success || !(said = file_head(log)))
		return success;
	last = text_last_lines(said, 6);
	return *last && error_append(error, DETAIL "%s", last);
}

/* The user knows the files by other names than psql was given. */
static void
name_the_files(const Runner *runner, const SetupFile *file, const char *script,
			   GError *error)
{
	GString *message = g_string_new(error->message);
	g_autofree char *place = g_strconcat("psql:", script, NULL);

	g_string_replace(message, place, file->name, 0);
	g_string_replace(message, runner->root, "", 0);
	g_free(error->message);
	error->message = g_string_free(message, FALSE);
}

/* "state" is where session_add_query() is to have the session described. */
static bool
run_script(Runner *runner, const char *script, const char *state,
		   GError **error)
{
	const Cluster *cluster = runner->cluster;
	g_autofree char *psql = build_client(cluster->build, "psql");
	g_autoptr(GPtrArray) args = args_new(
		ARGV(psql, "--no-psqlrc", "--quiet", "--output=/dev/null",
			 runner->errors ? "--echo-errors" : "--set=ON_ERROR_STOP=1"));
	g_auto(GStrv) env = cluster_client_env(cluster, command_plain_env());
	Command command = {
		.dir = runner->directory, .env = env, .timeout = cluster->patience};
	const char *name;
	json_t *value;

	/* Two files must not draw the same numbers. */
	args_printf(args, "--command=SET seed TO 0.%06d", runner->sessions++);
	args_printf(args, "--file=%s", script);
	json_object_foreach(runner->variables, name, value)
		args_printf(args, "--set=%s=%s", name, json_string_value(value));
	if (!session_add_query(args, state, error))
		return false;
	command.argv = args_end(args);
	return runner->errors ? run_dump(runner, command, error)
						  : command_run(&command, NULL, error);
}

static bool
run_file(Runner *runner, SetupFile *file, GError **error)
{
	const Cluster *cluster = runner->cluster;
	g_autofree char *copy = path_join(runner->root, file->path);
	g_autofree char *parent = g_path_get_dirname(copy);
	g_autofree char *spare = g_strconcat(copy, CONVERTED_SUFFIX, NULL);
	g_autofree char *state =
		g_strdup_printf("%s/%d.state", runner->dir, runner->sessions);
	g_autoptr(DumpErrors) errors = NULL;
	const char *script;

	if (!dir_make(parent, error) ||
		!(script = setupfile_to_sql(
			  file->name, runner->in_place ? file->path : copy, spare,
			  cluster->build, cluster->patience, error)) ||
		(script == spare && runner->setup->files->len > 1 &&
		 !make_copies(runner, error)))
		return false;
	runner->errors = errors = dump_errors_new(script);
	if (!run_script(runner, script, state, error))
	{
		name_the_files(runner, file, script, *error);
		return hint_for_setup(error);
	}
	if (errors && !file->reported)
		dump_errors_report(errors, file->name);
	if (!session_conclude(cluster, state, file->name, errors != NULL,
						  !file->reported, error))
		return false;
	file->reported = true;
	return tree_remove(spare, error);
}

bool
psql_run(const Cluster *cluster, const Script *script, json_t *variables,
		 GError **error)
{
	g_auto(Runner) runner = {
		.cluster = cluster, .setup = setup_of(script), .variables = variables};

	if (!prepare(&runner, error))
		return false;
	for (guint i = 0; i < runner.setup->files->len; i++)
	{
		SetupFile *file = runner.setup->files->pdata[i];

		if (file->role == FILE_GIVEN && !run_file(&runner, file, error))
			return false;
	}
	return true;
}
