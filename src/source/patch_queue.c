/*
 * patch_queue.c
 *	  Upstream's source with our patches and modules laid over it.
 */
#include "source/patch_queue.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/command.h"
#include "common/console.h"

#include "common/home.h"
#include "common/interrupt.h"
#include "common/lock.h"

GPtrArray *
patch_queue_patches(const char *major, GError **error)
{
	g_autofree char *relative = path_join("patches", major);
	g_autofree char *dir = shipped_path(relative);
	g_autoptr(GPtrArray) names = dir_list(dir);
	g_autoptr(GPtrArray) patches = strlist_new(NULL);

	for (guint i = 0; i < names->len; i++)
		if (g_str_has_suffix(names->pdata[i], ".patch"))
			g_ptr_array_add(patches, path_join(dir, names->pdata[i]));
	if (patches->len > 0)
		return g_steal_pointer(&patches);
	fail(error, "pgdyno has no patches for PostgreSQL %s", major);
	error_detail(error, "there are none in \"%s\"", dir);
	error_hint(error, "use stock:%s, which needs none", major);
	return NULL;
}

GPtrArray *
patch_queue_module_files(void)
{
	g_autofree char *contrib = shipped_path("contrib");
	g_autoptr(GPtrArray) modules = dir_list(contrib);
	GPtrArray *files = strlist_new(NULL);

	for (guint i = 0; i < modules->len; i++)
	{
		g_autofree char *dir = path_join(contrib, modules->pdata[i]);
		g_autoptr(GPtrArray) names = dir_list(dir);

		/* What PGXS or an editor left there must not get into a build. */
		for (guint j = 0; j < names->len; j++)
			if (g_regex_match_simple(
					"^(Makefile|meson\\.build|\\w.*\\.(c|h|sql|control))$",
					names->pdata[j], 0, 0))
				g_ptr_array_add(files, path_join("contrib", modules->pdata[i],
												 names->pdata[j]));
	}
	return files;
}

bool
patch_queue_checksum_modules(GChecksum *checksum, GError **error)
{
	g_autoptr(GPtrArray) files = patch_queue_module_files();

	for (guint i = 0; i < files->len; i++)
	{
		g_autofree char *path = shipped_path(files->pdata[i]);
		g_autofree char *sha256 = file_sha256(path, error);

		if (!sha256)
			return false;
		g_checksum_update(checksum, files->pdata[i], -1);
		g_checksum_update(checksum, (const guchar *) sha256, -1);
	}
	return true;
}

static bool
copy_modules(const char *tree, GError **error)
{
	g_autoptr(GPtrArray) files = patch_queue_module_files();

	for (guint i = 0; i < files->len; i++)
	{
		g_autofree char *from = shipped_path(files->pdata[i]);
		g_autofree char *to = path_join(tree, files->pdata[i]);
		g_autofree char *dir = g_path_get_dirname(to);
		g_autofree char *text = NULL;

		if (!g_file_get_contents(from, &text, NULL, error) ||
			!dir_make(dir, error) || !file_write(to, text, 0644, error))
			return false;
	}
	return true;
}

/* Runs git, free of the user's settings and of any repository around tree. */
static bool
git(const char *tree, const char *const *more, GError **error)
{
	g_autoptr(GPtrArray) args = strlist_new(ARGV(
		"git", "--git-dir=.git", "--work-tree=.", "-c", "gc.auto=0", "-c",
		"user.name=The pgdyno project", "-c", "user.email=pgdyno@localhost"));
	g_auto(GStrv) env =
		g_environ_setenv(g_environ_unsetenv(command_plain_env(), "HOME"),
						 "GIT_CONFIG_NOSYSTEM", "1", TRUE);

	strlist_add(args, more);
	return command_require("git", "git", error) &&
		   command_run(&(Command){.argv = strlist_vector(args),
								  .dir = tree,
								  .env = env},
					   NULL, error);
}

static bool
commit_all(const char *tree, const char *message, GError **error)
{
	/*
	 * Forced: the tarball has files that its own .gitignore names.  "Big" files
	 * go straight into one pack, which is far quicker than thousands of
	 * objects.
	 */
	return git(tree,
			   ARGV("-c", "core.bigFileThreshold=1", "-c", "pack.compression=1",
					"add", "--all", "--force"),
			   error) &&
		   git(tree, ARGV("commit", "--quiet", "-m", message), error);
}

static bool
commit_upstream(const Tarball *tarball, const char *tree, GError **error)
{
	g_autofree char *subject =
		g_strconcat("PostgreSQL ", tarball->version, NULL);

	console_note("unpacking and committing %s", subject);
	return tarball_unpack(tarball, tree, error) &&
		   git(tree, ARGV("init", "--quiet", "--initial-branch=dyno"), error) &&
		   commit_all(tree, subject, error) &&
		   git(tree, ARGV("tag", "upstream"), error);
}

static char *
upstream_repository(const Tarball *tarball, GError **error)
{
	g_autofree char *dir = g_strconcat(tarball->path, ".git", NULL);
	g_autofree char *tree = g_strconcat(tarball->path, ".new", NULL);
	g_autofree char *made = path_join(tree, ".git");
	g_autofree char *whole = g_strconcat(tarball->path, ".whole", NULL);
	g_auto(Fd) lock =
		lock_take(tarball->path, "another pgdyno to unpack the source", error);

	if (lock < 0)
		return NULL;
	if (path_exists(dir))
		return g_steal_pointer(&dir);

	/* The unpacked files go first, so that they are never written to disk. */
	return tree_remove(tree, error) && tree_remove(whole, error) &&
				   dir_make(tree, error) &&
				   commit_upstream(tarball, tree, error) &&
				   (rename(made, whole) == 0 ||
					fail_errno(error, "create", whole)) &&
				   tree_remove(tree, error) && tree_flush(whole, error) &&
				   (rename(whole, dir) == 0 || fail_errno(error, "create", dir))
			   ? g_steal_pointer(&dir)
			   : NULL;
}

/* Lost files would otherwise show only in a check-out, and without a cause. */
static Repository *
open_cached_source(const Tarball *tarball, GError **error)
{
	g_autofree char *dir = upstream_repository(tarball, error);
	g_autoptr(GError) problem = NULL;
	g_autoptr(Repository) repository =
		dir ? repository_open(dir, &problem) : NULL;
	g_autofree char *is_whole =
		repository
			? repository_ask(repository,
							 ARGV("rev-list", "--objects", "--quiet", "HEAD"),
							 &problem)
			: NULL;

	if (is_whole)
		return g_steal_pointer(&repository);
	if (dir && interrupt_check(error))
	{
		fail(error, "the cached source of PostgreSQL %s cannot be read",
			 tarball->version);
		error_detail(error, "%s", error_cause(problem));
		error_hint(error, "remove \"%s\"; it is then made again", dir);
	}
	return NULL;
}

GitTree *
patch_queue_upstream_tree(const Tarball *tarball, GError **error)
{
	g_autoptr(Repository) repository = open_cached_source(tarball, error);
	GitTree *git_tree =
		repository ? git_tree_new(repository, "HEAD", error) : NULL;

	if (!git_tree)
		return NULL;
	g_free(git_tree->name);
	git_tree->name = g_strconcat("PostgreSQL ", tarball->version, NULL);
	return git_tree;
}

static bool
fill_repository(const Tarball *tarball, const GPtrArray *patches,
				const char *tree, GError **error)
{
	if (!commit_upstream(tarball, tree, error))
		return false;
	for (guint i = 0; i < patches->len; i++)
		if (!git(tree, ARGV("am", "--quiet", patches->pdata[i]), error))
			return false;
	return copy_modules(tree, error) &&
		   commit_all(tree, "Add the pgdyno modules", error);
}

bool
patch_queue_make_repository(const Pin *pin, const FetchOptions *options,
							const char *dir, GError **error)
{
	g_autoptr(GPtrArray) present = dir_list(dir);
	g_autoptr(GPtrArray) patches = NULL;
	g_autoptr(Tarball) tarball = NULL;
	g_autofree char *tree = NULL;
	bool existed = path_exists(dir);

	if (present->len > 0 || (existed && !g_file_test(dir, G_FILE_TEST_IS_DIR)))
		return refuse(error, "\"%s\" exists and is not an empty directory",
					  dir) ||
			   error_hint(error, "name a new directory");
	if (!(patches = patch_queue_patches(pin->major, error)) ||
		!(tarball = tarball_get(pin, options, error)) || !dir_make(dir, error))
		return false;
	if (!(tree = realpath(dir, NULL)))
		return fail_errno(error, "resolve", dir);
	if (fill_repository(tarball, patches, tree, error))
		return true;

	/* All that is in there is ours, and half a tree would mislead. */
	tree_remove(tree, NULL);
	if (existed)
		dir_make(tree, NULL);
	return false;
}
