/*
 * sandbox.h
 *	  Running code that nobody vouches for.
 */
#ifndef COMMON_SANDBOX_H
#define COMMON_SANDBOX_H

#include <sys/types.h>

#include "common/account.h"

/* What the program in a sandbox takes its own pid to be */
#define SANDBOX_PROGRAM_PID 2

/* The best that this machine can do */
typedef enum SandboxKind
{
	SANDBOX_NONE,
	SANDBOX_LANDLOCK, /* confines files, and has no pids of its own */
	SANDBOX_BUBBLEWRAP
} SandboxKind;

extern SandboxKind sandbox_kind(void);

/* Why bubblewrap cannot be used on this machine, or NULL if it can */
extern const char *sandbox_problem(void);

/* What would mend that */
extern const char *sandbox_remedy(void);

/* How code is confined here and how it is not, to follow "runs it" */
extern char *sandbox_describe(void);

/*
 * Tells the user how a patch will be confined.  If it will not be, a user at a
 * terminal must agree.
 */
extern bool sandbox_announce(GError **error);

/* Lets every sandbox read these directories too.  "dirs" may be NULL. */
extern bool sandbox_expose(char **dirs, GError **error);

/*
 * The server's account, confined to the system's directories and these, as far
 * as they exist.  Either list may be NULL.  With SANDBOX_NONE, it is just
 * the account.
 */
extern Account *sandbox_account(const char *const *readable,
								const char *const *writable, GError **error);

/* Has the account see "file" at "place", if it is under bubblewrap. */
extern void sandbox_substitute(Account *account, const char *file,
							   const char *place);

/*
 * Pids as we see them, or 0: of the program in the sandbox that we started,
 * and of the child of a process in there that calls itself "inner".
 */
extern pid_t sandbox_program(pid_t sandbox);
extern pid_t sandbox_child(pid_t parent, pid_t inner);

/*
 * Makes a tree that a sandbox could write safe for us to work in: no link in it
 * then leads out, and it has no device, pipe or set-id file.
 */
extern void sandbox_sanitize(const char *dir);

#endif /* COMMON_SANDBOX_H */
