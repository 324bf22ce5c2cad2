/*
 * base.h
 *	  What every file includes: GLib, Jansson, and the way errors are made.
 *
 * Libraries never print an error or exit.  They return false or NULL and set
 * a GError, which main() prints.
 */
#ifndef COMMON_BASE_H
#define COMMON_BASE_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

#define DYNO_ERROR (dyno_error_quark())

typedef enum DynoError
{
	DYNO_ERROR_FAILED,		/* the work could not be done */
	DYNO_ERROR_USAGE,		/* the user's command or input is wrong */
	DYNO_ERROR_UNBUILDABLE, /* a source does not apply, compile or boot */
	DYNO_ERROR_INTERRUPTED, /* a signal asked us to stop */
	DYNO_ERROR_LOST,		/* another machine does not answer */
} DynoError;

/* A message is its cause, then optionally these, each followed by its text. */
#define DETAIL "\ndetail: "
#define HINT "\nhint: "

extern GQuark dyno_error_quark(void);

/* These set *error and return false, for "return fail(error, ...)". */
extern bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
extern bool refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
extern bool fail_errno(GError **error, const char *action, const char *path);

/* Adds text to the end of a message, unless it is an interrupt.  False. */
extern bool error_append(GError **error, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/*
 * Makes an error of the kind "from" one of the kind "to", unless the disk is
 * full, which is nobody's fault.  False.
 */
extern bool error_recast(GError **error, DynoError from, DynoError to);

/* Whoever failed and in whatever words, was it for want of disk space? */
extern bool error_is_full_disk(const GError *error);

static inline bool
error_is(const GError *error, DynoError kind)
{
	return error && error->domain == DYNO_ERROR && error->code == (int) kind;
}

static inline bool
error_is_interrupt(const GError *error)
{
	return error_is(error, DYNO_ERROR_INTERRUPTED);
}

static inline bool
streq(const char *a, const char *b)
{
	return g_strcmp0(a, b) == 0;
}

#endif /* COMMON_BASE_H */
