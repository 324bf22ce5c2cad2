/*
 * release.c
 *	  Released binaries, from conda-forge.
 *
 * A conda prefix cannot be moved, so it is filled in place, and a file written
 * last says that it is whole.
 */
#include "build/release.h"

#include "build/build.h"
#include "common/command.h"
#include "common/console.h"
#include "common/home.h"
#include "common/lock.h"

static const char *
find_installer(GError **error)
{
	static const char *const installers[] = {"micromamba", "mamba", "conda"};

	for (size_t i = 0; i < G_N_ELEMENTS(installers); i++)
		if (command_exists(installers[i]))
			return installers[i];
	fail(error,
		 "releases are installed with micromamba, mamba or conda, and none is "
		 "on PATH");
	error_hint(error, "micromamba is a single program, which needs no root: "
					  "https://mamba.readthedocs.io/en/latest/installation/"
					  "micromamba-installation.html");
	return NULL;
}

static bool
install(const char *version, const char *prefix, GError **error)
{
	const char *installer = find_installer(error);
	g_autofree char *packages = installer ? home_dir("conda", error) : NULL;
	g_autofree char *package = g_strconcat("postgresql==", version, NULL);
	g_auto(GStrv) env = g_get_environ();

	if (!packages)
		return false;

	/*
	 * The user's mirrors and proxies apply, but their own set-up is left alone.
	 */
	env = g_environ_setenv(env, "CONDA_PKGS_DIRS", packages, TRUE);
	env = g_environ_setenv(env, "CONDA_REGISTER_ENVS", "false", TRUE);
	env = g_environ_setenv(env, "MAMBA_REGISTER_ENVS", "false", TRUE);

	console_note("installing PostgreSQL %s from conda-forge with %s", version,
				 installer);
	if (!tree_remove(prefix, error))
		return false;
	if (!command_run(
			&(Command){.argv = ARGV(installer, "create", "--yes", "--quiet",
									"--prefix", prefix, "--override-channels",
									"--channel", "conda-forge", package),
					   .env = env,
					   .merge_output = true},
			NULL, error))
		return error_hint(
			error,
			"conda-forge lacks some releases; \"%s search -c conda-forge "
			"postgresql\" lists those that it has",
			installer);
	return tree_flush(prefix, error);
}

char *
release_get(const char *version, GError **error)
{
	g_autofree char *builds = NULL;
	g_autofree char *prefix = NULL;
	g_autofree char *mark = NULL;
	g_autofree char *lock_path = NULL;
	g_auto(Fd) lock = -1;

	if (version && g_ascii_isdigit(*version) &&
		g_ascii_strtoull(version, NULL, 10) < OLDEST_MAJOR)
	{
		refuse(error,
			   "release:%s is too old; pgdyno needs PostgreSQL %d or later",
			   version, OLDEST_MAJOR);
		return NULL;
	}
	if (!version || !g_regex_match_simple("^\\d{1,3}\\.\\d{1,3}\\z", version,
										  G_REGEX_RAW, 0))
	{
		refuse(
			error,
			"a release needs its major and minor number, as in release:17.4");
		return NULL;
	}
	if (!(builds = home_dir("builds", error)))
		return NULL;
	prefix = g_strdup_printf("%s/release-%s", builds, version);
	mark = path_join(prefix, "installed");
	lock_path = g_strconcat(prefix, ".lock", NULL);

	if (!path_exists(mark) &&
		(lock =
			 lock_take(lock_path, "another pgdyno to install the same release",
					   error)) < 0)
		return NULL;
	if (!path_exists(mark) &&
		!(install(version, prefix, error) && file_write(mark, "", 0644, error)))
		return NULL;
	return g_steal_pointer(&prefix);
}
