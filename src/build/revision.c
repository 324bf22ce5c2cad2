/*
 * revision.c
 *	  Builds of git revisions, and their cache.
 *
 * An entry is builds/git-KEY. The key covers the flags and the files that
 * can matter, so commits that differ only in documents or tests share an
 * entry.
 */
#include "build/revision.h"

#include <fcntl.h>

#include <sys/stat.h>

#include "build/eviction.h"
#include "build/manifest.h"
#include "build/work_tree.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/lock.h"
#include "common/text.h"
#include "source/instrument.h"
#include "source/patch_queue.h"

static bool
check_major(const GitTree *git_tree, GError **error)
{
	g_autofree char *version = git_tree_version(git_tree);
	int major = text_capture_number("^(\\d{1,4})", version, OLDEST_MAJOR);

	return major >= OLDEST_MAJOR
			   ? interrupt_check(error)
			   : fail(error, "%s is PostgreSQL %d; pgdyno needs %d or later",
					  git_tree->name, major, OLDEST_MAJOR) ||
					 error_recast(error, DYNO_ERROR_FAILED,
								  DYNO_ERROR_UNBUILDABLE);
}

static bool
add_users_patches(GitTree *git_tree, const BuildOptions *options,
				  GError **error)
{
	return !options->patches ||
		   git_tree_patch(git_tree, (const char *const *) options->patches,
						  error);
}

static bool
add_hooks(GitTree *git_tree, const BuildOptions *options, GError **error)
{
	return instrument_tree(git_tree, options->leave_out, &options->fetch,
						   error);
}

/*
 * The user's patches may build on ours, and so come last.  If they were made
 * without ours and collide with them, ours are merged in afterwards.
 */
static bool
add_patches(GitTree *git_tree, const BuildOptions *options, GError **error)
{
	g_autofree char *plain = g_strdup(git_tree->tree);

	if (!options->instrument)
		return add_users_patches(git_tree, options, error);
	return add_hooks(git_tree, options, error) &&
		   (add_users_patches(git_tree, options, NULL) ||
			(git_tree_reset(git_tree, plain, error) &&
			 add_users_patches(git_tree, options, error) &&
			 add_hooks(git_tree, options, error)));
}

GitTree *
revision_git_tree(const char *revision, const BuildOptions *options,
				  GError **error)
{
	g_autoptr(Repository) repository = repository_open(options->repo, error);
	g_autoptr(GitTree) git_tree =
		repository ? git_tree_new(repository, revision, error) : NULL;

	return git_tree && check_major(git_tree, error) &&
				   add_patches(git_tree, options, error)
			   ? g_steal_pointer(&git_tree)
			   : NULL;
}

GitTree *
revision_of_tarball(const Tarball *tarball, bool instrument,
					const BuildOptions *options, GError **error)
{
	g_autoptr(GitTree) git_tree = patch_queue_upstream_tree(tarball, error);

	if (!git_tree || (instrument && !add_hooks(git_tree, options, error)))
		return NULL;
	instrument_note_misfits(git_tree, NULL);
	return add_users_patches(git_tree, options, error)
			   ? g_steal_pointer(&git_tree)
			   : NULL;
}

bool
revision_note_misfits(const char *spec, BuildOptions *options, GError **error)
{
	g_autoptr(GitTree) git_tree = NULL;

	if (!options->instrument || !g_str_has_prefix(spec, "git:"))
		return true;
	if (!build_config_check_patches(options, error) ||
		!(git_tree = revision_git_tree(spec + strlen("git:"), options, error)))
		return false;
	instrument_note_misfits(git_tree, &options->leave_out);
	return true;
}

/* Sets *git_tree too. */
static BuildConfig *
config_of(const char *revision, const BuildOptions *options, GitTree **git_tree,
		  GError **error)
{
	BuildSystem system;

	return build_config_check_patches(options, error) &&
				   (*git_tree = revision_git_tree(revision, options, error)) &&
				   build_system_choose(*git_tree, options->build_system,
									   &system, error)
			   ? build_config_for_tree(system, options, error)
			   : NULL;
}

char *
revision_source(const char *revision, const BuildOptions *options,
				GError **error)
{
	g_autoptr(GitTree) git_tree = NULL;
	g_autoptr(BuildConfig) config =
		config_of(revision, options, &git_tree, error);
	g_autofree char *flags = config ? build_config_fingerprint(config) : NULL;

	return flags ? g_strconcat(flags, git_tree->tree, NULL) : NULL;
}

static char *
entry_name(const BuildConfig *config, const char *listing)
{
	g_autofree char *all = g_strconcat(config->flags_key, listing, NULL);
	g_autofree char *key =
		g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);

	return g_strdup_printf(REVISION_ENTRY "%.16s", key);
}

/*
 * If a new server cannot even print its version, the commit is to blame, and
 * the build is not kept.  So a cached one that fails must have been damaged.
 */
static Build *
open_entry(const char *spec, const char *prefix, bool was_cached,
		   GError **error)
{
	Build *build = build_open(spec, prefix, error);

	if (build || error_is_interrupt(*error))
		return build;
	if (was_cached)
		error_hint(error, "the cached build is damaged: run pgdyno gc");
	else
		tree_remove(prefix, NULL);
	error_recast(error, DYNO_ERROR_USAGE,
				 was_cached ? DYNO_ERROR_FAILED : DYNO_ERROR_UNBUILDABLE);
	return NULL;
}

Build *
revision_build_tree(const char *spec, const BuildConfig *config,
					GitTree *git_tree, bool keep, GError **error)
{
	g_autofree char *listing = git_tree_listing(git_tree, error);
	g_autofree char *builds = listing ? home_dir("builds", error) : NULL;
	g_autofree char *name = builds ? entry_name(config, listing) : NULL;
	g_autofree char *entry = name ? path_join(builds, name) : NULL;
	g_autofree char *prefix = name ? path_join(entry, "install") : NULL;
	g_autofree char *mark = name ? path_join(entry, "kept") : NULL;
	g_auto(Fd) hold = -1;
	double limit = 0;
	bool was_cached;
	Build *build;

	if (!name || !eviction_limit(&limit, error) || !dir_make(entry, error) ||
		(hold = lock_share(entry, error)) < 0)
		return NULL;
	if (!(was_cached = path_exists(prefix)) &&
		!work_tree_build(config, git_tree, listing, entry, error))
		return NULL;
	if (!manifest_check(entry, error) ||
		(keep && !file_write(mark, "", 0644, error)) ||
		!(build = open_entry(spec, prefix, was_cached, error)))
		return NULL;
	futimens(hold, NULL);
	evict(builds, limit);

	json_object_set(build->facts, "recipe", config->description);
	build_set_source(build, git_tree);
	return build;
}

Build *
revision_build(const char *spec, const char *revision,
			   const BuildOptions *options, GError **error)
{
	g_autoptr(GitTree) git_tree = NULL;
	g_autoptr(BuildConfig) config =
		config_of(revision, options, &git_tree, error);
	Build *build;

	if (!config)
		return NULL;
	instrument_note_misfits(git_tree, NULL);
	build = revision_build_tree(spec, config, git_tree, options->keep, error);
	if (build)
		json_put_text(build->facts, "commit", git_tree->commit);
	else if (options->instrument && error_is(*error, DYNO_ERROR_UNBUILDABLE))
		error_hint(error, "if the error is in one of pgdyno's hooks, name that "
						  "hook with --leave-out");
	return build;
}
