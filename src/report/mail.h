/*
 * mail.h
 *	  Text that survives being pasted into a mail.
 */
#ifndef REPORT_MAIL_H
#define REPORT_MAIL_H

#include "common/base.h"

#define MAIL_WIDTH 72

/* The text in ASCII, with any line that is still too long folded */
extern char *mail_fold(const char *text);

/* A command, from an array of its words, that a shell joins up again */
extern void mail_command(const json_t *words, GString *out);

#endif /* REPORT_MAIL_H */
