/*
 * work_tree.c
 *	  A work tree of our own, in which one revision is built after another.
 *
 * There is one for each compiler and set of flags. Its file "built" lists the
 * sources of the last build, and exists only while the objects are known to
 * match them. make follows edits to C files and headers, but not to makefiles,
 * nor the removal of a file; any doubt means a clean build, through ccache.
 */
#include "build/work_tree.h"

#include "build/compile.h"
#include "build/manifest.h"
#include "build/reuse.h"
#include "common/console.h"
#include "common/interrupt.h"
#include "common/lock.h"
#include "common/text.h"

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

/* True if both have the same files, and make tracks all that differ. */
static bool
make_can_follow(const char *before, const char *after)
{
	g_auto(GStrv) old_lines = g_strsplit(before, "\n", -1);
	g_auto(GStrv) new_lines = g_strsplit(after, "\n", -1);
	g_autoptr(GHashTable) old_files = index_listing(old_lines);
	g_autoptr(GHashTable) new_files = index_listing(new_lines);
	GHashTableIter each;
	void *path;
	void *contents;

	if (g_hash_table_size(old_files) != g_hash_table_size(new_files))
		return false;
	for (g_hash_table_iter_init(&each, new_files);
		 g_hash_table_iter_next(&each, &path, &contents);)
	{
		const char *old = g_hash_table_lookup(old_files, path);

		if (!streq(old, contents) &&
			!(old && g_regex_match_simple("\\.([chly]|sql|sample|po)$", path,
										  G_REGEX_RAW, 0)))
			return false;
	}
	return true;
}

static char *
compile_git_tree(const BuildConfig *config, const GitTree *git_tree,
				 const char *work_dir, const char *entry, bool clean,
				 GError **error)
{
	g_autofree char *tree = path_join(work_dir, "source");
	g_autofree char *index = path_join(work_dir, "index");
	g_autofree char *stale_lock = path_join(work_dir, "index.lock");
	g_autofree char *staging = path_join(entry, "staging");
	g_autofree char *log = path_join(entry, "build.log");
	g_autofree char *last = path_join(work_dir, "install");
	g_autofree char *staged = NULL;

	if (clean)
		console_note("building %.12s from clean; the log is %s",
					 git_tree->commit, log);
	if (clean &&
		!(tree_remove(index, error) && tree_remove(stale_lock, error) &&
		  tree_remove(tree, error) && dir_make(tree, error)))
		return NULL;
	if (!tree_remove(staging, error) ||
		!git_tree_check_out(git_tree, tree, index, error))
		return NULL;
	return compile_tree(
			   config,
			   &(BuildDirs){
				   .tree = tree, .staging = staging, .log = log, .last = last},
			   clean ? COMPILE_AND_KEEP : COMPILE_AGAIN, &staged, error) &&
				   reuse_remember(staged, last, error)
			   ? g_steal_pointer(&staged)
			   : NULL;
}

static char *
work_tree_for(const BuildConfig *config, const char *entry)
{
	g_autofree char *builds = g_path_get_dirname(entry);

	return g_strdup_printf("%s/workshop-%.16s", builds, config->key);
}

/*
 * The last installation shares its files with an entry, and so any damage.  It
 * shares the manifest too, which shows that.
 */
static bool
share_manifest(const char *entry, const char *work_dir, GError **error)
{
	g_autofree char *from = path_join(entry, MANIFEST_FILE);
	g_autofree char *to = path_join(work_dir, MANIFEST_FILE);

	return tree_remove(to, error) &&
		   (link(from, to) == 0 || interrupt_check(error));
}

bool
work_tree_build(const BuildConfig *config, const GitTree *git_tree,
				const char *listing, const char *entry, GError **error)
{
	g_autofree char *work_dir = work_tree_for(config, entry);
	g_autofree char *built = path_join(work_dir, "built");
	g_autofree char *prefix = path_join(entry, "install");
	g_autofree char *staging = path_join(entry, "staging");
	g_autofree char *before = NULL;
	g_autofree char *staged = NULL;
	g_autofree char *took = NULL;
	g_auto(Fd) lock = -1;
	double start;
	bool clean;

	if (!dir_make(work_dir, error) ||
		(lock = lock_take(work_dir, "another pgdyno to finish its build",
						  error)) < 0)
		return false;
	if (path_exists(prefix))
		return true;

	start = clock_seconds();
	before = file_peek(built);
	clean = !before || !make_can_follow(before, listing) ||
			!manifest_check(work_dir, NULL);
	if (!tree_remove(built, error))
		return false;
	staged = compile_git_tree(config, git_tree, work_dir, entry, clean, error);

	/* No commit is called unbuildable for what an earlier one left behind. */
	if (!staged && !clean && !error_is_interrupt(*error))
	{
		g_clear_error(error);
		clean = true;
		staged =
			compile_git_tree(config, git_tree, work_dir, entry, clean, error);
	}
	if (!staged || !tree_flush(staged, error) ||
		!file_write(built, listing, 0644, error) ||
		!manifest_install(staged, entry, error) ||
		!share_manifest(entry, work_dir, error))
		return false;

	took = text_duration(clock_seconds() - start);
	console_note("built %.12s %s in %s", git_tree->commit,
				 clean ? "from clean" : "incrementally", took);
	return tree_remove(staging, error);
}
