/*
 * writer.c
 *	  What a report is written on: a terminal, a pipe, a mail or HTML.
 */
#include "report/writer.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "common/command.h"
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
} tones[] = {[TONE_WORSE] = {"\033[1;33m", "worse"},
			 [TONE_BETTER] = {"\033[1;34m", "better"}};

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
fit_terminal(Page *page)
{
	struct winsize window = {0};
	bool is_dumb = streq(variable("TERM"), "dumb");
	int columns;

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
	columns = text_capture_number("^([1-9]\\d{0,3})$", variable("COLUMNS"),
								  window.ws_col);
	if (columns > 0)
		page->width = CLAMP(columns - 1, NARROWEST, WIDEST);
	page->colour = !is_dumb && !variable("NO_COLOR");
	page->unicode = !is_dumb && locale_is_utf8();
}

Page *
page_new(Medium medium)
{
	Page *page = g_new(Page, 1);

	*page = (Page){.medium = medium,
				   .text = g_string_new(NULL),
				   .headlines = g_string_new(NULL),
				   .width = medium == MEDIUM_MAIL ? MAIL_WIDTH : FILE_WIDTH};
	if (medium == MEDIUM_STDOUT && isatty(STDOUT_FILENO))
		fit_terminal(page);
	return page;
}

void
page_free(Page *page)
{
	g_string_free(page->text, TRUE);
	g_string_free(page->headlines, TRUE);
	g_free(page);
}

Tone
tone_of(const char *verdict)
{
	if (text_matches("^(slower|failed|fails|crashes|does not)", verdict))
		return TONE_WORSE;
	return streq(verdict, "faster") ? TONE_BETTER : TONE_PLAIN;
}

int
page_columns(const char *text)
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
page_markup(Page *page, const char *format, ...)
{
	g_autofree char *markup = NULL;
	va_list args;

	va_start(args, format);
	markup = g_markup_vprintf_escaped(format, args);
	va_end(args);
	g_string_append(page->text, markup);
}

void
page_put(Page *page, Tone tone, const char *text)
{
	g_autofree char *printable = text_printable(text);

	if (page->medium == MEDIUM_HTML && tone != TONE_PLAIN)
		page_markup(page, "<span class=\"%s\">%s</span>", tones[tone].style,
					printable);
	else if (page->medium == MEDIUM_HTML)
		page_markup(page, "%s", printable);
	else if (page->colour && tone != TONE_PLAIN)
		g_string_append_printf(page->text, "%s%s\033[m", tones[tone].escape,
							   printable);
	else
		g_string_append(page->text, printable);
}

static void
wrap(Page *page, Tone tone, const char *lead, const char *text)
{
	g_autofree char *printable = text_printable(text);
	g_auto(GStrv) words = g_strsplit(printable, " ", -1);
	int column = page_columns(lead);

	/* A narrow window has no room for a deep indent. */
	int indent = column > page->width / 2 ? 2 : column;
	bool is_first = true;

	page_put(page, TONE_PLAIN, lead);
	for (char **word = words; *word; word++)
	{
		if (!**word)
			continue;
		if (column > indent &&
			column + !is_first + page_columns(*word) > page->width)
		{
			g_string_append_printf(page->text, "\n%*s", indent, "");
			column = indent;
			is_first = true;
		}
		g_string_append(page->text, is_first ? "" : " ");
		page_put(page, tone, *word);
		column += !is_first + page_columns(*word);
		is_first = false;
	}
	g_string_append_c(page->text, '\n');
}

void
page_headline(Page *page, Tone tone, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	g_string_append_printf(page->headlines, "%s%s",
						   page->headlines->len ? "; " : "", text);
	if (page->medium != MEDIUM_HTML)
	{
		wrap(page, tone, "", text);
		return;
	}
	page_markup(page, "<h1>");
	page_put(page, tone, text);
	page_markup(page, "</h1>\n");
}

void
page_section(Page *page, const char *heading)
{
	if (page->medium != MEDIUM_HTML)
		g_string_append_c(page->text, '\n');
	else if (!heading)
		page_markup(page, "<div class=\"gap\"></div>\n");
	else
	{
		page_markup(page, "<h2>");
		page_put(page, TONE_PLAIN, heading);
		page_markup(page, "</h2>\n");
	}
}

void
paragraph(Page *page, const char *lead, const char *format, ...)
{
	g_autofree char *text = NULL;
	bool is_item = streq(lead, "- ");
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	if (page->medium != MEDIUM_HTML)
	{
		wrap(page, TONE_PLAIN, lead, text);
		return;
	}
	page_markup(page, "<p class=\"%s\"><b>",
				is_item		   ? "item"
				: *lead == ' ' ? "inset"
							   : "");
	page_put(page, TONE_PLAIN, is_item ? "" : lead);
	page_markup(page, "</b>");
	page_put(page, TONE_PLAIN, text);
	page_markup(page, "</p>\n");
}

void
verbatim_toned(Page *page, Tone tone, const char *lead, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
	bool is_html = page->medium == MEDIUM_HTML;

	for (char **line = lines; *line && (**line || line[1]); line++)
	{
		/* Lines that follow each other share a block, and scroll as one. */
		if (is_html && g_str_has_suffix(page->text->str + page->text->len -
											MIN(page->text->len, 8),
										"</pre>\n"))
			g_string_append_c(
				g_string_truncate(page->text,
								  page->text->len - strlen("</pre>\n")),
				'\n');
		else if (is_html)
			page_markup(page, "<pre>");
		page_put(page, TONE_PLAIN, is_html ? lead + strspn(lead, " ") : lead);
		page_put(page, tone, *line);
		g_string_append(page->text, is_html ? "</pre>\n" : "\n");
	}
}

void
verbatim(Page *page, const char *lead, const char *text)
{
	verbatim_toned(page, TONE_PLAIN, lead, text);
}
