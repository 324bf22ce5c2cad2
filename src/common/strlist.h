/*
 * strlist.h
 *	  Growing lists of strings, such as argument vectors.
 *
 * A list is a GPtrArray that owns its strings.  Unlike a GStrvBuilder, it can
 * be read while it is still being built.
 */
#ifndef COMMON_STRLIST_H
#define COMMON_STRLIST_H

#include <glib.h>

#define ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})

/* "strings" is NULL-terminated, or NULL. */
extern GPtrArray *strlist_new(const char *const *strings);
extern void strlist_add(GPtrArray *list, const char *const *strings);
extern void strlist_printf(GPtrArray *list, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/* The list as a NULL-terminated vector, which is valid until it next grows */
extern const char *const *strlist_vector(GPtrArray *list);

#endif /* COMMON_STRLIST_H */
