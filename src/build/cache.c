/*
 * cache.c
 *	  The cache of builds of the pinned releases.
 *
 * A release is compiled as a git revision is, so that a patch to it recompiles
 * little, and so that a repository with the same files finds the same build.
 * What is made here is a lasting entry, builds/VERSION-KEY/, which is found
 * without git.  It holds source/, build.log and, last of all, install/.  That
 * gets its name by one rename, after its contents are on disk, so an entry that
 * has it is whole.  Whoever fills an entry holds builds/VERSION-KEY.lock, and
 * starts by clearing away any earlier attempt.
 */
#include "build/cache.h"

#include "build/manifest.h"
#include "build/revision.h"
#include "common/home.h"
#include "common/json.h"
#include "common/lock.h"
#include "common/mirror.h"

static Build *
compile_release(const BuildConfig *config, const char *spec,
				const BuildOptions *options, GError **error)
{
	g_autoptr(GitTree) git_tree = revision_of_tarball(
		config->tarball, config->is_patched, options, error);
	char *release = git_tree ? git_tree->name : NULL;

	if (!git_tree)
		return NULL;
	git_tree->name = g_strdup_printf("%s (%s)%s", spec, release,
									 options->patches ? " with the patch" : "");
	g_free(release);
	return revision_build_tree(spec, config, git_tree, false, error);
}

static bool
fill_entry(const BuildConfig *config, const Build *build, const char *entry,
		   GError **error)
{
	g_autofree char *tree = path_join(entry, "source");
	g_autofree char *index = path_join(entry, "index");
	g_autofree char *its_log = path_join(build->prefix, "../build.log");
	g_autofree char *log = path_join(entry, "build.log");
	g_autofree char *recipe = path_join(entry, "recipe.json");
	g_autofree char *staged = path_join(entry, "staging");

	return tree_remove(entry, error) && dir_make(tree, error) &&
		   json_write_file(recipe, config->description, error) &&
		   tree_mirror(its_log, log, error) &&
		   git_tree_check_out(build->git_tree, tree, index, error) &&
		   tree_remove(index, error) &&
		   tree_link(build->prefix, staged, error) &&
		   tree_flush(staged, error) && manifest_install(staged, entry, error);
}

static Build *
open_entry(const BuildConfig *config, const char *spec, const char *entry,
		   GError **error)
{
	g_autofree char *prefix = path_join(entry, "install");
	Build *build;

	if (!manifest_check(entry, error))
		return NULL;
	if ((build = build_open(spec, prefix, error)))
		json_object_set(build->facts, "recipe", config->description);
	else
		error_hint(error, "the cached build is damaged: remove \"%s\"", prefix);
	return build;
}

Build *
cache_get(const BuildConfig *config, const char *spec,
		  const BuildOptions *options, GError **error)
{
	g_autofree char *builds = home_dir("builds", error);
	g_autofree char *entry = NULL;
	g_autofree char *prefix = NULL;
	g_autofree char *lock_path = NULL;
	g_autoptr(Build) build = NULL;
	g_auto(Fd) lock = -1;

	if (!builds)
		return NULL;
	entry = g_strdup_printf("%s/%s-%.16s", builds, config->tarball->version,
							config->key);
	prefix = path_join(entry, "install");
	lock_path = g_strconcat(entry, ".lock", NULL);

	/* A patch is edited again and again, so its builds must be evicted. */
	if (!path_exists(prefix) && options->patches && !options->keep)
		return compile_release(config, spec, options, error);

	if (!path_exists(prefix) &&
		(lock = lock_take(lock_path, "another pgdyno to finish the same build",
						  error)) < 0)
		return NULL;
	if (!path_exists(prefix) &&
		!((build = compile_release(config, spec, options, error)) &&
		  fill_entry(config, build, entry, error)))
		return NULL;
	return open_entry(config, spec, entry, error);
}
