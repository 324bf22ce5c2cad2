/*
 * commit_report.h
 *	  All that a track has found at one commit: for its page, and as a mail.
 */
#ifndef TRACK_COMMIT_REPORT_H
#define TRACK_COMMIT_REPORT_H

#include "report/writer.h"

/* "changes" are those of that commit, and there is at least one. */
extern void report_commit_changes(const json_t *document, const json_t *changes,
								  const char *root, Writer *writer);

/* A subject line and a body, for changes that include a confirmed regression */
extern char *report_commit_mail(const json_t *document, const json_t *changes);

#endif /* TRACK_COMMIT_REPORT_H */
