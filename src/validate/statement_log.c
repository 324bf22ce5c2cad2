/*
 * statement_log.c
 *	  The statements that pg_regress ran, and the marked functions that they
 *ran.
 *
 * The server's log has each statement as psql sent it, with its variables
 * filled in.  A marked function adds lines of its own, which precede the line
 *of the statement that called it.
 */
#include "validate/statement_log.h"

#include "common/json.h"
#include "common/text.h"
#include "validate/c_source.h"

/*
 * As a declaration, it can come first in any function.  elog() is not safe
 * everywhere.  Only powers of two are written, to keep the log small.
 */
#define MARKER                                                                 \
	"\n#ifndef FRONTEND\n"                                                     \
	"int pgdyno_marker pg_attribute_unused() = ({\n"                           \
	"extern int64 GetCurrentStatementStartTimestamp(void);\n"                  \
	"extern int MyProcPid;\n"                                                  \
	"static int64 pgdyno_start;\n"                                             \
	"static long pgdyno_calls;\n"                                              \
	"if (pgdyno_start != GetCurrentStatementStartTimestamp())\n"               \
	"\tpgdyno_calls = 0;\n"                                                    \
	"pgdyno_start = GetCurrentStatementStartTimestamp();\n"                    \
	"pgdyno_calls++;\n"                                                        \
	"(pgdyno_calls & (pgdyno_calls - 1)) ? 0 :\n"                              \
	"dprintf(2, \"<%%d > called %s %%ld\\n\", MyProcPid, pgdyno_calls); });\n" \
	"#endif\n"

/* What is known of each backend */
typedef struct Backend
{
	json_t *calls;
	GArray *savepoints; /* positions; the first is the transaction's start */
	bool is_aborted;
} Backend;

void
statement_log_append_marker(GString *source, const char *name)
{
	g_string_append_printf(source, MARKER, name);
}

char *
statement_log_mark(const char *source, const json_t *names)
{
	g_autoptr(CSource) parsed = c_source_read(source);
	GString *marked = g_string_new(NULL);
	size_t copied = 0;

	for (guint i = 0; i < parsed->functions->len; i++)
	{
		const CFunction *function =
			&g_array_index(parsed->functions, CFunction, i);

		if (!json_text_at(names, function->name))
			continue;
		g_string_append_len(marked, source + copied,
							(gssize) (function->body - copied));
		statement_log_append_marker(marked,
									json_text_at(names, function->name));
		copied = function->body;
	}
	g_string_append_printf(marked, "%s\n", source + copied);
	return g_string_free(marked, FALSE);
}

static void
statement_free(void *arg)
{
	LoggedStatement *statement = arg;

	g_free(statement->test);
	g_free(statement->text);
	json_decref(statement->calls);
	g_free(statement);
}

static void
backend_free(void *arg)
{
	Backend *backend = arg;

	json_decref(backend->calls);
	g_array_unref(backend->savepoints);
	g_free(backend);
}

static Backend *
backend_of(GHashTable *backends, const char *pid)
{
	Backend *backend = g_hash_table_lookup(backends, pid);

	if (backend)
		return backend;
	backend = g_new0(Backend, 1);
	backend->savepoints = g_array_new(FALSE, FALSE, sizeof(guint));
	g_hash_table_insert(backends, g_strdup(pid), backend);
	return backend;
}

/* The last statement undoes those of its test since "first" that match. */
static void
undo(const GPtrArray *statements, guint first, const char *pattern)
{
	guint last = statements->len - 1;
	const char *test = ((LoggedStatement *) statements->pdata[last])->test;

	for (guint i = first; i < last; i++)
	{
		LoggedStatement *statement = statements->pdata[i];

		if (streq(statement->test, test) &&
			text_matches(pattern, statement->text))
			statement->undone_at = MIN(statement->undone_at, last);
	}
}

/* ROLLBACK TO is taken to name the latest savepoint, as it nearly always does.
 */
static void
follow_transaction(Backend *backend, const GPtrArray *statements,
				   const char *text)
{
	GArray *open = backend->savepoints;

	if (text_matches(open->len > 0 ? "(?i)^SAVEPOINT\\b"
								   : "(?i)^(BEGIN|START)\\b",
					 text))
		g_array_append_val(open, statements->len);
	else if (open->len > 0 && text_matches("(?i)^ROLLBACK\\s+TO\\b", text))
		undo(statements, g_array_index(open, guint, open->len - 1), "");
	else if (open->len > 0 &&
			 text_matches("(?i)^(ROLLBACK|ABORT|COMMIT|END)\\b", text))
	{
		undo(statements, g_array_index(open, guint, 0),
			 backend->is_aborted || text_matches("(?i)^[RA]", text)
				 ? ""
				 : "(?i)^SET\\s+LOCAL\\b");
		g_array_set_size(open, 0);
	}
	backend->is_aborted = false;
}

static void
add_statement(GPtrArray *statements, Backend *backend, const char *application,
			  const char *message)
{
	g_autofree char *text = text_capture(
		"(?s)^LOG:  duration: \\S+ ms  statement: (.*[^;\\s])", message);
	g_autofree char *test =
		text_capture("^pg_regress/(\\w[\\w.-]*)$", application);
	g_autoptr(GString) lines = g_string_new(text);
	LoggedStatement *statement;

	if (!text)
		return;
	g_string_replace(lines, "\n\t", "\n", 0);
	statement = g_new(LoggedStatement, 1);
	*statement = (LoggedStatement){
		g_strdup(test ? test : ""), g_strdup(g_strchug(lines->str)),
		g_ascii_strtod(message + strlen("LOG:  duration: "), NULL),
		g_steal_pointer(&backend->calls), G_MAXUINT};
	g_ptr_array_add(statements, statement);
	follow_transaction(backend, statements, statement->text);
}

/* An entry is "<PID APPLICATION> MESSAGE".  This changes it. */
static void
read_entry(GPtrArray *statements, GHashTable *backends, char *entry)
{
	char *application = *entry == '<' ? strchr(entry, ' ') : NULL;
	char *message = application ? strstr(application + 1, "> ") : NULL;
	g_autofree char *function = NULL;
	Backend *backend;

	if (!message)
		return;
	*application++ = *message = '\0';
	message += strlen("> ");
	backend = backend_of(backends, entry);
	if ((function = text_capture("^called (\\w+) \\d+$", message)))
	{
		if (!backend->calls)
			backend->calls = json_object();
		json_put_number(backend->calls, function,
						g_ascii_strtod(strrchr(message, ' '), NULL));
	}
	else if (text_matches("^(ERROR: |LOG:  duration: )", message))
	{
		backend->is_aborted |= *message == 'E';
		add_statement(statements, backend, application, message);
		g_clear_pointer(&backend->calls, json_decref);
	}
}

GPtrArray *
statement_log_read(const char *log)
{
	GPtrArray *statements = g_ptr_array_new_with_free_func(statement_free);
	g_autoptr(GHashTable) backends =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, backend_free);

	/* A line that starts with a tab continues an entry. */
	for (const char *end = log; *log; log = end += *end == '\n')
	{
		g_autofree char *entry = NULL;

		while (*(end = strchrnul(end, '\n')) && end[1] == '\t')
			end++;
		entry = g_strndup(log, end - log);
		read_entry(statements, backends, entry);
	}
	return statements;
}
