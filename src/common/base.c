/*
 * base.c
 *	  Making errors.
 */
#include "common/base.h"

#include <errno.h>

GQuark
dyno_error_quark(void)
{
	return g_quark_from_static_string("pgdyno");
}

bool
fail(GError **error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_propagate_error(
		error, g_error_new_valist(DYNO_ERROR, DYNO_ERROR_FAILED, format, args));
	va_end(args);
	return false;
}

bool
refuse(GError **error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_propagate_error(
		error, g_error_new_valist(DYNO_ERROR, DYNO_ERROR_USAGE, format, args));
	va_end(args);
	return false;
}

bool
fail_errno(GError **error, const char *action, const char *path)
{
	return fail(error, "could not %s \"%s\": %s", action, path,
				g_strerror(errno));
}

bool
error_append(GError **error, const char *format, ...)
{
	g_autofree char *before = NULL;
	g_autofree char *more = NULL;
	va_list args;

	if (!error || !*error || error_is_interrupt(*error))
		return false;

	va_start(args, format);
	more = g_strdup_vprintf(format, args);
	va_end(args);
	before = (*error)->message;
	(*error)->message = g_strconcat(before, more, NULL);
	return false;
}

bool
error_recast(GError **error, DynoError from, DynoError to)
{
	if (error && error_is(*error, from) && !error_is_full_disk(*error))
		(*error)->code = (int) to;
	return false;
}

bool
error_is_full_disk(const GError *error)
{
	return error &&
		   g_regex_match_simple(
			   "No space left on device|Disk quota exceeded|disk is full",
			   error->message, G_REGEX_RAW, 0);
}
