/*
 * source_file.c
 *	  The source files that a build was compiled from.
 *
 * In our own builds, the directory in the debugging information means nothing:
 * ccache may have taken the object from any other tree.
 */
#include "build/source_file.h"

#include "common/text.h"

char *
source_file_name(const char *path)
{
	return text_capture(
		"^.*/((?:contrib|src/(?:backend|bin|common|fe_utils|include|"
		"interfaces|pl|port|test|timezone))/.*)",
		path);
}

/* The user may have edited the tree since it was compiled. */
static char *
read_if_unchanged(const Build *build, const char *path)
{
	g_autofree char *postgres = build_program(build, "postgres");
	struct stat source;
	struct stat program;

	return stat(path, &source) == 0 && stat(postgres, &program) == 0 &&
				   is_older(&source, &program)
			   ? file_peek(path)
			   : NULL;
}

char *
source_file_read(const Build *build, const char *path)
{
	g_autofree char *name = source_file_name(path);
	g_autofree char *recipe = path_join(build->prefix, "../recipe.json");
	g_autofree char *cached = path_join(build->prefix, "../source", name);

	if (build->original)
		return source_file_read(build->original, path);
	if (!name)
		return NULL;
	if (build->git_tree)
		return git_tree_read(build->git_tree, build->tree, name, NULL);
	if (path_exists(recipe))
		return file_peek(cached);

	/* An untrusted build could name any of the user's files. */
	return build->can_relink || build->confined
			   ? NULL
			   : read_if_unchanged(build, path);
}
