/*
 * repeat.c
 *	  What a reader needs to repeat a result: its command, settings and files.
 */
#include "report/repeat.h"

#include "common/text.h"
#include "report/mail.h"
#include "report/parts.h"
#include "store/records.h"
#include "workload/label.h"
#include "workload/work_record.h"

/* Of one file */
#define MOST_LINES 400

/* Of all files; more would push the verdict off the screen. */
#define MOST_TERMINAL_LINES 20

#define INDENT "    "

static const char *const shown_roles[] = {
	"workload", "set-up", "input", "before", "script", "job", NULL};

static void
add_list(GString *text, const char *lead, const json_t *names)
{
	json_t *name;
	size_t i;

	json_array_foreach(names, i, name)
		g_string_append_printf(text, "%s%s", i == 0 ? lead : ", ",
							   json_string_value(name));
}

void
report_additions(const json_t *document, const json_t *side, size_t number,
				 GString *text)
{
	const json_t *build = side_get(side, build);
	const json_t *names = json_array_get(
		work_get(json_object_get(document, "work"), patches), number);
	size_t patches = json_array_size(
		json_object_get(json_object_get(build, "recipe"), "patches"));
	const char *commit = json_text_at(build, "commit");
	const char *spec = json_text_at(build, "spec");
	json_t *extension;
	json_t *arg;
	size_t i;

	if (commit && !(spec && strstr(spec, commit)))
		g_string_append_printf(text, " at commit %.12s", commit);
	add_list(text, " with ", names);
	if (!names && patches > 0)
		g_string_append_printf(text, " with %zu patch%s", patches,
							   patches == 1 ? "" : "es");
	json_array_foreach(json_object_get(build, "extensions"), i, extension)
	{
		g_string_append_printf(text, ", the extension %s",
							   json_text_at(extension, "name"));
		if (json_text_at(extension, "commit"))
			g_string_append_printf(text, " at %.12s",
								   json_text_at(extension, "commit"));
	}
	json_array_foreach(side_get(side, initdb_args), i, arg)
		g_string_append_printf(text, "%s %s", i == 0 ? ", initdb" : "",
							   json_string_value(arg));
}

/* Workloads that follow each other with the same settings share a line. */
static void
add_settings(const json_t *work, Writer *writer)
{
	const json_t *workloads = work_get(work, workloads);
	size_t from = 0;

	for (size_t to = 1; to <= json_array_size(workloads); to++)
	{
		const json_t *first = json_array_get(workloads, from);
		json_t *settings = workload_get(first, settings);
		g_autofree char *list = NULL;
		g_autoptr(GString) whose = NULL;

		if (json_equal(settings,
					   workload_get(json_array_get(workloads, to), settings)))
			continue;
		list = label_with_settings("", settings);
		whose = g_string_new(NULL);
		if (to - from < json_array_size(workloads))
			g_string_printf(whose, " for %s", workload_get(first, name));
		if (whose->len > 0 && to - from > 1)
			g_string_append_printf(whose, " and %zu more", to - from - 1);
		if (*list)
			paragraph(writer, "", "Settings%s: %s", whose->str,
					  list + strlen(", "));
		from = to;
	}
}

static int
count_lines(const char *text)
{
	int lines = 0;

	for (; text && *text; text++)
		lines += *text == '\n' || !text[1];
	return lines;
}

static bool
is_shown(const json_t *file)
{
	return !file_get(file, built_in) &&
		   g_strv_contains(shown_roles,
						   file_get(file, role) ? file_get(file, role) : "");
}

/* A mail would cut a long line in mid-word.  Returns whether it is unchanged.
 */
static bool
add_line(const char *line, Writer *writer)
{
	size_t room = MAIL_WIDTH - strlen(INDENT);
	bool is_exact = writer->format != WRITER_MAIL ||
					(strlen(line) <= room && g_str_is_ascii(line));

	while (!is_exact && strlen(line) > room)
	{
		const char *space = memrchr(line + 1, ' ', room);
		g_autofree char *start = space ? g_strndup(line, space - line) : NULL;

		if (!start)
			break;
		verbatim(writer, INDENT, start);
		line = space + 1;
	}
	verbatim(writer, *line ? INDENT : "", *line ? line : "\n");
	return is_exact;
}

/* Returns whether the reader can copy the file from the report. */
static bool
add_file(const char *name, const json_t *file, Writer *writer)
{
	const char *text = file_get(file, text);
	g_autoptr(GString) spaced = g_string_new(text);
	g_auto(GStrv) lines = NULL;
	bool is_exact = true;

	writer_section(writer, NULL);
	if (!text || count_lines(text) > MOST_LINES)
	{
		paragraph(writer, "", "%s (%s) is %s.", name, file_get(file, role),
				  text ? "too long to show"
					   : "too large to keep, or is not text");
		if (!text && file_get(file, sha256) && *file_get(file, sha256))
			verbatim(writer, "sha256 ", file_get(file, sha256));
		return !text;
	}
	paragraph(writer, "", "%s (%s):", name, file_get(file, role));

	/* Tabs that indent do no harm as spaces, but others may be data. */
	is_exact = !text_matches("[^\\t\\n]\\t", text);
	g_string_replace(spaced, "\t", INDENT, 0);
	lines = g_strsplit(g_strchomp(spaced->str), "\n", -1);
	for (char **line = lines; *line; line++)
		is_exact &= add_line(*line, writer);
	return is_exact;
}

void
report_work(const json_t *document, Writer *writer)
{
	const json_t *work = json_object_get(document, "work");
	bool is_exact = true;
	int lines = 0;
	const char *name;
	json_t *file;

	add_settings(work, writer);
	json_object_foreach(work_get(work, files), name, file)
		lines += is_shown(file) ? 2 + count_lines(file_get(file, text)) : 0;
	if (writer->is_terminal && lines > MOST_TERMINAL_LINES)
	{
		paragraph(writer, "",
				  "A report in a file or a pipe also has the scripts.");
		return;
	}
	json_object_foreach(work_get(work, files), name, file)
		is_exact &= !is_shown(file) || add_file(name, file, writer);
	if (is_exact)
		return;
	writer_section(writer, NULL);
	paragraph(writer, "",
			  "Some of this text was left out, or changed to fit here. "
			  "\"pgdyno report --reproduce DIR\" writes the exact files.");
}

/* Breaks lines between words, as a shell allows. */
static void
add_command(const json_t *words, Writer *writer)
{
	g_autoptr(GString) text = g_string_new(NULL);
	int column = 0;
	json_t *word;
	size_t i;

	json_array_foreach(words, i, word)
	{
		g_autofree char *quoted = text_shell_word(json_string_value(word));
		int width = 1 + writer_columns(quoted);

		if (i > 0 &&
			column + width > writer->width - (int) strlen(INDENT " \\"))
		{
			g_string_append(text, " \\\n ");
			column = 1;
		}
		g_string_append_printf(text, "%s%s", i > 0 ? " " : "", quoted);
		column += width;
	}
	verbatim(writer, INDENT, text->str);
}

void
report_repeat(const json_t *document, Writer *writer)
{
	const json_t *work = json_object_get(document, "work");

	if (!work)
		return;
	writer_section(writer, "Command and scripts");
	paragraph(writer, "", "To repeat this:");
	(writer->format == WRITER_MAIL ? report_command : add_command)(
		work_get(work, command), writer);
	report_work(document, writer);
}
