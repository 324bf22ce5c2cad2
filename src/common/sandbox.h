/*
 * sandbox.h
 *	  Running untrusted code.
 */
#ifndef COMMON_SANDBOX_H
#define COMMON_SANDBOX_H

#include <sys/types.h>

#include "common/account.h"

/* The pid of bubblewrap's command, inside its pid namespace */
#define SANDBOX_PROGRAM_PID 2

typedef enum SandboxKind
{
	SANDBOX_NONE,
	SANDBOX_LANDLOCK, /* restricts files, and has no pid namespace */
	SANDBOX_BUBBLEWRAP
} SandboxKind;

extern const char *const sandbox_names[];

/* The strongest kind that works on this machine */
extern SandboxKind sandbox_kind(void);

/* Why bubblewrap cannot be used on this machine, or NULL if it can */
extern const char *sandbox_problem(void);

/* How to make bubblewrap work */
extern const char *sandbox_remedy(void);

/* The confinement and its limits, as a phrase to follow "will run" */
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

/*
 * These return a pid outside the namespace, or 0.  The first finds the command
 * of a bubblewrap that we started.  The second finds the child of "parent"
 * whose pid inside the namespace is "inner".
 */
extern pid_t sandbox_program(pid_t sandbox);
extern pid_t sandbox_child(pid_t parent, pid_t inner);

/*
 * Makes a tree that untrusted code could write safe for us to use.  Removes
 * links that lead out of it, devices, pipes, sockets and set-id bits.
 */
extern void sandbox_sanitize(const char *dir);

#endif /* COMMON_SANDBOX_H */
