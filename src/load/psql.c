/*
 * psql.c
 *	  Running a script with a build's psql.
 */
#include "load/psql.h"

#include "common/command.h"

/* psql was given the text, already decoded, and knows no name for it. */
static void
name_the_script(const Script *script, GError *error)
{
	GString *message = g_string_new(error->message);

	g_string_replace(message, "psql:<stdin>", script->name, 0);
	g_free(error->message);
	error->message = g_string_free(message, FALSE);
}

bool
psql_run(const Cluster *cluster, const Script *script, json_t *variables,
		 GError **error)
{
	g_autofree char *psql = build_client(cluster->build, "psql");
	g_autoptr(GPtrArray) args =
		args_new(ARGV(psql, "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1",
					  "--command=SET seed TO 0", "--file=-"));
	g_auto(GStrv) env = cluster_client_env(cluster, command_plain_env());
	const char *name;
	json_t *value;

	json_object_foreach(variables, name, value)
		args_printf(args, "--set=%s=%s", name, json_string_value(value));
	if (command_run(&(Command){.argv = args_end(args),
							   .env = env,
							   .input = script->text,
							   .timeout = cluster->patience},
					NULL, error))
		return true;
	name_the_script(script, *error);
	return false;
}
