/*
 * rebuild.c
 *	  Whether a tree that was built can be brought to other sources, and how.
 *
 * ninja follows nearly any change.  make follows edits to sources, but not a
 * change of flags in a makefile, and PostgreSQL's .SECONDARY has it overlook a
 * file that is gone.  A makefile below the top levels governs only its own
 * directory, so that is built anew.  Any doubt means a clean build.
 */
#include "build/rebuild.h"

#include "common/text.h"

#define FOLLOWED_BY_MAKE "\\.([chly]|cpp|sql|sample|po|dat|control)$"

/* No build reads these. */
#define UNUSED                                                                 \
	"(^|/)\\.git[^/]*$|^\\.[^/]*$|^src/tools/(pgindent|ci|msvc)/|"             \
	"^(HISTORY|COPYRIGHT)$"

#define LOCAL_MAKEFILE                                                         \
	"^(contrib(?:/.*)?|src/(?:backend|bin|pl|test)/.*)/Makefile$"

/* Checks of the system are cached, and an option keeps its first default. */
#define MESON_CONFIGURATION "^meson[^/]*$"

#define FILES_PER_HEADER 100

/* From each path to the rest of its line */
static GHashTable *
index_listing(char **lines)
{
	GHashTable *files = g_hash_table_new(g_str_hash, g_str_equal);

	for (; *lines; lines++)
	{
		char *tab = strchr(*lines, '\t');

		if (!tab)
			continue;
		*tab = '\0';
		g_hash_table_insert(files, tab + 1, *lines);
	}
	return files;
}

/* Adds the paths of "files" that "others" lacks, or has with other contents. */
static void
add_differences(GHashTable *files, GHashTable *others, GHashTable *paths)
{
	GHashTableIter each;
	void *path;
	void *contents;

	for (g_hash_table_iter_init(&each, files);
		 g_hash_table_iter_next(&each, &path, &contents);)
		if (!streq(contents, g_hash_table_lookup(others, path)))
			g_hash_table_add(paths, path);
}

static bool
is_in_any(const GPtrArray *dirs, const char *path)
{
	for (guint i = 0; i < dirs->len; i++)
		if (g_str_has_prefix(path, dirs->pdata[i]) &&
			path[strlen(dirs->pdata[i])] == '/')
			return true;
	return false;
}

static CompileMode
mode_for(const Rebuild *rebuild, BuildSystem system, const char *path,
		 bool is_new, bool is_gone)
{
	if (text_matches(UNUSED, path) ||
		build_system_owns(build_system_other(system), path))
		return COMPILE_EDITS;

	/* Files elsewhere may still include it. */
	if (is_gone && g_str_has_suffix(path, ".h") &&
		!g_str_has_prefix(path, "contrib/"))
		return COMPILE_CLEAN;
	if (system == BUILD_MESON)
		return text_matches(MESON_CONFIGURATION, path) ? COMPILE_CLEAN
			   : is_new || is_gone || build_system_owns(system, path)
				   ? COMPILE_AGAIN
				   : COMPILE_EDITS;
	if (!is_gone && text_matches(FOLLOWED_BY_MAKE, path))
		return is_new ? COMPILE_AGAIN : COMPILE_EDITS;
	return is_in_any(rebuild->stale_dirs, path) &&
				   text_matches(FOLLOWED_BY_MAKE "|/Makefile$", path)
			   ? COMPILE_AGAIN
			   : COMPILE_CLEAN;
}

Rebuild *
rebuild_plan(BuildSystem system, const char *before, const char *after)
{
	Rebuild *rebuild = g_new(Rebuild, 1);
	g_auto(GStrv) old_lines = g_strsplit(before ? before : "", "\n", -1);
	g_auto(GStrv) new_lines = g_strsplit(after, "\n", -1);
	g_autoptr(GHashTable) old_files = index_listing(old_lines);
	g_autoptr(GHashTable) new_files = index_listing(new_lines);
	g_autoptr(GHashTable) differing = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree const char **paths = NULL;

	*rebuild = (Rebuild){.mode = before ? COMPILE_EDITS : COMPILE_CLEAN,
						 .paths = strlist_new(NULL),
						 .stale_dirs = strlist_new(NULL)};
	if (!before)
		return rebuild;
	add_differences(old_files, new_files, differing);
	add_differences(new_files, old_files, differing);
	paths = (const char **) g_hash_table_get_keys_as_array(differing, NULL);
	strlist_add(rebuild->paths, paths);

	for (const char **path = paths; system == BUILD_AUTOCONF && *path; path++)
	{
		g_autofree char *dir = text_capture(LOCAL_MAKEFILE, *path);

		strlist_add(rebuild->stale_dirs, ARGV(dir));
	}
	for (const char **path = paths; *path; path++)
	{
		CompileMode mode = mode_for(rebuild, system, *path,
									!g_hash_table_contains(old_files, *path),
									!g_hash_table_contains(new_files, *path));

		rebuild->mode = MIN(rebuild->mode, mode);
		rebuild->cost +=
			g_str_has_prefix(*path, "src/include/") ? FILES_PER_HEADER : 1;
	}
	return rebuild;
}

void
rebuild_free(Rebuild *rebuild)
{
	g_ptr_array_unref(rebuild->paths);
	g_ptr_array_unref(rebuild->stale_dirs);
	g_free(rebuild);
}
