/*
 * ninja.c
 *	  What dependencies.c asks of make, for a tree that meson has built.
 */
#include "validate/ninja.h"

#include "build/meson.h"
#include "common/json.h"
#include "common/text.h"

#define CHANGED_MANIFEST "pgdyno.ninja"

/*
 * By each change's path in the tree, or by that of the C file that is made of
 * it, to the change's own.
 */
static json_t *
index_changes(const GPtrArray *changes)
{
	json_t *paths = json_object();

	for (guint i = 0; i < changes->len; i++)
	{
		const Change *change = changes->pdata[i];
		g_autofree char *stem =
			text_capture("^(.*)\\.(?:y|l|pgc|xs|in\\.c)$", change->path);
		g_autofree char *seen =
			stem ? g_strconcat(MESON_DIR "/", stem, ".c", NULL)
				 : g_strdup(change->path);

		if (change->text)
			json_put_text(paths, seen, change->path);
	}
	return paths;
}

/* meson puts some generated files in a directory TARGET.p below their own. */
static char *
path_in_tree(const char *build, size_t tree_length, const char *dependency)
{
	char *path = g_canonicalize_filename(dependency, build);
	char *name = strrchr(path, '/');

	if (strncmp(path, build, tree_length + 1) != 0)
		*path = '\0';
	else
	{
		if (strncmp(name - 2, ".p", 2) == 0)
			memmove(g_strrstr_len(path, name - path, "/"), name,
					strlen(name) + 1);
		memmove(path, path + tree_length + 1, strlen(path + tree_length));
	}
	return path;
}

/* "ninja -t deps" names an object, and then, indented, each file that it read.
 */
json_t *
ninja_dependencies(const BuildDirs *build_dirs, const GPtrArray *changes)
{
	g_autoptr(json_t) paths = index_changes(changes);
	g_autoptr(GPtrArray) argv = meson_ninja(ARGV("-t", "deps"));
	g_autofree char *text =
		json_object_size(paths) > 0
			? build_dirs_ask(build_dirs, strlist_vector(argv), NULL)
			: NULL;
	g_autofree char *build = path_join(build_dirs->tree, MESON_DIR);
	g_autofree char *object = NULL;
	json_t *found = json_object();
	char *rest = text;

	for (const char *line; (line = strsep(&rest, "\n"));)
	{
		g_autofree char *path =
			object && *line == ' '
				? path_in_tree(build, strlen(build_dirs->tree),
							   line + strspn(line, " "))
				: NULL;
		const char *changed = path ? json_text_at(paths, path) : NULL;

		if (changed)
			json_append_at(json_object_at(found, changed), build,
						   json_string(object));
		if (*line == ' ')
			continue;
		g_free(object);
		object = strstr(line, "/../")
					 ? NULL
					 : text_capture("^(\\w[\\w./+-]*\\.o): ", line);
	}
	return found;
}

/*
 * ninja has no way to set a variable from outside, so it gets a changed copy of
 * its manifest.  It then runs just the commands that have come to differ.
 */
static bool
write_manifest(const BuildDirs *build_dirs, const json_t *objects,
			   const char *flags, const char *link_flags, GError **error)
{
	g_autofree char *from =
		path_join(build_dirs->tree, MESON_DIR, "build.ninja");
	g_autofree char *to =
		path_join(build_dirs->tree, MESON_DIR, CHANGED_MANIFEST);
	g_autofree char *original = file_head(from);
	g_autoptr(GString) text = g_string_new(original);
	g_autofree char *variable = g_strconcat("\n MORE = $ ", flags, NULL);
	g_autofree char *link = g_strconcat("$in $LINK_ARGS ", link_flags, NULL);

	g_string_replace(text, " $ARGS -MD ", " $ARGS$MORE -MD ", 0);
	if (*link_flags)
		g_string_replace(text, "$in $LINK_ARGS", link, 0);
	for (size_t i = 0; *flags && i < json_array_size(objects); i++)
	{
		g_autofree char *start = g_strconcat(
			"\nbuild ", json_string_value(json_array_get(objects, i)), ": ",
			NULL);
		const char *statement = strstr(text->str, start);

		if (statement)
			g_string_insert(text, strchrnul(statement + 1, '\n') - text->str,
							variable);
	}
	return file_write(to, text->str, 0644, error);
}

bool
ninja_run_with_flags(const BuildDirs *build_dirs, const json_t *objects,
					 const char *flags, const char *link_flags, Command command,
					 GError **error)
{
	g_autoptr(GPtrArray) argv = strlist_new(ARGV("env", "CCACHE_DISABLE=1"));
	g_autoptr(GPtrArray) ninja = meson_ninja(ARGV("-f", CHANGED_MANIFEST));

	strlist_add(argv, strlist_vector(ninja));
	strlist_add(argv, command.argv);
	command.argv = strlist_vector(argv);
	return write_manifest(build_dirs, objects, flags, link_flags, error) &&
		   build_dirs_run(build_dirs, command, error);
}
