/*
 * markers.c
 *	  Making the functions that a patch changes log which of their blocks ran.
 *
 * Blocks are found by PostgreSQL's layout, in which a brace has its own line
 * and is indented like its statement.  One that is laid out otherwise gets no
 * marker, and counts as part of the block around it.
 */
#include "search/markers.h"

#include "common/text.h"
#include "validate/statement_log.h"

/* Not a switch, whose first statement never runs, nor an initializer */
#define CONTROL_STATEMENT "^(if|else|while|do|for|\\w*for_?(each|both)\\w*)\\b"

static size_t
depth_of(const char *line)
{
	return strspn(line, "\t");
}

/* Lines are counted from 0 here. */
static bool
opens_block(const ChangedFile *file, char *const *lines, int brace)
{
	size_t depth = depth_of(lines[brace]);
	int start = brace - 1;

	if (depth == 0 || !streq(lines[brace] + depth, "{") ||
		!c_source_has_code(file->source, brace + 1))
		return false;
	while (start > 0 && (depth_of(lines[start]) > depth ||
						 lines[start][depth_of(lines[start])] == ' ' ||
						 !c_source_has_code(file->source, start + 1)))
		start--;
	return depth_of(lines[start]) == depth &&
		   text_matches(CONTROL_STATEMENT, lines[start] + depth);
}

static bool
holds_change(const ChangedFile *file, char *const *lines, int brace)
{
	size_t depth = depth_of(lines[brace]);

	for (int i = brace + 1;
		 lines[i] && !(depth_of(lines[i]) == depth && lines[i][depth] == '}');
		 i++)
		if (coverage_line(file, i + 1))
			return true;
	return false;
}

char *
markers_insert(const ChangedFile *file, const json_t *names, json_t *places)
{
	g_auto(GStrv) lines = g_strsplit(file->change->text, "\n", -1);
	g_autoptr(GString) text = g_string_new(NULL);

	for (int i = 0; lines[i]; i++)
	{
		const char *function = c_source_function_at(file->source, i + 1);

		g_string_append_printf(text, "%s\n", lines[i]);
		if (function && json_object_get(names, function) &&
			opens_block(file, lines, i))
		{
			g_autofree char *name = g_strdup_printf("%s__%d", function, i + 1);

			statement_log_append_marker(text, name);
			if (holds_change(file, lines, i))
				json_object_set_new(
					places, name,
					json_sprintf("%s:%d", file->change->path, i + 1));
		}
	}
	return statement_log_mark(text->str, names);
}
