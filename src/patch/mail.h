/*
 * mail.h
 *	  Mailboxes, mails, and the files of git format-patch, which are mails too.
 */
#ifndef PATCH_MAIL_H
#define PATCH_MAIL_H

#include "patch/reader.h"

extern bool mail_is_mail(GBytes *bytes);

/* Adds the bodies and attachments of a mail, or of a mailbox. */
extern bool mail_add(Reader *reader, Origin origin, GBytes *bytes,
					 GError **error);

#endif /* PATCH_MAIL_H */
