/*
 * writer.h
 *	  Writing a report for a terminal, a pipe, a mail or an HTML page.
 *
 * Whatever goes in comes out as plain text: nothing of a user's can become a
 * control sequence or markup.
 */
#ifndef REPORT_WRITER_H
#define REPORT_WRITER_H

#include "common/base.h"

typedef enum WriterFormat
{
	WRITER_FILE,   /* 78 columns with no colour, and plots in ASCII */
	WRITER_STDOUT, /* the same, unless it is a terminal */
	WRITER_MAIL,
	WRITER_HTML,
} WriterFormat;

/* Colour only repeats what the words say. */
typedef enum Style
{
	STYLE_PLAIN,
	STYLE_WORSE,
	STYLE_BETTER,
} Style;

typedef struct Writer
{
	WriterFormat format;
	GString *text;
	GString *headlines; /* all of them, on one line */
	int width;
	bool is_terminal;
	bool colour;
	bool unicode;
} Writer;

extern Writer *writer_new(WriterFormat format);
extern void writer_free(Writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Writer, writer_free)

/* Of the words that verdicts are given in */
extern Style style_of(const char *verdict);

/* The sentence that a report comes to */
extern void writer_headline(Writer *writer, Style style, const char *format,
							...) G_GNUC_PRINTF(3, 4);

/* A blank line, and in HTML a heading if there is one */
extern void writer_section(Writer *writer, const char *heading);

/* Wraps a paragraph; lines after the first are indented as far as "lead". */
extern void paragraph(Writer *writer, const char *lead, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Lines as they are, each after "lead".  "text" may be NULL. */
extern void verbatim(Writer *writer, const char *lead, const char *text);
extern void verbatim_toned(Writer *writer, Style style, const char *lead,
						   const char *text);

/* For those who lay out their own: text made safe, and the columns it takes */
extern void writer_put(Writer *writer, Style style, const char *text);
extern int writer_columns(const char *text);

/* Markup of our own, with each argument escaped.  Only on an HTML page. */
extern void writer_markup(Writer *writer, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

#endif /* REPORT_WRITER_H */
