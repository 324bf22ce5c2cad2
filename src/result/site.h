/*
 * site.h
 *	  A track as a directory of static pages, which need no network.
 */
#ifndef RESULT_SITE_H
#define RESULT_SITE_H

#include "common/base.h"

/* The directory must be new, empty, or a site that is to be brought up to date.
 */
extern bool site_write(const json_t *result, const json_t *document,
					   const char *dir, GError **error);

#endif /* RESULT_SITE_H */
