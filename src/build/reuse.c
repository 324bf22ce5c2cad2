/*
 * reuse.c
 *	  Reusing the previous installation's unchanged files for a new build.
 *
 * After a small edit, installing takes longer than compiling.  So installations
 * share by hard links the files that make did not touch.  That is safe because
 * an installed file is never written again, only replaced.
 */
#include "build/reuse.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "build/build.h"
#include "common/files.h"
#include "common/mirror.h"
#include "common/text.h"

/* Files that are installed only as part of a program, or not at all */
#define NOT_INSTALLED                                                          \
	"\\.([cylod]|Po|rsp)$|/objfiles\\.txt$|/\\.ninja_\\w+$|"                   \
	"src/backend/.*\\.a$|_srv\\w*\\.a$|meson\\.build$|^" INERT_PATH

bool
reuse_remember(const char *prefix, const char *last, GError **error)
{
	if (!tree_remove(last, error) || !tree_link(prefix, last, error))
		return false;

	/* Its time tells later what has changed in the tree. */
	return utimensat(AT_FDCWD, last, NULL, 0) == 0 ||
		   fail_errno(error, "set the time of", last);
}

typedef struct Changes
{
	size_t tree_length;
	const char *last;
	struct stat since;
	GPtrArray *products; /* paths in the tree... */
	GPtrArray *places;	 /* ...and in a prefix */
} Changes;

/* False at a changed file for which we know no place */
static bool
note_change(const char *path, const struct stat *status, void *arg)
{
	const Changes *changes = arg;

	if (is_older(status, &changes->since) ||
		text_matches(NOT_INSTALLED, path + changes->tree_length + 1))
		return true;
	for (const char *const *dir = ARGV("bin", "lib"); *dir; dir++)
	{
		g_autofree char *place = path_join(*dir, strrchr(path, '/'));
		g_autofree char *installed = path_join(changes->last, place);

		if (!S_ISREG(status->st_mode) ||
			!g_file_test(installed, G_FILE_TEST_IS_REGULAR))
			continue;
		strlist_add(changes->products, ARGV(path));
		strlist_add(changes->places, ARGV(place));
		return true;
	}
	return false;
}

bool
reuse_installation(const char *tree, const char *last, const char *prefix,
				   bool *installed, GError **error)
{
	g_autoptr(GPtrArray) products = strlist_new(NULL);
	g_autoptr(GPtrArray) places = strlist_new(NULL);
	Changes changes = {.tree_length = strlen(tree),
					   .last = last,
					   .products = products,
					   .places = places};

	*installed = stat(last, &changes.since) == 0 &&
				 tree_walk(tree, note_change, &changes);
	if (!*installed)
		return true;
	if (!tree_link(last, prefix, error))
		return false;
	for (guint i = 0; i < products->len; i++)
	{
		g_autofree char *to = path_join(prefix, places->pdata[i]);

		if (!tree_remove(to, error) ||
			!tree_mirror(products->pdata[i], to, error))
			return false;
	}
	return true;
}

bool
reuse_link_inputs(const char *last, const char *prefix, GError **error)
{
	g_autofree char *from = last ? path_join(last, RELINK_DIR) : NULL;
	g_autofree char *to = path_join(prefix, RELINK_DIR);

	/* An untrusted tree could have installed something there. */
	if (!tree_remove(to, error))
		return false;
	return !from || !path_exists(from) || tree_link(from, to, error);
}
