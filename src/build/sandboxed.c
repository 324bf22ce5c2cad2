/*
 * sandboxed.c
 *	  Building an untrusted source tree.
 *
 * It is built from clean in scratch space, and never enters the cache.  It may
 * read ccache's objects, which is what makes that quick.
 */
#include "build/sandboxed.h"

#include <fcntl.h>

/* Any time before the patched files' */
#define LONG_AGO 1000000000

/*
 * Before 17, a tarball has generated files, which make must find as new as
 * their sources unless those were patched.
 */
static bool
backdate_and_chown(const char *path, GError **error)
{
	static const struct timespec times[] = {{LONG_AGO, 0}, {LONG_AGO, 0}};
	g_autoptr(GPtrArray) names = g_file_test(path, G_FILE_TEST_IS_SYMLINK)
									 ? strlist_new(NULL)
									 : dir_list(path);

	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *child = path_join(path, names->pdata[i]);

		if (!backdate_and_chown(child, error))
			return false;
	}
	return (utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW) == 0 ||
			fail_errno(error, "set the time of", path)) &&
		   account_give(path, error);
}

BuildDirs *
sandboxed_build_new(const GitTree *git_tree, BuildSystem system,
					const char *writable_dir, const char *log, bool installs,
					GError **error)
{
	g_autoptr(BuildDirs) build_dirs = g_new0(BuildDirs, 1);
	g_autofree char *index = g_strconcat(writable_dir, ".index", NULL);
	g_auto(GStrv) changed = git_tree_changes(git_tree, git_tree->commit, error);

	*build_dirs = (BuildDirs){
		.system = system,
		.writable_dir = g_strdup(writable_dir),
		.tree = path_join(writable_dir, "source"),
		.staging = installs ? path_join(writable_dir, "staging") : NULL,
		.log = g_strdup(log)};
	if (!changed || !dir_make(build_dirs->tree, error) ||
		!git_tree_check_out(git_tree, build_dirs->tree, index, error) ||
		!backdate_and_chown(writable_dir, error))
		return NULL;
	for (char **name = changed; *name; name++)
	{
		g_autofree char *path = path_join(build_dirs->tree, *name);

		utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
	}
	return g_steal_pointer(&build_dirs);
}

void
sandboxed_build_free(BuildDirs *build_dirs)
{
	tree_remove(build_dirs->tree, NULL);
	g_free((char *) build_dirs->writable_dir);
	g_free((char *) build_dirs->tree);
	g_free((char *) build_dirs->staging);
	g_free((char *) build_dirs->log);
	g_free(build_dirs);
}
