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
#include "common/command.h"
#include "common/files.h"
#include "common/interrupt.h"
#include "common/mirror.h"

#define SERVER "src/backend/postgres"

/* The server, and files that are installed only as part of it */
#define SERVER_PARTS "^src/backend/(postgres|.*\\.(c|o|Po)|.*/objfiles\\.txt)$"

static bool
link_tree(const char *from, const char *to, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(to);

	return dir_make(parent, error) &&
		   command_run(&(Command){.argv = ARGV("cp", "-al", from, to)}, NULL,
					   error);
}

bool
reuse_remember(const char *prefix, const char *last, GError **error)
{
	if (!tree_remove(last, error))
		return false;

	/* Its time tells later what has changed in the tree. */
	if (link_tree(prefix, last, NULL) &&
		utimensat(AT_FDCWD, last, NULL, 0) == 0)
		return true;

	/* Without hard links, every build is installed in full. */
	return tree_remove(last, error) && interrupt_check(error);
}

typedef struct Comparison
{
	size_t tree_length;
	struct stat since;
} Comparison;

static bool
is_old_or_of_server(const char *path, const struct stat *status, void *arg)
{
	const Comparison *comparison = arg;

	return is_older(status, &comparison->since) ||
		   g_regex_match_simple(SERVER_PARTS,
								path + comparison->tree_length + 1, G_REGEX_RAW,
								0);
}

bool
reuse_installation(const char *tree, const char *last, const char *prefix,
				   bool *whole, GError **error)
{
	g_autofree char *server = path_join(tree, SERVER);
	g_autofree char *installed = path_join(prefix, "bin/postgres");
	g_autofree char *old_layout = path_join(last, RELINK_DIR);
	g_autofree char *layout = path_join(prefix, RELINK_DIR);
	Comparison comparison = {.tree_length = strlen(tree)};

	*whole = stat(last, &comparison.since) == 0 && path_exists(server) &&
			 tree_walk(tree, is_old_or_of_server, &comparison);
	if (*whole)
		return link_tree(last, prefix, error) &&
			   tree_mirror(server, installed, error);
	return !path_exists(old_layout) || link_tree(old_layout, layout, error);
}
