/*
 * error.c
 *	  Errors with a message, details and hints, in the manner of ereport().
 */
#include "common/error.h"

#include <errno.h>

#include "common/strlist.h"

#define DYNO_ERROR (dyno_error_quark())

typedef ErrorFields DynoErrorPrivate;

GQuark dyno_error_quark(void);

static void
dyno_error_private_init(ErrorFields *fields)
{
	*fields =
		(ErrorFields){.details = strlist_new(NULL), .hints = strlist_new(NULL)};
}

static void
dyno_error_private_clear(ErrorFields *fields)
{
	g_ptr_array_unref(fields->details);
	g_ptr_array_unref(fields->hints);
}

static void
dyno_error_private_copy(const ErrorFields *from, ErrorFields *to)
{
	for (guint i = 0; i < from->details->len; i++)
		strlist_add(to->details, ARGV(from->details->pdata[i]));
	for (guint i = 0; i < from->hints->len; i++)
		strlist_add(to->hints, ARGV(from->hints->pdata[i]));
	to->exit_status = from->exit_status;
	to->full_disk = from->full_disk;
	to->has_server_log = from->has_server_log;
}

G_DEFINE_EXTENDED_ERROR(DynoError, dyno_error)

bool
error_set(GError **error, DynoError kind, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_propagate_error(error,
					  g_error_new_valist(DYNO_ERROR, (int) kind, format, args));
	va_end(args);
	return false;
}

bool
fail_errno(GError **error, const char *action, const char *path)
{
	return fail(error, "could not %s \"%s\": %s", action, path,
				g_strerror(errno));
}

const ErrorFields *
error_fields(const GError *error)
{
	static GPtrArray none;
	static const ErrorFields empty = {.details = &none, .hints = &none};

	return error && error->domain == DYNO_ERROR ? dyno_error_get_private(error)
												: &empty;
}

ErrorFields *
error_edit_fields(GError **error)
{
	if (!error || !*error || error_is_interrupt(*error))
		return NULL;

	/* One of GLib's own has no room for the fields. */
	if ((*error)->domain != DYNO_ERROR)
	{
		g_autoptr(GError) foreign = g_steal_pointer(error);

		fail(error, "%s", foreign->message);
	}
	return dyno_error_get_private(*error);
}

bool
error_detail(GError **error, const char *format, ...)
{
	ErrorFields *fields = error_edit_fields(error);
	va_list args;

	va_start(args, format);
	if (fields)
		g_ptr_array_add(fields->details, g_strdup_vprintf(format, args));
	va_end(args);
	return false;
}

bool
error_hint(GError **error, const char *format, ...)
{
	ErrorFields *fields = error_edit_fields(error);
	va_list args;

	va_start(args, format);
	if (fields)
		g_ptr_array_add(fields->hints, g_strdup_vprintf(format, args));
	va_end(args);
	return false;
}

bool
error_inherit(GError **error, const GError *cause)
{
	ErrorFields *fields = error_edit_fields(error);

	if (fields)
		dyno_error_private_copy(error_fields(cause), fields);
	return false;
}

bool
error_caused_by(GError **error, const GError *cause)
{
	return cause && (error_detail(error, "%s", cause->message) ||
					 error_inherit(error, cause));
}

bool
error_recast(GError **error, DynoError from, DynoError to)
{
	if (error && error_is(*error, from) && !error_is_full_disk(*error))
		(*error)->code = (int) to;
	return false;
}

bool
error_is(const GError *error, DynoError kind)
{
	return error && error->domain == DYNO_ERROR && error->code == (int) kind;
}

/* A server, a compiler or a library passes on only the C library's words. */
bool
error_is_full_disk(const GError *error)
{
	return error_fields(error)->full_disk ||
		   error_matches(error, "No space left on device|Disk quota exceeded");
}

const char *
error_cause(const GError *error)
{
	const GPtrArray *details = error_fields(error)->details;

	return details->len > 0 ? details->pdata[0] : error->message;
}

bool
error_matches(const GError *error, const char *pattern)
{
	const GPtrArray *details = error_fields(error)->details;

	for (guint i = 0; i < details->len; i++)
		if (g_regex_match_simple(pattern, details->pdata[i], G_REGEX_RAW, 0))
			return true;
	return error &&
		   g_regex_match_simple(pattern, error->message, G_REGEX_RAW, 0);
}

char *
error_text(const GError *error)
{
	const ErrorFields *fields = error_fields(error);
	GString *text = g_string_new(error->message);

	for (guint i = 0; i < fields->details->len; i++)
		g_string_append_printf(text, "\ndetail: %s",
							   (char *) fields->details->pdata[i]);
	for (guint i = 0; i < fields->hints->len; i++)
		g_string_append_printf(text, "\nhint: %s",
							   (char *) fields->hints->pdata[i]);
	return g_string_free(text, FALSE);
}

/* Jansson takes only valid UTF-8, which paths and log lines need not be. */
static json_t *
pack_string(const char *text)
{
	char *valid = g_utf8_make_valid(text, -1);
	json_t *packed = json_string(valid);

	g_free(valid);
	return packed;
}

static json_t *
pack_strings(const GPtrArray *strings)
{
	json_t *packed = json_array();

	for (guint i = 0; i < strings->len; i++)
		json_array_append_new(packed, pack_string(strings->pdata[i]));
	return packed;
}

#define PACKED_ERROR "{s:i, s:o, s:o, s:o, s:b}"

json_t *
error_pack(const GError *error)
{
	const ErrorFields *fields = error_fields(error);

	return json_pack(
		PACKED_ERROR, "code",
		error->domain == DYNO_ERROR ? error->code : DYNO_ERROR_FAILED,
		"message", pack_string(error->message), "details",
		pack_strings(fields->details), "hints", pack_strings(fields->hints),
		"full_disk", fields->full_disk);
}

bool
error_unpack(GError **error, const json_t *packed)
{
	json_t *message, *details, *hints, *item;
	ErrorFields *fields;
	int code, full_disk;
	size_t i;

	if (json_unpack((json_t *) packed, PACKED_ERROR, "code", &code, "message",
					&message, "details", &details, "hints", &hints, "full_disk",
					&full_disk) != 0 ||
		!json_is_string(message))
		return fail(error, "the other machine sent a malformed error");
	error_set(error, (DynoError) code, "%s", json_string_value(message));
	if (!(fields = error_edit_fields(error)))
		return false;
	json_array_foreach(details, i, item)
		strlist_add(fields->details, ARGV(json_string_value(item)));
	json_array_foreach(hints, i, item)
		strlist_add(fields->hints, ARGV(json_string_value(item)));
	fields->full_disk = full_disk;
	return false;
}
