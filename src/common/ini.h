/*
 * ini.h
 *	  The key files that describe workloads, replays and upstream's releases.
 */
#ifndef COMMON_INI_H
#define COMMON_INI_H

#include "common/base.h"

/*
 * Reads a key file into an object of sections, each an object of strings.
 * Comments after values are dropped.  Keys and the kind of a section are put
 * in lower case, and so is the name of a size or a column.  The
 * section "head" must have a key "format" no greater than "format".
 */
extern json_t *ini_read(const char *path, const char *head, int format,
						GError **error);

/* Refuses a key that is not in the NULL-terminated list "known". */
extern bool ini_check_keys(const char *path, json_t *section,
						   const char *const *known, GError **error);

/* Refuses any of these keys that is there, and is not a number. */
extern bool ini_check_numbers(const char *path, const json_t *section,
							  const char *const *keys, GError **error);

/* The rest of a section's name, if it is "[KIND REST]"; else NULL. */
extern const char *ini_section_of(const char *name, const char *kind);

/* A value as a comma-separated list, or as a number (NAN if it is none). */
extern char **ini_list(const json_t *section, const char *key);
extern double ini_number(const json_t *section, const char *key);

#endif /* COMMON_INI_H */
