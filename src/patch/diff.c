/*
 * diff.c
 *	  Finding a diff in a text, and reading its headers.
 *
 * A diff is bytes, and is never recoded: PostgreSQL's tree has files in several
 * encodings, and some with CRLF.  Headers count only at the start of a line,
 * which passes over diffs that a reply quotes.
 */
#include "patch/diff.h"

#include "common/text.h"

#define CONTEXT_HUNK "***************"

static const char *
next_line(const char *line)
{
	const char *end = strchrnul(line, '\n');

	return *end ? end + 1 : end;
}

static bool
lines_start(const char *line, const char *const *starts)
{
	for (; *starts; starts++, line = next_line(line))
		if (strncmp(line, *starts, strlen(*starts)) != 0)
			return false;
	return true;
}

static bool
names_a_file(const char *line)
{
	return lines_start(line, ARGV("--- ", "+++ ", "@@ -")) ||
		   lines_start(line, ARGV("*** ", "--- ", CONTEXT_HUNK));
}

static bool
is_git_header(const char *line)
{
	for (const char *const *second =
			 ARGV("index ", "--- ", "new file mode ", "deleted file mode ",
				  "old mode ", "similarity index ", "dissimilarity index ");
		 *second; second++)
		if (lines_start(line, ARGV("diff --git ", *second)))
			return true;
	return false;
}

char *
diff_extract(const char *text)
{
	const char *line = text;
	GString *diff;
	size_t extra = 0;

	while (*line && !is_git_header(line) && !names_a_file(line))
		line = next_line(line);
	if (!*line)
		return NULL;

	/* What the header has at its end was added on the way, to every line. */
	for (const char *end = strchr(line, '\n') - 1; *end == '\r'; end--)
		extra++;
	for (diff = g_string_new(NULL); *line; line = next_line(line))
	{
		size_t length = strchrnul(line, '\n') - line;

		for (size_t i = 0; i < extra && length && line[length - 1] == '\r'; i++)
			length--;
		g_string_append_c(g_string_append_len(diff, line, (gssize) length),
						  '\n');
	}
	return g_string_free(diff, FALSE);
}

bool
diff_is_context(const char *diff)
{
	for (const char *line = diff; *line; line = next_line(line))
		if (names_a_file(line))
			return *line == '*';
	return false;
}

/* Only a hunk at the top of its file may start with a change. */
bool
diff_has_no_context(const char *diff)
{
	return text_matches("(?m)^@@ -(?![01][, ]).*\\n[-+]", diff);
}

/* A name may be quoted as in C, and be followed by a date. */
static void
add_name(GStrvBuilder *names, const char *line)
{
	const char *start = line + strlen("--- ");
	g_autofree char *rest = g_strndup(start, strcspn(start, "\n"));
	g_auto(GStrv) parts = g_regex_split_simple(
		*rest == '"' ? "(?<!^|\\\\)\"" : "\\t| +\\d{4}-\\d\\d-\\d\\d ", rest,
		G_REGEX_RAW, 0);
	g_autofree char *name =
		*rest == '"' ? g_strcompress(parts[0] + 1) : g_strdup(parts[0]);

	if (name && !streq(g_strchomp(name), "/dev/null"))
		g_strv_builder_add(names, name);
}

GPtrArray *
diff_files(const char *diff)
{
	GPtrArray *files =
		g_ptr_array_new_with_free_func((GDestroyNotify) g_strfreev);

	for (const char *line = diff; *line; line = next_line(line))
	{
		g_autoptr(GStrvBuilder) names = NULL;

		if (!names_a_file(line))
			continue;
		names = g_strv_builder_new();
		add_name(names, line);
		add_name(names, next_line(line));
		g_ptr_array_add(files, g_strv_builder_end(names));
	}
	return files;
}

/* By the last parts of their names, since the levels may differ */
bool
diff_shares_file(const char *a, const char *b)
{
	const char *pattern =
		"(?m)^(?:\\+\\+\\+|---) (?!/dev/null|\\d+,)(?:\\S*/)?(\\S+)";
	g_auto(GStrv) ours = text_capture_all(pattern, a);
	g_auto(GStrv) theirs = text_capture_all(pattern, b);

	for (char **name = ours; *name; name++)
		if (g_strv_contains((const char *const *) theirs, *name))
			return true;
	return false;
}

bool
diff_repeats(const char *diff, const char *earlier)
{
	/* Any two patches have braces and empty lines in common. */
	const char *pattern = "(?m)^\\+(?!\\+\\+ )(.*\\w.*)";
	g_auto(GStrv) now = text_capture_all(pattern, diff);
	g_auto(GStrv) before = text_capture_all(pattern, earlier);
	g_autoptr(GHashTable) added = g_hash_table_new(g_str_hash, g_str_equal);
	guint repeated = 0;

	for (char **line = now; *line; line++)
		g_hash_table_add(added, *line);
	for (char **line = before; *line; line++)
		repeated += g_hash_table_contains(added, *line);
	return 2 * repeated > g_strv_length(before);
}

const char *
diff_strip(const char *name, int level)
{
	for (; level > 0; level--)
	{
		if (!(name = strchr(name, '/')))
			return NULL;
		name += strspn(name, "/");
	}
	return name;
}
