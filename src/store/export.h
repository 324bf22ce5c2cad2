/*
 * export.h
 *	  A result in a file of its own, to be sent elsewhere.
 */
#ifndef STORE_EXPORT_H
#define STORE_EXPORT_H

#include "common/base.h"

/* Takes a result from store_load(). */
extern bool export_write(const char *path, const json_t *result,
						 GError **error);

/* Gives one in that form.  "path" is NULL for standard input. */
extern json_t *export_read(const char *path, GError **error);

#endif /* STORE_EXPORT_H */
