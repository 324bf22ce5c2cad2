/*
 * error.h
 *	  Errors with a message, details and hints, in the manner of ereport().
 *
 * Libraries never print an error or exit.  They return false or NULL and set
 * a GError, which main() prints.  Every function here that sets or changes an
 * error returns false, so that a caller can write
 *
 *		return refuse(error, "there is no cluster \"%s\"", name) ||
 *			   error_hint(error, "create it first");
 */
#ifndef COMMON_ERROR_H
#define COMMON_ERROR_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef enum DynoError
{
	DYNO_ERROR_FAILED,		/* the work could not be done */
	DYNO_ERROR_USAGE,		/* the user's command or input is wrong */
	DYNO_ERROR_UNBUILDABLE, /* a source does not apply, compile or boot */
	DYNO_ERROR_INTERRUPTED, /* a signal asked us to stop */
	DYNO_ERROR_LOST,		/* another machine does not answer */
} DynoError;

typedef struct ErrorFields
{
	GPtrArray *details;	 /* of strings; often what another program said */
	GPtrArray *hints;	 /* of strings; each is a way out */
	int exit_status;	 /* of the program that failed, or 0 */
	bool full_disk;		 /* see error_is_full_disk() */
	bool has_server_log; /* one of the details is the end of a server's log */
} ErrorFields;

extern bool error_set(GError **error, DynoError kind, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

#define fail(error, ...) error_set(error, DYNO_ERROR_FAILED, __VA_ARGS__)
#define refuse(error, ...) error_set(error, DYNO_ERROR_USAGE, __VA_ARGS__)

/* "could not ACTION "PATH": " and errno's text */
extern bool fail_errno(GError **error, const char *action, const char *path);

/* These do nothing to an interrupt, or if no error is set. */
extern bool error_detail(GError **error, const char *format, ...)
	G_GNUC_PRINTF(2, 3);
extern bool error_hint(GError **error, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/* Adds the details and hints of "cause", which may be NULL. */
extern bool error_inherit(GError **error, const GError *cause);

/* The same, with the message of "cause" as a further detail before them */
extern bool error_caused_by(GError **error, const GError *cause);

/* Changes the kind, unless the disk is full, which is no source's fault. */
extern bool error_recast(GError **error, DynoError from, DynoError to);

/* For reading.  An error from one of GLib's functions has empty fields. */
extern const ErrorFields *error_fields(const GError *error);

/* For writing.  NULL where error_detail() would do nothing. */
extern ErrorFields *error_edit_fields(GError **error);

extern bool error_is(const GError *error, DynoError kind);
extern bool error_is_full_disk(const GError *error);

static inline bool
error_is_interrupt(const GError *error)
{
	return error_is(error, DYNO_ERROR_INTERRUPTED);
}

/* The first detail, or the message if there is none */
extern const char *error_cause(const GError *error);

/*
 * Does the message or a detail match a regular expression?  This is for the
 * words of other programs, which give no error code.  Safe in any thread.
 */
extern bool error_matches(const GError *error, const char *pattern);

/* All of it, as results store it: "MESSAGE\ndetail: ...\nhint: ..." */
extern char *error_text(const GError *error);

/* For sending an error to another machine */
extern json_t *error_pack(const GError *error);
extern bool error_unpack(GError **error, const json_t *packed);

#endif /* COMMON_ERROR_H */
