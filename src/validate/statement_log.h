/*
 * statement_log.h
 *	  The statements that pg_regress ran, and the marked functions that they
 *ran.
 */
#ifndef VALIDATE_STATEMENT_LOG_H
#define VALIDATE_STATEMENT_LOG_H

#include "common/base.h"

/* The server that writes the log needs these. */
#define STATEMENT_LOG_SETTINGS                                                 \
	"log_min_duration_statement = 0\nlog_line_prefix = '<%p %a> '\n"

/* Only those that succeeded are kept. */
typedef struct LoggedStatement
{
	char *test; /* "" for what pg_regress runs itself */
	char *text; /* without its semicolon */
	double milliseconds;
	json_t *calls; /* by function: over half of how often it ran; or NULL */

	/* The position of the statement that ended its effect, or G_MAXUINT */
	guint undone_at;
} LoggedStatement;

/*
 * Returns a C file in which the functions that are keys of "names" write to the
 * log when they run.  Each name's value is what the log is to call it.
 */
extern char *statement_log_mark(const char *source, const json_t *names);

/* Adds one such marker, which must stand where a declaration may. */
extern void statement_log_append_marker(GString *source, const char *name);

/* Takes any text, and returns an array of LoggedStatement. */
extern GPtrArray *statement_log_read(const char *log);

#endif /* VALIDATE_STATEMENT_LOG_H */
