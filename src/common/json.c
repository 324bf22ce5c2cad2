/*
 * json.c
 *	  Short forms of Jansson's calls.
 */
#include "common/json.h"

#include <math.h>

#include "common/files.h"

const char *
json_text_at(const json_t *object, const char *key)
{
	return key ? json_string_value(json_object_get(object, key)) : NULL;
}

double
json_number_at(const json_t *object, const char *key)
{
	const json_t *value = key ? json_object_get(object, key) : NULL;

	return json_is_number(value) ? json_number_value(value) : NAN;
}

bool
json_flag_at(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

json_t *
json_from_number(double value)
{
	if (!isfinite(value))
		return json_null();
	if (value == floor(value) && fabs(value) < 0x1p53)
		return json_integer((json_int_t) value);
	return json_real(value);
}

/* Jansson takes only valid UTF-8, which paths and log lines need not be. */
static json_t *
json_from_text(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

	return valid ? json_string(valid) : json_null();
}

json_t *
json_from_strings(const char *const *strings)
{
	json_t *array = json_array();

	for (; strings && *strings; strings++)
		json_array_append_new(array, json_from_text(*strings));
	return array;
}

json_t *
json_from_bytes(const char *bytes)
{
	g_autofree char *escaped = g_strescape(bytes, NULL);

	return g_utf8_validate(bytes, -1, NULL)
			   ? json_string(bytes)
			   : json_pack("{s:s}", "escaped", escaped);
}

char *
json_to_bytes(const json_t *value)
{
	const char *escaped = json_text_at(value, "escaped");

	return escaped ? g_strcompress(escaped)
				   : g_strdup(json_is_string(value) ? json_string_value(value)
													: "");
}

void
json_put_text(json_t *object, const char *key, const char *text)
{
	json_object_set_new(object, key, json_from_text(text));
}

void
json_put_number(json_t *object, const char *key, double value)
{
	json_object_set_new(object, key, json_from_number(value));
}

void
json_put_flag(json_t *object, const char *key, bool value)
{
	json_object_set_new(object, key, json_boolean(value));
}

void
json_add_number(json_t *object, const char *key, double more)
{
	json_put_number(object, key,
					json_number_value(json_object_get(object, key)) + more);
}

void
json_append_printf(json_t *array, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	json_array_append_new(array, json_from_text(text));
}

void
json_append_at(json_t *object, const char *key, json_t *value)
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, json_array());
	json_array_append_new(json_object_get(object, key), value);
}

bool
json_has_string(const json_t *array, const char *text)
{
	for (size_t i = 0; i < json_array_size(array); i++)
		if (streq(json_string_value(json_array_get(array, i)), text))
			return true;
	return false;
}

char *
json_join_keys(json_t *object)
{
	GString *keys = g_string_new(NULL);
	const char *key;
	json_t *value;

	json_object_foreach(object, key, value)
		g_string_append_printf(keys, "%s%s", keys->len ? " " : "", key);
	return g_string_free(keys, FALSE);
}

void
json_put_error(json_t *object, const char *key, const GError *error)
{
	g_autofree char *text = error_text(error);

	json_put_text(object, key, text);
}

char *
json_sha256(const json_t *value, size_t flags)
{
	g_autofree char *text = json_dumps(value, flags);

	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

void
json_copy_fields(json_t *to, const json_t *from, const char *const *keys)
{
	for (; *keys; keys++)
		json_object_set(to, *keys, json_object_get(from, *keys));
}

static int
compare_descending(const void *a, const void *b, void *key)
{
	double first = json_number_at(*(json_t *const *) a, key);
	double second = json_number_at(*(json_t *const *) b, key);

	return (first < second) - (first > second);
}

json_t *
json_largest(const json_t *objects, const char *key, size_t limit)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();
	json_t *largest = json_array();

	for (size_t i = 0; i < json_array_size(objects); i++)
		g_ptr_array_add(sorted, json_array_get(objects, i));
	g_ptr_array_sort_with_data(sorted, compare_descending, (char *) key);
	for (size_t i = 0; i < MIN(sorted->len, limit); i++)
		json_array_append(largest, sorted->pdata[i]);
	return largest;
}

json_t *
json_largest_fields(json_t *numbers, size_t limit)
{
	g_autoptr(json_t) fields = json_array();
	g_autoptr(json_t) sorted = NULL;
	json_t *largest = json_object();
	const char *key;
	json_t *item;
	size_t i;

	json_object_foreach(numbers, key, item)
		json_array_append_new(
			fields, json_pack("{s:s, s:O}", "key", key, "value", item));
	sorted = json_largest(fields, "value", limit);
	json_array_foreach(sorted, i, item)
		json_object_set(largest, json_text_at(item, "key"),
						json_object_get(item, "value"));
	return largest;
}

bool
format_check(const char *path, double found, int known, GError **error)
{
	if (isnan(found))
		return fail(error, "\"%s\" has no format number", path);
	if (found > known)
		return fail(error,
					"\"%s\" is in format %.0f, and this pgdyno reads formats "
					"up to %d",
					path, found, known) ||
			   error_hint(error, "use a newer pgdyno");
	return true;
}

json_t *
json_read_versioned(const char *path, int format, GError **error)
{
	json_error_t problem;
	g_autoptr(json_t) value = json_load_file(path, 0, &problem);

	if (!value)
		fail(error, "could not read \"%s\": %s", path, problem.text);
	else if (format_check(path, json_number_at(value, "format"), format, error))
		return g_steal_pointer(&value);
	return NULL;
}

bool
json_write_file(const char *path, const json_t *value, GError **error)
{
	g_autofree char *text = json_dumps(value, JSON_INDENT(2));

	return file_write(path, text, 0644, error);
}

json_t *
json_object_at(json_t *object, const char *key)
{
	if (!json_object_get(object, key))
		json_object_set_new_nocheck(object, key, json_object());
	return json_object_get(object, key);
}
