/*
 * text.h
 *	  Text that comes from users, and text meant for them.
 *
 * Every string returned here is the caller's to free.
 */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include "common/base.h"

/* The most that a script or a patch may hold */
#define TEXT_FILE_LIMIT_MB 64

/*
 * Reads a text file however it was saved: UTF-8, UTF-16 or Windows-1252, with
 * or without a BOM, with any line ends.  Gives UTF-8 with \n line ends.
 */
extern char *text_read(const char *path, int limit_mb, GError **error);

/* The same for a file's bytes.  NULL if they are not text. */
extern char *text_decode(GBytes *bytes);

#define TEXT_BOM "\xef\xbb\xbf"

/* The kind of UTF-16 that some bytes seem to be, or NULL */
extern const char *text_wide_encoding(const char *bytes, size_t size);

/* A name in UTF-8 or Windows-1252, as UTF-8 */
extern char *text_recode(const char *name);

/*
 * Regular expressions on bytes, for the main thread.  A NULL text matches
 * nothing.  A capture is the first group: of the first match, or of each.
 */
extern bool text_matches(const char *pattern, const char *text);
extern char *text_capture(const char *pattern, const char *text);
extern char **text_capture_all(const char *pattern, const char *text);
extern int text_capture_number(const char *pattern, const char *text,
							   int otherwise);

/* Quoted if it must be, for a command that we show and do not run */
extern char *text_shell_word(const char *word);

/* The start of a commit's whole id, and any other name as it is */
extern char *text_short_id(const char *id);

/* Valid UTF-8 with no control characters, safe on a terminal.  NULL is "". */
extern char *text_printable(const char *text);

/* Valid UTF-8 in at most so many characters, ending in "..." if it was cut */
extern char *text_shorten(const char *text, int length);

extern char *text_last_lines(const char *text, int count);

/*
 * Adds a hint that names the candidate nearest to a misspelt word.  If none is
 * near, the hint is "otherwise", unless that is NULL.  Returns false.
 */
extern bool text_suggest(GError **error, const char *word,
						 const char *const *candidates, const char *otherwise);

/*
 * The index of a word, in any letter case, among the NULL-terminated choices.
 * If it is none of them, refuses it as a "what" and returns -1.
 */
extern int text_choose(const char *word, const char *const *choices,
					   const char *what, GError **error);

extern char *text_bytes(double bytes);		/* "256 kB" */
extern char *text_duration(double seconds); /* "2 min 5 s" */
extern char *text_number(double value);		/* "1,294", "12.3", "0.456" */

/* In "seconds" ("1.25 ms") or "bytes"; with any other unit, a plain number */
extern char *text_amount(double value, const char *unit);

/* Reads "90s", "2min", "1.5h", "10ms" or plain seconds. */
extern bool text_to_seconds(const char *text, double *seconds, GError **error);

#endif /* COMMON_TEXT_H */
