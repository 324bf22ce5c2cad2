/*
 * base.h
 *	  What every file includes: GLib, Jansson, errors and lists of strings.
 */
#ifndef COMMON_BASE_H
#define COMMON_BASE_H

#include <string.h>

#include "common/error.h"
#include "common/strlist.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static inline bool
streq(const char *a, const char *b)
{
	return g_strcmp0(a, b) == 0;
}

/* The ending of an English noun, for so many of it */
static inline const char *
plural(double count)
{
	return count == 1 ? "" : "s";
}

#endif /* COMMON_BASE_H */
