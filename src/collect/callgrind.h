/*
 * callgrind.h
 *	  Counting instructions with valgrind's callgrind tool.
 */
#ifndef COLLECT_CALLGRIND_H
#define COLLECT_CALLGRIND_H

#include "cluster/sql.h"
#include "common/record.h"

/* What some processes executed.  All numbers are totals. */
typedef struct CountProfile
{
	double instructions;
	double system_calls;
	double processes;
	json_t *functions; /* by name: the instructions in the function itself */
	json_t *lines;	   /* by function, file and line: instructions */
	json_t *callers;   /* by function and caller: calls */
} CountProfile;

#define profile_get(profile, field) RECORD_GET(CountProfile, profile, field)
#define profile_put(profile, field, value)                                     \
	RECORD_PUT(CountProfile, profile, field, value)

/* Stands for all the code that has no symbol, such as the PLT. */
#define NO_SYMBOL "(no symbol)"

/* The words to put before a server's command, to run in its data directory */
extern char **callgrind_wrapper(void);

/*
 * Returns the profile of all that was executed since the last call: by the
 * connection's backend, by checkpoints, and by processes that have exited.
 */
extern json_t *callgrind_take(PGconn *conn, const char *data_dir,
							  GError **error);

/* The same, but it throws the profile away. */
extern bool callgrind_reset(PGconn *conn, const char *data_dir, GError **error);

extern json_t *callgrind_new_profile(void);

/* Adds one dump, and overwrites its text.  False if it is incomplete. */
extern bool callgrind_add_dump(json_t *profile, char *text);

#endif /* COLLECT_CALLGRIND_H */
