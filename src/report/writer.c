/*
 * writer.c
 *	  Writing a report for a terminal, a pipe, a mail or an HTML page.
 */
#include "report/writer.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "common/text.h"
#include "report/mail.h"

#define FILE_WIDTH 78
#define NARROWEST 30
#define WIDEST 100

/* Yellow and blue stay apart in all the common kinds of colour blindness. */
static const struct
{
	const char *escape;
	const char *style;
} tones[] = {[STYLE_WORSE] = {"\033[1;33m", "worse"},
			 [STYLE_BETTER] = {"\033[1;34m", "better"}};

static const char *
variable(const char *name)
{
	const char *value = g_getenv(name);

	return value && *value ? value : NULL;
}

/* We never set a locale, so its name must tell. */
static bool
locale_is_utf8(void)
{
	for (const char *const *name = ARGV("LC_ALL", "LC_CTYPE", "LANG"); *name;
		 name++)
		if (variable(*name))
			return text_matches("(?i)utf-?8", variable(*name));
	return false;
}

static void
fit_terminal(Writer *writer)
{
	struct winsize window = {0};
	bool is_dumb = streq(variable("TERM"), "dumb");
	int columns;

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
	columns = text_capture_number("^([1-9]\\d{0,3})$", variable("COLUMNS"),
								  window.ws_col);
	if (columns > 0)
		writer->width = CLAMP(columns - 1, NARROWEST, WIDEST);
	writer->is_terminal = true;
	writer->colour = !is_dumb && !variable("NO_COLOR");
	writer->unicode = !is_dumb && locale_is_utf8();
}

Writer *
writer_new(WriterFormat format)
{
	Writer *writer = g_new(Writer, 1);

	*writer =
		(Writer){.format = format,
				 .text = g_string_new(NULL),
				 .headlines = g_string_new(NULL),
				 .width = format == WRITER_MAIL ? MAIL_WIDTH : FILE_WIDTH};
	if (format == WRITER_STDOUT && isatty(STDOUT_FILENO))
		fit_terminal(writer);
	return writer;
}

void
writer_free(Writer *writer)
{
	g_string_free(writer->text, TRUE);
	g_string_free(writer->headlines, TRUE);
	g_free(writer);
}

Style
style_of(const char *verdict)
{
	if (text_matches("^(slower|failed|fails|crashes|does not)", verdict))
		return STYLE_WORSE;
	return streq(verdict, "faster") ? STYLE_BETTER : STYLE_PLAIN;
}

int
writer_columns(const char *text)
{
	g_autofree char *printable = text_printable(text);
	int columns = 0;

	for (const char *p = printable; *p; p = g_utf8_next_char(p))
		columns += g_unichar_iszerowidth(g_utf8_get_char(p))
					   ? 0
					   : 1 + g_unichar_iswide(g_utf8_get_char(p));
	return columns;
}

void
writer_markup(Writer *writer, const char *format, ...)
{
	g_autofree char *markup = NULL;
	va_list args;

	va_start(args, format);
	markup = g_markup_vprintf_escaped(format, args);
	va_end(args);
	g_string_append(writer->text, markup);
}

void
writer_put(Writer *writer, Style style, const char *text)
{
	g_autofree char *printable = text_printable(text);

	if (writer->format == WRITER_HTML && style != STYLE_PLAIN)
		writer_markup(writer, "<span class=\"%s\">%s</span>",
					  tones[style].style, printable);
	else if (writer->format == WRITER_HTML)
		writer_markup(writer, "%s", printable);
	else if (writer->colour && style != STYLE_PLAIN)
		g_string_append_printf(writer->text, "%s%s\033[m", tones[style].escape,
							   printable);
	else
		g_string_append(writer->text, printable);
}

static void
wrap(Writer *writer, Style style, const char *lead, const char *text)
{
	g_autofree char *printable = text_printable(text);
	g_auto(GStrv) words = g_strsplit(printable, " ", -1);
	int column = writer_columns(lead);

	/* A narrow window has no room for a deep indent. */
	int indent = column > writer->width / 2 ? 2 : column;
	bool is_first = true;

	writer_put(writer, STYLE_PLAIN, lead);
	for (char **word = words; *word; word++)
	{
		if (!**word)
			continue;
		if (column > indent &&
			column + !is_first + writer_columns(*word) > writer->width)
		{
			g_string_append_printf(writer->text, "\n%*s", indent, "");
			column = indent;
			is_first = true;
		}
		g_string_append(writer->text, is_first ? "" : " ");
		writer_put(writer, style, *word);
		column += !is_first + writer_columns(*word);
		is_first = false;
	}
	g_string_append_c(writer->text, '\n');
}

void
writer_headline(Writer *writer, Style style, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	g_string_append_printf(writer->headlines, "%s%s",
						   writer->headlines->len ? "; " : "", text);
	if (writer->format != WRITER_HTML)
	{
		wrap(writer, style, "", text);
		return;
	}
	writer_markup(writer, "<h1>");
	writer_put(writer, style, text);
	writer_markup(writer, "</h1>\n");
}

void
writer_section(Writer *writer, const char *heading)
{
	if (writer->format != WRITER_HTML)
		g_string_append_c(writer->text, '\n');
	else if (!heading)
		writer_markup(writer, "<div class=\"gap\"></div>\n");
	else
	{
		writer_markup(writer, "<h2>");
		writer_put(writer, STYLE_PLAIN, heading);
		writer_markup(writer, "</h2>\n");
	}
}

void
paragraph(Writer *writer, const char *lead, const char *format, ...)
{
	g_autofree char *text = NULL;
	bool is_item = streq(lead, "- ");
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	if (writer->format != WRITER_HTML)
	{
		wrap(writer, STYLE_PLAIN, lead, text);
		return;
	}
	writer_markup(writer, "<p class=\"%s\"><b>",
				  is_item		 ? "item"
				  : *lead == ' ' ? "inset"
								 : "");
	writer_put(writer, STYLE_PLAIN, is_item ? "" : lead);
	writer_markup(writer, "</b>");
	writer_put(writer, STYLE_PLAIN, text);
	writer_markup(writer, "</p>\n");
}

void
verbatim_toned(Writer *writer, Style style, const char *lead, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
	bool is_html = writer->format == WRITER_HTML;

	for (char **line = lines; *line && (**line || line[1]); line++)
	{
		/* Lines that follow each other share a block, and scroll as one. */
		if (is_html && g_str_has_suffix(writer->text->str + writer->text->len -
											MIN(writer->text->len, 8),
										"</pre>\n"))
			g_string_append_c(
				g_string_truncate(writer->text,
								  writer->text->len - strlen("</pre>\n")),
				'\n');
		else if (is_html)
			writer_markup(writer, "<pre>");
		writer_put(writer, STYLE_PLAIN,
				   is_html ? lead + strspn(lead, " ") : lead);
		writer_put(writer, style, *line);
		g_string_append(writer->text, is_html ? "</pre>\n" : "\n");
	}
}

void
verbatim(Writer *writer, const char *lead, const char *text)
{
	verbatim_toned(writer, STYLE_PLAIN, lead, text);
}
