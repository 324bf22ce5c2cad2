/*
 * file_diff.c
 *	  The lines in which a file differs between two git trees.
 */
#include "source/file_diff.h"

#include "common/text.h"

/* git names an empty span by the line before it. */
static LineSpan
read_span(const char *pattern, const char *header)
{
	g_autofree char *span = text_capture(pattern, header);
	int count = text_capture_number(",(\\d+)", span, 1);

	return (LineSpan){text_capture_number("^(\\d+)", span, 0) + (count == 0),
					  count};
}

GArray *
file_diff(const GitTree *git_tree, const char *before, const char *after,
		  const char *path, GError **error)
{
	g_autofree char *diff =
		git_tree_ask(git_tree,
					 ARGV("--literal-pathspecs", "diff-tree", "--patch",
						  "--text", "--unified=0", before, after, "--", path),
					 error);
	g_auto(GStrv) headers = text_capture_all("\n@@ (\\S+ \\S+) @@", diff);
	GArray *hunks = diff ? g_array_new(FALSE, FALSE, sizeof(Hunk)) : NULL;

	for (char **header = headers; hunks && *header; header++)
	{
		Hunk hunk = {read_span("-(\\S+)", *header),
					 read_span("\\+(\\S+)", *header)};

		g_array_append_val(hunks, hunk);
	}
	return hunks;
}

int
file_diff_map(const GArray *hunks, int line)
{
	int shift = 0;

	for (guint i = 0; i < hunks->len; i++)
	{
		const Hunk *hunk = &g_array_index(hunks, Hunk, i);

		if (line < hunk->before.first)
			break;
		if (line < hunk->before.first + hunk->before.count)
			return 0;
		shift += hunk->after.count - hunk->before.count;
	}
	return line + shift;
}
