/*
 * cache.c
 *	  The cache of source builds.
 *
 * An entry is builds/VERSION-KEY/, which holds source/, build.log and, last of
 * all, install/.  That gets its name by one rename, after its contents are on
 * disk, so an entry that has it is whole.  Whoever builds an entry holds
 * builds/VERSION-KEY.lock, and starts by clearing away any earlier attempt.
 */
#include "build/cache.h"

#include "build/compile.h"
#include "build/manifest.h"
#include "common/console.h"
#include "common/home.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/lock.h"
#include "common/text.h"

static bool
fill_entry(const BuildConfig *config, const char *spec, const char *entry,
		   GError **error)
{
	g_autofree char *tree = path_join(entry, "source");
	g_autofree char *log = path_join(entry, "build.log");
	g_autofree char *manifest = path_join(entry, "recipe.json");
	g_autofree char *staging = path_join(entry, "staging");
	g_autofree char *staged = NULL;
	g_autofree char *took = NULL;
	double start = clock_seconds();

	console_note("building %s (PostgreSQL %s); the log is %s", spec,
				 config->tarball->version, log);
	if (!tree_remove(entry, error) || !dir_make(tree, error) ||
		!json_write_file(manifest, config->description, error) ||
		!build_config_lay_out(config, tree, error) ||
		!compile_tree(
			config, &(BuildDirs){.tree = tree, .staging = staging, .log = log},
			COMPILE_ONCE, &staged, error) ||
		!tree_flush(staged, error) || !manifest_install(staged, entry, error))
		return false;

	took = text_duration(clock_seconds() - start);
	console_note("built %s in %s", spec, took);
	return tree_remove(staging, error);
}

char *
cache_get(const BuildConfig *config, const char *spec, GError **error)
{
	g_autofree char *builds = home_dir("builds", error);
	g_autofree char *entry = NULL;
	g_autofree char *prefix = NULL;
	g_autofree char *lock_path = NULL;
	g_auto(Fd) lock = -1;

	if (!builds)
		return NULL;
	entry = g_strdup_printf("%s/%s-%.16s", builds, config->tarball->version,
							config->key);
	prefix = path_join(entry, "install");
	lock_path = g_strconcat(entry, ".lock", NULL);

	if (!path_exists(prefix) &&
		(lock = lock_take(lock_path, "another pgdyno to finish the same build",
						  error)) < 0)
		return NULL;
	if (!path_exists(prefix) && !fill_entry(config, spec, entry, error))
		return NULL;
	return manifest_check(entry, error) ? g_steal_pointer(&prefix) : NULL;
}
