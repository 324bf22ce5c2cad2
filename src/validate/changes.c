/*
 * changes.c
 *	  The files that a series leaves changed, and the places in its C code.
 */
#include "validate/changes.h"

#include "common/text.h"

#define SOURCE_FILE "\\.(c|h|cpp|y|l|pgc|xs)$"

static void
change_free(void *arg)
{
	Change *change = arg;

	g_clear_pointer(&change->branches, g_ptr_array_unref);
	g_clear_pointer(&change->ranges, g_array_unref);
	g_clear_pointer(&change->hunks, g_array_unref);
	g_free(change->path);
	g_free(change->text);
	g_free(change);
}

static void
add_line(Change *change, int line, bool is_removal)
{
	GArray *all = change->ranges;
	LineRange range = {line, line,
					   conditionals_find(change->branches, line, is_removal)};
	LineRange *last =
		all->len > 0 ? &g_array_index(all, LineRange, all->len - 1) : NULL;

	if (last && last->branch == range.branch && last->last + 1 >= line)
		last->last = line;
	else
		g_array_append_val(all, range);
}

static bool
read_source(Change *change, const GitTree *git_tree, const char *since,
			GError **error)
{
	if (!(change->hunks = file_diff(git_tree, since, git_tree->tree,
									change->path, error)) ||
		!(change->text =
			  git_tree_read(git_tree, git_tree->tree, change->path, error)))
		return false;
	change->branches = conditionals_read(change->text);
	change->ranges = g_array_new(FALSE, FALSE, sizeof(LineRange));
	for (guint i = 0; i < change->hunks->len; i++)
	{
		LineSpan span = g_array_index(change->hunks, Hunk, i).after;

		if (span.count == 0)
			add_line(change, span.first, true);
		for (int j = 0; j < span.count; j++)
			add_line(change, span.first + j, false);
	}
	return true;
}

GPtrArray *
changes_read(const GitTree *git_tree, const char *since, GError **error)
{
	g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func(change_free);
	g_autofree char *names =
		git_tree_ask(git_tree,
					 ARGV("diff-tree", "-r", "--name-only", "--diff-filter=d",
						  since, git_tree->tree),
					 error);
	g_auto(GStrv) paths = names ? g_strsplit(names, "\n", -1) : NULL;

	if (!paths)
		return NULL;
	for (char **path = paths; *path; path++)
	{
		Change *change = g_new0(Change, 1);

		g_ptr_array_add(changes, change);

		/* git quotes an odd name with C's escapes. */
		if (**path == '"')
			(*path)[strlen(*path) - 1] = '\0';
		change->path =
			**path == '"' ? g_strcompress(*path + 1) : g_strdup(*path);

		/* ecpg's tests expect C as their output. */
		if (text_matches(SOURCE_FILE, change->path) &&
			!strstr(change->path, "/expected/") &&
			!read_source(change, git_tree, since, error))
			return NULL;
	}
	return g_steal_pointer(&changes);
}

bool
changes_touch(const GPtrArray *changes, const char *pattern)
{
	for (guint i = 0; i < changes->len; i++)
		if (text_matches(pattern, ((const Change *) changes->pdata[i])->path))
			return true;
	return false;
}
