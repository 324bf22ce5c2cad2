/*
 * make_scope.c
 *	  The one directory in which make has anything to do, after a small edit.
 *
 * Visiting the other hundreds takes longer than compiling a file and linking
 * the server.  They can be passed over if only C files of one program were
 * edited, and no other object or makefile has anything to do with those.
 */
#include "build/make_scope.h"

#include "common/files.h"
#include "common/text.h"

#define SERVER_DIR "src/backend"

/* No other program is linked with what is made in these. */
#define SOURCE "^((?:" SERVER_DIR "|src/pl|contrib)/.*)/[\\w-]+\\.c$"

/* Each takes a walk through the tree. */
#define MOST_FILES 8

typedef struct Search
{
	const char *name;		  /* of a C file */
	const char *dependencies; /* the file that has its own object's */
} Search;

/* Other directories include such a file, or compile a symbolic link to it. */
static bool
has_no_use(const char *path, const struct stat *status, void *arg)
{
	const Search *search = arg;
	g_autofree char *text = (g_str_has_suffix(path, ".Po") ||
							 g_str_has_suffix(path, "/Makefile")) &&
									!streq(path, search->dependencies)
								? file_peek(path)
								: NULL;

	return !text || !strstr(text, search->name);
}

static char *
scope_of(const char *tree, const char *path)
{
	g_autofree char *dir = text_capture(SOURCE, path);
	g_autofree char *stem = text_capture("([^/]+)\\.c$", path);
	g_autofree char *dependencies = NULL;
	g_autofree char *server_objects = NULL;

	if (!dir)
		return NULL;
	dependencies = g_strdup_printf("%s/%s/.deps/%s.Po", tree, dir, stem);
	server_objects = path_join(tree, dir, "objfiles.txt");
	if (!path_exists(dependencies) ||
		!tree_walk(tree, has_no_use,
				   &(Search){strrchr(path, '/') + 1, dependencies}))
		return NULL;
	return g_strdup(path_exists(server_objects) ? SERVER_DIR : dir);
}

char *
make_scope(const char *tree, const GPtrArray *edited)
{
	g_autofree char *scope = NULL;

	for (guint i = 0; edited->len <= MOST_FILES && i < edited->len; i++)
	{
		g_autofree char *own = scope_of(tree, edited->pdata[i]);

		if (!own || (scope && !streq(own, scope)))
			return NULL;
		g_free(scope);
		scope = g_steal_pointer(&own);
	}
	return g_steal_pointer(&scope);
}
