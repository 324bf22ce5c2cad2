/*
 * console.h
 *	  Messages and progress, all on standard error.
 */
#ifndef COMMON_CONSOLE_H
#define COMMON_CONSOLE_H

#include "common/base.h"

extern void console_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
extern void console_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A hint for the warning just given */
extern void console_hint(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* These print the message, and then each detail and hint. */
extern void console_warn_error(const GError *error);
extern void console_error(const GError *error);

/*
 * Asks a question, if our messages go to a terminal, and is true if the answer
 * is yes.  With nobody to ask, it is true as well.
 */
extern bool console_confirm(const char *question);

/* Rewrites one line on a terminal.  Elsewhere it prints one now and then. */
extern void console_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);
extern void console_progress_done(void);

/* From now on, this process prints no notes, warnings or progress. */
extern void console_mute(void);

#endif /* COMMON_CONSOLE_H */
