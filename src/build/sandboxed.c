/*
 * sandboxed.c
 *	  A source tree that nobody vouches for, and its build.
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
hand_over(const char *path, GError **error)
{
	static const struct timespec times[] = {{LONG_AGO, 0}, {LONG_AGO, 0}};
	g_autoptr(GPtrArray) names = g_file_test(path, G_FILE_TEST_IS_SYMLINK)
									 ? args_new(NULL)
									 : dir_list(path);

	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *child = path_join(path, names->pdata[i]);

		if (!hand_over(child, error))
			return false;
	}
	return (utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW) == 0 ||
			fail_errno(error, "set the time of", path)) &&
		   account_give(path, error);
}

Site *
quarantine_new(const Snapshot *snapshot, const char *jail, const char *log,
			   bool installs, GError **error)
{
	g_autoptr(Site) site = g_new0(Site, 1);
	g_autofree char *index = g_strconcat(jail, ".index", NULL);
	g_auto(GStrv) changed = snapshot_changes(snapshot, snapshot->commit, error);

	*site = (Site){.jail = g_strdup(jail),
				   .tree = path_join(jail, "source"),
				   .staging = installs ? path_join(jail, "staging") : NULL,
				   .log = g_strdup(log)};
	if (!changed || !dir_make(site->tree, error) ||
		!snapshot_check_out(snapshot, site->tree, index, error) ||
		!hand_over(jail, error))
		return NULL;
	for (char **name = changed; *name; name++)
	{
		g_autofree char *path = path_join(site->tree, *name);

		utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
	}
	return g_steal_pointer(&site);
}

void
quarantine_free(Site *site)
{
	tree_remove(site->tree, NULL);
	g_free((char *) site->jail);
	g_free((char *) site->tree);
	g_free((char *) site->staging);
	g_free((char *) site->log);
	g_free(site);
}
