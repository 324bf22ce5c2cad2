/*
 * writer.h
 *	  What a report is written on: a terminal, a pipe, a mail or HTML.
 *
 * Whatever goes in comes out as plain text: nothing of a user's can become a
 * control sequence or markup.
 */
#ifndef REPORT_WRITER_H
#define REPORT_WRITER_H

#include "common/base.h"

typedef enum Medium
{
	MEDIUM_FILE,   /* 78 columns with no colour, and plots in ASCII */
	MEDIUM_STDOUT, /* the same, unless it is a terminal */
	MEDIUM_MAIL,
	MEDIUM_HTML,
} Medium;

/* Colour only repeats what the words say. */
typedef enum Tone
{
	TONE_PLAIN,
	TONE_WORSE,
	TONE_BETTER,
} Tone;

typedef struct Page
{
	Medium medium;
	GString *text;
	GString *headlines; /* all of them, on one line */
	int width;
	bool colour;
	bool unicode;
} Page;

extern Page *page_new(Medium medium);
extern void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

/* Of the words that verdicts are given in */
extern Tone tone_of(const char *verdict);

/* The sentence that a report comes to */
extern void page_headline(Page *page, Tone tone, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* A blank line, and in HTML a heading if there is one */
extern void page_section(Page *page, const char *heading);

/* Wraps a paragraph; lines after the first are indented as far as "lead". */
extern void paragraph(Page *page, const char *lead, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Lines as they are, each after "lead".  "text" may be NULL. */
extern void verbatim(Page *page, const char *lead, const char *text);
extern void verbatim_toned(Page *page, Tone tone, const char *lead,
						   const char *text);

/* For those who lay out their own: text made safe, and the columns it takes */
extern void page_put(Page *page, Tone tone, const char *text);
extern int page_columns(const char *text);

/* Markup of our own, with each argument escaped.  Only on an HTML page. */
extern void page_markup(Page *page, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

#endif /* REPORT_WRITER_H */
