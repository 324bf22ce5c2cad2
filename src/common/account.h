/*
 * account.h
 *	  The user that servers run as.
 *
 * That is the invoking user, except for root, whom PostgreSQL refuses.
 */
#ifndef COMMON_ACCOUNT_H
#define COMMON_ACCOUNT_H

#include "common/files.h"

/* The server's user, and a way for it to reach the directories it needs */
typedef struct Account Account;

/*
 * "dirs" is a NULL-terminated list of canonical paths that exist.  Fails if
 * there is no such user, or one of them cannot be made reachable.
 */
extern Account *account_new(const char *const *dirs, GError **error);
extern void account_free(Account *account);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Account, account_free)

/* A command, such as bwrap, put before the account's programs; may be empty */
extern GPtrArray *account_wrapper(const Account *account);

/* Puts the account under a Landlock ruleset, which the account then owns. */
extern void account_restrict(Account *account, Fd ruleset);

/*
 * Gives the account a directory, which is removed when the account is freed.
 * If it is a home, the account owns it, and has it as HOME and TMPDIR.
 */
extern const char *account_make_dir(Account *account, bool is_home,
									GError **error);

/* That home, or NULL */
extern const char *account_home(const Account *account);

/* The account's line for /etc/passwd, if that file lacks one; else NULL */
extern char *account_missing_passwd_line(const Account *account);

/* Becomes the account, between fork and exec.  Sets errno if it cannot. */
extern bool account_enter(const Account *account);

/* Hands a file or directory that we made to the server's user. */
extern bool account_give(const char *path, GError **error);

/* Could servers reach "dir", which need not exist yet? */
extern bool account_can_reach(const char *dir);

#endif /* COMMON_ACCOUNT_H */
