/*
 * json.h
 *	  Short forms of Jansson's calls.
 *
 * JSON objects keep their order, so they also serve as our maps of settings
 * and metrics.
 */
#ifndef COMMON_JSON_H
#define COMMON_JSON_H

#include "common/base.h"

extern const char *json_text_at(const json_t *object, const char *key);

/* NAN where the value is missing or not a number. */
extern double json_number_at(const json_t *object, const char *key);

/* False where the value is missing. */
extern bool json_flag_at(const json_t *object, const char *key);

/* A number, whole if it can be; null for NAN and infinities. */
extern json_t *json_from_number(double value);
extern json_t *json_from_strings(const char *const *strings);

/* For a path or an argument that must come back exactly, even if not UTF-8 */
extern json_t *json_from_bytes(const char *bytes);
extern char *json_to_bytes(const json_t *value);

extern void json_put_text(json_t *object, const char *key, const char *text);
extern void json_put_number(json_t *object, const char *key, double value);
extern void json_put_flag(json_t *object, const char *key, bool value);
extern void json_put_error(json_t *object, const char *key,
						   const GError *error);
extern void json_add_number(json_t *object, const char *key, double more);
extern void json_append_printf(json_t *array, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/*
 * Appends to the array at "key", which is made if need be. Takes over "value".
 */
extern void json_append_at(json_t *object, const char *key, json_t *value);

/* The object at "key", which is made if need be.  The key may be any bytes. */
extern json_t *json_object_at(json_t *object, const char *key);

extern bool json_has_string(const json_t *array, const char *text);

/* An object's keys, with spaces between them */
extern char *json_join_keys(json_t *object);

/* The checksum of its text, as json_dumps() writes it with these flags */
extern char *json_sha256(const json_t *value, size_t flags);

/* Copies the fields with these NULL-terminated keys. */
extern void json_copy_fields(json_t *to, const json_t *from,
							 const char *const *keys);

/* The objects of an array that have the largest "key", largest first. */
extern json_t *json_largest(const json_t *objects, const char *key,
							size_t limit);

/* The largest of an object's numbers, largest first */
extern json_t *json_largest_fields(json_t *numbers, size_t limit);

/* Files that carry a "format" number.  One from a later pgdyno is refused. */
extern json_t *json_read_versioned(const char *path, int format,
								   GError **error);
extern bool json_write_file(const char *path, const json_t *value,
							GError **error);

extern bool format_check(const char *path, double found, int known,
						 GError **error);

#endif /* COMMON_JSON_H */
