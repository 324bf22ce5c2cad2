/*
 * console.h
 *	  Messages and progress, all on standard error.
 */
#ifndef COMMON_CONSOLE_H
#define COMMON_CONSOLE_H

#include "common/base.h"

extern void console_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
extern void console_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
extern void console_error(const GError *error);

/* Rewrites one line on a terminal.  Elsewhere it prints one now and then. */
extern void console_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);
extern void console_progress_done(void);

#endif /* COMMON_CONSOLE_H */
