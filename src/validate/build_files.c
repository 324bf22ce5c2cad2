/*
 * build_files.c
 *	  Whether a series tells both build systems of the files that it adds.
 *
 * A validation builds with only one of them, so this reads their files as text.
 * Many a file is rightly named by neither, such as one that is #included.  So a
 * file is reported only if the series itself changed what one system says of
 * it, and left the other saying the opposite.
 */
#include "validate/build_files.h"

#include "build/build_system.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "validate/lists.h"

#define SYSTEMS 2

/* meson.build files often name what lies in a subdirectory. */
#define LEVELS_ABOVE 2

#define LISTED_FILE "^(src|contrib)/.*\\.(c|cpp|y|l|sql|control|spec)$"
#define TAP_TEST "^(src|contrib)/.*/t/[^/]+\\.pl$"
#define BUILD_FILE "^((?:src|contrib)/.*)/(?:Makefile|meson\\.build)$"

static const char *const file_names[] = {
	[BUILD_AUTOCONF] = "Makefile", [BUILD_MESON] = "meson.build"};

static const char *const tools[] = {
	[BUILD_AUTOCONF] = "make", [BUILD_MESON] = "meson"};

typedef struct Check
{
	const GitTree *git_tree;
	const char *base;
	json_t *texts; /* of the build files read so far, by tree and path */
} Check;

/* Without comments.  Empty if there is no such file. */
static const char *
text_of(const Check *check, const char *tree, const char *dir, const char *name)
{
	g_autofree char *path = path_join(dir, name);
	json_t *texts = json_object_at(check->texts, tree);

	if (!json_object_get(texts, path))
	{
		g_autofree char *text =
			git_tree_read(check->git_tree, tree, path, NULL);
		g_auto(GStrv) lines = text_capture_all("(?m)^([^#\\n]+)", text);
		g_autofree char *code = g_strjoinv("\n", lines);

		json_put_text(texts, path, code);
	}
	return json_text_at(texts, path);
}

/* A makefile names the object of a source, and both name a test by its stem. */
static char *
pattern_for(BuildSystem system, const char *path)
{
	g_autofree char *whole = g_path_get_basename(path);
	g_autofree char *bare = g_strndup(
		whole, strchr(whole, '.') ? (gsize) (strrchr(whole, '.') - whole)
								  : strlen(whole));
	g_autofree char *name = g_regex_escape_string(whole, -1);
	g_autofree char *stem = g_regex_escape_string(bare, -1);

	return system == BUILD_MESON
			   ? g_strdup_printf("['/](%s|%s)'", name, stem)
			   : g_strdup_printf("(?<![\\w.-])(%s|%s(\\.[oc])?)(?![\\w./-])",
								 name, stem);
}

static bool
is_listed(const Check *check, const char *tree, BuildSystem system,
		  const char *path)
{
	g_autofree char *pattern = pattern_for(system, path);
	g_autofree char *quoted = g_strconcat("'", path, "'", NULL);
	g_autofree char *dir = g_strdup(path);

	for (int level = 0; level <= LEVELS_ABOVE && strchr(dir, '/'); level++)
	{
		const char *text;

		*strrchr(dir, '/') = '\0';
		text = text_of(check, tree, dir, file_names[system]);
		if (text_matches(pattern, text))
			return true;

		/* What a makefile further up names is in a directory of its own. */
		if (*text && system == BUILD_AUTOCONF)
			break;
	}

	/* At the top, configure chooses replacements, and meson some directories.
	 */
	return system == BUILD_MESON
			   ? strstr(text_of(check, tree, "", file_names[system]), quoted) !=
					 NULL
			   : g_str_has_prefix(path, "src/port/") &&
					 text_matches(pattern,
								  text_of(check, tree, "", "configure.ac"));
}

/* make runs every TAP test of a directory, without naming any. */
static bool
is_run_by_make(const Check *check, const char *path)
{
	g_autofree char *dir = text_capture("^(.*)/t/[^/]+$", path);

	return text_matches(
		"TAP_TESTS|prove_check",
		text_of(check, check->git_tree->tree, dir, file_names[BUILD_AUTOCONF]));
}

/* Did the series tell "system" that the path has come, or gone? */
static bool
was_told(const Check *check, BuildSystem system, const char *path, bool is_new)
{
	if (system == BUILD_AUTOCONF && text_matches(TAP_TEST, path))
		return is_run_by_make(check, path);
	return is_listed(check, check->git_tree->tree, system, path) == is_new &&
		   is_listed(check, check->base, system, path) != is_new;
}

static bool
was_forgotten(const Check *check, BuildSystem system, const char *path,
			  bool is_new)
{
	return !(system == BUILD_AUTOCONF && text_matches(TAP_TEST, path)) &&
		   was_told(check, build_system_other(system), path, is_new) &&
		   is_listed(check, check->git_tree->tree, system, path) != is_new;
}

/* The files, and directories with build files, that were added or deleted */
static json_t *
list_paths(const Check *check, bool is_new, GError **error)
{
	g_autofree char *names =
		git_tree_ask(check->git_tree,
					 ARGV("diff-tree", "-r", "--name-only",
						  is_new ? "--diff-filter=A" : "--diff-filter=D",
						  check->base, check->git_tree->tree),
					 error);
	g_auto(GStrv) paths = text_capture_all("(.+)", names);
	json_t *found = names ? json_object() : NULL;

	for (char **path = paths; *path; path++)
	{
		g_autofree char *dir = text_capture(BUILD_FILE, *path);

		if (dir || text_matches(LISTED_FILE "|" TAP_TEST, *path))
			json_put_flag(found, dir ? dir : *path, true);
	}
	return found;
}

static void
add_note(const Check *check, json_t *paths, bool is_new, BuildSystem system,
		 json_t *notes)
{
	g_autoptr(json_t) forgotten = json_array();
	g_autofree char *list = NULL;
	const char *path;
	json_t *unused;

	json_object_foreach(paths, path, unused)
	{
		if (was_forgotten(check, system, path, is_new))
			json_append_printf(forgotten, "%s", path);
	}
	if (json_array_size(forgotten) == 0)
		return;
	list = list_join(forgotten, ", ", SHOWN_ITEMS);
	if (is_new)
		json_append_printf(notes,
						   "The series adds files to the %s build that no %s "
						   "beside them names: %s.",
						   tools[build_system_other(system)],
						   file_names[system], list);
	else
		json_append_printf(
			notes,
			"The series removes files from the %s build that the %s "
			"build still names: %s.",
			tools[build_system_other(system)], tools[system], list);
}

bool
build_files_check(const GitTree *git_tree, const char *base, json_t *notes,
				  GError **error)
{
	g_autoptr(json_t) texts = json_object();
	Check check = {git_tree, base, texts};

	for (int system = 0; system < SYSTEMS; system++)
		if (!git_tree_has(git_tree, build_system_top_file(system)))
			return interrupt_check(error);
	for (int is_new = 1; is_new >= 0; is_new--)
	{
		g_autoptr(json_t) paths = list_paths(&check, is_new, error);

		if (!paths)
			return false;
		for (int system = 0; system < SYSTEMS; system++)
			add_note(&check, paths, is_new, system, notes);
	}
	return interrupt_check(error);
}
