/*
 * build_dirs.c
 *	  Where a build is made, and running programs there.
 */
#include "build/build_dirs.h"

#include "common/home.h"
#include "common/sandbox.h"

static char *
ccache_dir(GError **error)
{
	const char *chosen = g_getenv("CCACHE_DIR");
	g_autofree char *own = home_dir("ccache", error);

	return own ? g_canonicalize_filename(chosen && *chosen ? chosen : own, NULL)
			   : NULL;
}

/* CFLAGS, COPT and the like stay out: the cache's key would not show them. */
static char **
build_env(const BuildDirs *build_dirs, const char *ccache)
{
	char **env =
		g_environ_setenv(command_plain_env(), "CCACHE_DIR", ccache, TRUE);

	/* pg_regress and the TAP tests unset LC_ALL. */
	if (build_dirs->locale)
	{
		env = g_environ_setenv(env, "LC_ALL", build_dirs->locale, TRUE);
		env = g_environ_setenv(env, "LANG", build_dirs->locale, TRUE);
	}

	/* What an untrusted tree compiles must not get into other builds. */
	if (build_dirs->writable_dir)
	{
		env = g_environ_setenv(env, "CCACHE_READONLY", "1", TRUE);
		env = g_environ_setenv(env, "CCACHE_NOSTATS", "1", TRUE);
		env = g_environ_setenv(env, "CCACHE_TEMPDIR", build_dirs->writable_dir,
							   TRUE);
	}
	return g_environ_setenv(env, "CCACHE_NOHASHDIR", "1", TRUE);
}

static bool
run(const BuildDirs *build_dirs, Command command, char **output, GError **error)
{
	g_autofree char *ccache = ccache_dir(error);
	g_auto(GStrv) env = ccache ? build_env(build_dirs, ccache) : NULL;
	g_autoptr(Account) account = NULL;
	bool success;

	if (!env || (build_dirs->writable_dir &&
				 !(account = sandbox_account(
					   ARGV(ccache), ARGV(build_dirs->writable_dir), error))))
		return false;
	command.dir = build_dirs->tree;
	command.log = output ? NULL : build_dirs->log;
	command.env = env;
	command.account = account;
	success = command_run(&command, output, error);
	if (build_dirs->writable_dir)
		sandbox_sanitize(build_dirs->writable_dir);
	return success;
}

bool
build_dirs_run(const BuildDirs *build_dirs, Command command, GError **error)
{
	return run(build_dirs, command, NULL, error);
}

char *
build_dirs_ask(const BuildDirs *build_dirs, const char *const *argv,
			   GError **error)
{
	char *output = NULL;

	return run(build_dirs, (Command){.argv = argv}, &output, error) ? output
																	: NULL;
}
