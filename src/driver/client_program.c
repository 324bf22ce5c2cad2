/*
 * client_program.c
 *	  A client program of a server's own build, such as pg_dump, as the work.
 */
#include "driver/client_program.h"

#include "common/command.h"
#include "common/sandbox.h"

struct ClientProgram
{
	GPtrArray *args;
	char **env;
	Account *account; /* NULL unless the build is confined */
	double timeout;
};

void
client_program_free(ClientProgram *program)
{
	g_ptr_array_unref(program->args);
	g_strfreev(program->env);
	g_clear_pointer(&program->account, account_free);
	g_free(program);
}

ClientProgram *
client_program_new(const Cluster *cluster, char *const *argv, double timeout,
				   GError **error)
{
	const Build *build = cluster->build;
	g_autoptr(ClientProgram) program = g_new0(ClientProgram, 1);
	g_autofree char *path = strchr(argv[0], '/')
								? g_strdup(argv[0])
								: build_program(build, argv[0]);

	program->args = strlist_new(ARGV(path));
	strlist_add(program->args, (const char *const *) argv + 1);
	program->env = build_put_first_in_path(
		build, cluster_client_env(cluster, command_plain_env()));
	program->timeout = timeout;
	if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
	{
		if (strchr(argv[0], '/'))
			refuse(error, "\"%s\" is missing, or cannot be run", path);
		else
			refuse(error, "%s has no program \"%s\"", build->spec, argv[0]);
		error_hint(error, "name one of the build's programs, such as pg_dump, "
						  "or give the path of another, as in ./dump.sh");
		return NULL;
	}
	if (build->confined &&
		!(program->account = sandbox_account(
			  ARGV(build->prefix, cluster->socket_dir), NULL, error)))
		return NULL;
	return g_steal_pointer(&program);
}

bool
client_program_run(const ClientProgram *program, GError **error)
{
	return command_run(&(Command){.argv = strlist_vector(program->args),
								  .env = program->env,
								  .account = program->account,
								  .timeout = program->timeout},
					   NULL, error);
}
