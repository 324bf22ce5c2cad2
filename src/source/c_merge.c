/*
 * c_merge.c
 *	  A three-way merge of a few small edits into a C file that has changed.
 *
 * git alone gives up on a function that has moved, and on an edit to the line
 * next to ours.  So each function that we change is merged by itself, with the
 * function of that name, and a conflict is settled if our edit still has one
 * evident place in it.  A hook in the wrong place would give false counts, so
 * any doubt is a refusal.
 */
#include "source/c_merge.h"

#include "common/command.h"
#include "common/files.h"
#include "common/scratch.h"
#include "common/text.h"

#define KEYWORD "(?:if|return|break|bool|int|true|false|NULL|unlikely)\\b"
#define NAME "\\b(?!" KEYWORD ")([A-Za-z_]\\w*)"
#define CALL NAME "\\("
#define FLOW "([{}]|\\b(?:if|else|for|while|goto|return|break|continue)\\b)"

/* Longer than any rule in a comment */
#define MARKER_SIZE "100"
#define MARKER(sign) "^[" sign "]{" MARKER_SIZE "}.*\\n"
#define LINES "((?s).*?)"
#define CONFLICT                                                               \
	MARKER("<") LINES MARKER("|") LINES MARKER("=") LINES MARKER(">")

#define misfit(error, ...) error_set(error, DYNO_ERROR_UNBUILDABLE, __VA_ARGS__)

typedef struct Lines
{
	char **line;
	int count;
} Lines;

static Lines
lines_of(const char *text)
{
	char **line = text_capture_all("(.*\\n)", text);

	return (Lines){line, (int) g_strv_length(line)};
}

static void
lines_clear(Lines *lines)
{
	g_strfreev(lines->line);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)

static void
append_lines(GString *text, Lines lines, int from, int to)
{
	while (from < to)
		g_string_append(text, lines.line[from++]);
}

/* Outside comments and strings */
static char **
names_in(const char *pattern, const char *code)
{
	g_autoptr(GRegex) comment = g_regex_new(
		"(?s:/\\*.*?\\*/)|\"(\\\\.|[^\"\n])*\"", G_REGEX_RAW, 0, NULL);
	g_autofree char *bare =
		g_regex_replace_literal(comment, code, -1, 0, " ", 0, NULL);

	return text_capture_all(pattern, bare);
}

/* One that both "wanting" and "base" have and "theirs" has not, or NULL */
static char *
vanished_name(const char *pattern, const char *wanting, const char *base,
			  const char *theirs)
{
	g_auto(GStrv) wanted = names_in(pattern, wanting);
	g_auto(GStrv) old = names_in(pattern, base);
	g_auto(GStrv) kept = names_in(pattern, theirs);
	g_autoptr(GHashTable) gone = g_hash_table_new(g_str_hash, g_str_equal);

	for (char **name = old; *name; name++)
		g_hash_table_add(gone, *name);
	for (char **name = kept; *name; name++)
		g_hash_table_remove(gone, *name);
	for (char **name = wanted; *name; name++)
		if (g_hash_table_contains(gone, *name))
			return g_strdup(*name);
	return NULL;
}

/* Where "theirs" has these lines of "base", however indented; -1 unless once */
static int
find_lines(Lines theirs, Lines base, int from, int to)
{
	int found = -1;

	for (int at = 0; from < to && at + to - from <= theirs.count; at++)
	{
		bool is_same = true;

		for (int i = from; is_same && i < to; i++)
		{
			const char *theirs_line = theirs.line[at + i - from];

			is_same = streq(base.line[i] + strspn(base.line[i], " \t"),
							theirs_line + strspn(theirs_line, " \t"));
		}
		if (is_same && found >= 0)
			return -1;
		found = is_same ? at : found;
	}
	return found;
}

/* If these differ, a hook beside the lines may run on other occasions. */
static bool
has_same_flow(const char *base, const char *theirs)
{
	g_auto(GStrv) before = names_in(FLOW, base);
	g_auto(GStrv) after = names_in(FLOW, theirs);

	return g_strv_equal((const char *const *) before,
						(const char *const *) after);
}

/* Where the lines that we add before line "at" of the base go, or -1 */
static int
place_insertion(Lines base, int at, Lines theirs, bool in_function,
				bool is_same_flow)
{
	int between = at > 0 && at < base.count
					  ? find_lines(theirs, base, at - 1, at + 1)
					  : -1;

	if (between >= 0)
		return between + 1;
	if (in_function && !is_same_flow)
		return -1;
	if (at == 0 || base.count == theirs.count)
		return at;
	if (at == base.count)
		return theirs.count;
	return in_function ? -1 : 0;
}

static bool
settle(GString *out, char *const *sides, bool in_function)
{
	g_auto(Lines) ours = lines_of(sides[0]);
	g_auto(Lines) base = lines_of(sides[1]);
	g_auto(Lines) theirs = lines_of(sides[2]);

	/* A hook stands by the call that it reports, which must not have gone. */
	g_autofree char *gone = vanished_name(CALL, sides[1], sides[1], sides[2]);
	int shared = MIN(base.count, ours.count);
	int head = 0;
	int tail = 0;
	int removed;
	int at;

	while (tail < shared && streq(base.line[base.count - 1 - tail],
								  ours.line[ours.count - 1 - tail]))
		tail++;
	while (head + tail < shared && streq(base.line[head], ours.line[head]))
		head++;
	removed = base.count - head - tail;
	at = removed > 0 ? find_lines(theirs, base, head, head + removed)
					 : place_insertion(base, head, theirs, in_function,
									   base.count == 0 ||
										   has_same_flow(sides[1], sides[2]));
	if (at < 0 || (in_function && gone && removed == 0))
		return false;
	append_lines(out, theirs, 0, at);
	append_lines(out, ours, head, ours.count - tail);
	append_lines(out, theirs, at + removed, theirs.count);
	return true;
}

char *
c_merge_resolve(const char *conflicted, bool in_function)
{
	g_autoptr(GRegex) conflict =
		g_regex_new(CONFLICT, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_auto(GStrv) parts = g_regex_split(conflict, conflicted, 0);
	g_autoptr(GString) out = g_string_new(NULL);

	/* Each stretch that merged is followed by the three sides of a conflict. */
	for (char **part = parts; part && *part; part += 4)
	{
		g_string_append(out, part[0]);
		if (!part[1])
			break;
		if (!settle(out, part + 1, in_function))
			return NULL;
	}
	return parts ? g_strdup(out->str) : NULL;
}

/* Leaves any conflicts in the text. */
static char *
merge_with_git(const char *base, const char *ours, const char *theirs,
			   GError **error)
{
	const char *const texts[][2] = {
		{"ours", ours}, {"base", base}, {"theirs", theirs}};
	g_autoptr(Scratch) scratch = scratch_new(error);
	g_auto(GStrv) env = command_plain_env();
	g_autoptr(GError) problem = NULL;
	g_autofree char *path = NULL;
	char *merged = NULL;

	for (size_t i = G_N_ELEMENTS(texts); i-- > 0;)
	{
		g_free(path);
		path = scratch ? path_join(scratch->dir, texts[i][0]) : NULL;
		if (!path || !file_overwrite(path, texts[i][1], error))
			return NULL;
	}

	/* The exit status is the number of conflicts, up to 127. */
	if (!command_run(&(Command){.argv = ARGV("git", "merge-file", "--diff3",
											 "--marker-size", MARKER_SIZE,
											 "ours", "base", "theirs"),
								.dir = scratch->dir,
								.env = env},
					 NULL, &problem) &&
		(error_fields(problem)->exit_status < 1 ||
		 error_fields(problem)->exit_status > 127))
		g_propagate_error(error, g_steal_pointer(&problem));
	else
		g_file_get_contents(path, &merged, NULL, error);
	return merged;
}

/* "function" is NULL for a whole file. */
static char *
merge_text(const char *function, const char *base, const char *ours,
		   const char *theirs, GError **error)
{
	g_autofree char *conflicted = merge_with_git(base, ours, theirs, error);
	g_autofree char *merged =
		conflicted ? c_merge_resolve(conflicted, function != NULL) : NULL;
	g_autofree char *gone =
		merged ? vanished_name(NAME, merged, base, theirs) : NULL;
	g_autofree char *where =
		function ? g_strconcat(function, "()", NULL) : g_strdup("the file");

	if (gone)
		misfit(error, "%s no longer has \"%s\"", where, gone);
	else if (conflicted && !merged)
		misfit(error, "%s has changed too much", where);
	else
		return g_steal_pointer(&merged);
	return NULL;
}

/*
 * From its name to its closing brace, which PostgreSQL's style both puts at the
 * start of a line.  NULL unless the file defines it once.
 */
static char *
function_text(const char *file, const char *name)
{
	g_autofree char *head = g_strconcat("\n", name, "(", NULL);
	const char *start = strstr(file, head);
	const char *body = start ? strpbrk(start, ";{") : NULL;
	const char *end = body && *body == '{' ? strstr(body, "\n}\n") : NULL;

	return end && !strstr(start + 1, head)
			   ? g_strndup(start, end + strlen("\n}\n") - start)
			   : NULL;
}

/* Moves our edits of one function from "ours" to "theirs". */
static bool
merge_function(const char *name, const char *base, GString *ours,
			   GString *theirs, GError **error)
{
	g_autofree char *in_base = function_text(base, name);
	g_autofree char *in_ours = function_text(ours->str, name);
	g_autofree char *in_theirs = function_text(theirs->str, name);
	g_autofree char *merged = NULL;

	if (!in_base || !in_ours || streq(in_base, in_ours))
		return true;
	if (!in_theirs)
		return misfit(error, "%s() is not there", name);
	if (!(merged = merge_text(name, in_base, in_ours, in_theirs, error)))
		return false;
	g_string_replace(theirs, in_theirs, merged, 1);
	g_string_replace(ours, in_ours, in_base, 1);
	return true;
}

char *
c_merge(const char *base, const char *ours, const char *theirs, GError **error)
{
	g_auto(GStrv) names = text_capture_all("(?m)^" CALL, base);
	g_autoptr(GString) rest = g_string_new(ours);
	g_autoptr(GString) merged = g_string_new(theirs);

	for (char **name = names; *name; name++)
		if (!merge_function(*name, base, rest, merged, error))
			return NULL;
	return merge_text(NULL, base, rest->str, merged->str, error);
}
