/*
 * links.h
 *	  The paths of the pages of a track's site.
 *
 * "root" leads from the linking page to the top of the site.  It is NULL in a
 * report that is no part of one, and so is the link then.
 */
#ifndef TRACK_LINKS_H
#define TRACK_LINKS_H

#include "common/base.h"

#define SITE_COMMITS "commits"
#define SITE_WORKLOADS "workloads"
#define SITE_MAIL "mail"

extern char *link_to_commit(const char *root, const char *id);
extern char *link_to_workload(const char *root, const char *name);
extern char *link_to_mail(const char *root, const char *id);

#endif /* TRACK_LINKS_H */
