/*
 * account.c
 *	  The user that servers run as.
 *
 * Root's home, and most temporary directories, are closed to other users, and
 * it is not for us to open them.  A server whose files lie beneath such a
 * directory gets a mount namespace of its own, in which the closed directory
 * is covered by an empty one that holds only what the server needs.  Paths
 * are the same inside and out.
 */
#include "common/account.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "common/console.h"
#include "common/landlock.h"

#define MAX_MOUNTS 32

/*
 * Makes "dir" reachable although the user may not enter its ancestor "closed"
 */
typedef struct BindMount
{
	char *closed;
	char *dir;
} BindMount;

struct Account
{
	bool switches; /* false unless we are root */
	uid_t uid;
	gid_t gid;
	int nmounts;
	BindMount mounts[MAX_MOUNTS];
	GPtrArray *wrapper;
	Fd ruleset; /* Landlock's, or -1 */
	char *dir;
	bool dir_is_home;
};

static const struct passwd *
find_user(GError **error)
{
	static struct passwd found;
	const char *chosen = g_getenv("PGDYNO_USER");
	const struct passwd *user;

	/*
	 * Remembered, because getpwnam() is not safe in the threads started later.
	 */
	if (found.pw_name)
		return &found;

	/* Never "postgres": it owns the machine's real databases. */
	if (!chosen || !*chosen)
		chosen = getpwnam("pgdyno") ? "pgdyno" : "nobody";
	user = getpwnam(chosen);
	if (user && user->pw_uid != 0)
	{
		found = (struct passwd){.pw_name = g_strdup(user->pw_name),
								.pw_uid = user->pw_uid,
								.pw_gid = user->pw_gid};
		return &found;
	}
	refuse(error, "servers cannot run as \"%s\": %s", chosen,
		   user ? "PostgreSQL refuses root" : "there is no such user");
	error_hint(error, "set PGDYNO_USER to an unprivileged user");
	return NULL;
}

static bool
may_enter(const struct passwd *user, const char *dir)
{
	struct stat status;

	if (stat(dir, &status) != 0)
		return true;
	if (status.st_uid == user->pw_uid)
		return status.st_mode & S_IXUSR;
	return status.st_mode & (status.st_gid == user->pw_gid ? S_IXGRP : S_IXOTH);
}

/* The first directory above "dir" that the user may not enter, or NULL. */
static char *
closed_ancestor(const struct passwd *user, const char *dir)
{
	for (const char *end = dir; (end = strchr(end + 1, '/'));)
	{
		g_autofree char *ancestor = g_strndup(dir, end - dir);

		if (!may_enter(user, ancestor))
			return g_steal_pointer(&ancestor);
	}
	return NULL;
}

static bool
enter_mount_namespace(void)
{
	return unshare(CLONE_NEWNS) == 0 &&
		   mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0;
}

/* Containers often deny this even to root. */
static bool
namespaces_allowed(void)
{
	static int status = -1;

	if (status == -1)
	{
		pid_t child = fork();

		if (child == 0)
			_exit(!enter_mount_namespace());
		if (child > 0)
			waitpid(child, &status, 0);
	}
	return status == 0;
}

bool
account_can_reach(const char *dir)
{
	const struct passwd *user = geteuid() == 0 ? find_user(NULL) : NULL;
	g_autofree char *closed = user ? closed_ancestor(user, dir) : NULL;

	return !closed || namespaces_allowed();
}

Account *
account_new(const char *const *dirs, GError **error)
{
	g_autoptr(Account) account = g_new0(Account, 1);
	const struct passwd *user;

	account->wrapper = g_ptr_array_new_with_free_func(g_free);
	account->ruleset = -1;
	if (geteuid() != 0)
		return g_steal_pointer(&account);
	if (!(user = find_user(error)))
		return NULL;
	account->switches = true;
	account->uid = user->pw_uid;
	account->gid = user->pw_gid;

	for (; *dirs; dirs++)
	{
		g_autofree char *closed = closed_ancestor(user, *dirs);

		if (!may_enter(user, *dirs) || (closed && !namespaces_allowed()))
		{
			refuse(error, "servers run as \"%s\", who may not enter \"%s\"",
				   user->pw_name, may_enter(user, *dirs) ? closed : *dirs);
			error_hint(error,
					   "open it with chmod o+x, use a place outside it (see "
					   "PGDYNO_HOME), or run pgdyno as an ordinary user");
			return NULL;
		}
		g_assert(account->nmounts < MAX_MOUNTS);
		if (closed)
			account->mounts[account->nmounts++] =
				(BindMount){g_steal_pointer(&closed), g_strdup(*dirs)};
	}
	return g_steal_pointer(&account);
}

void
account_free(Account *account)
{
	g_autoptr(GError) error = NULL;

	if (account->dir && !tree_remove(account->dir, &error))
		console_warn_error(error);
	g_free(account->dir);
	if (account->ruleset >= 0)
		close(account->ruleset);
	for (int i = 0; i < account->nmounts; i++)
	{
		g_free(account->mounts[i].closed);
		g_free(account->mounts[i].dir);
	}
	g_ptr_array_unref(account->wrapper);
	g_free(account);
}

GPtrArray *
account_wrapper(const Account *account)
{
	return account->wrapper;
}

void
account_restrict(Account *account, Fd ruleset)
{
	account->ruleset = ruleset;
}

/* Our TMPDIR may be closed to the account, or too long for a socket's path. */
const char *
account_make_dir(Account *account, bool is_home, GError **error)
{
	char dir[] = "/tmp/pgdyno-XXXXXX";

	g_assert(!account->dir);
	if (!g_mkdtemp(dir))
	{
		fail_errno(error, "create a directory in", "/tmp");
		return NULL;
	}
	account->dir = g_strdup(dir);
	account->dir_is_home = is_home;
	if (is_home ? account_give(dir, error)
				: chmod(dir, 0755) == 0 ||
					  fail_errno(error, "change the mode of", dir))
		return account->dir;
	return NULL;
}

const char *
account_home(const Account *account)
{
	return account->dir_is_home ? account->dir : NULL;
}

char *
account_missing_passwd_line(const Account *account)
{
	g_autofree char *known = file_peek("/etc/passwd");
	uid_t uid = account->switches ? account->uid : geteuid();
	g_autofree char *pattern =
		g_strdup_printf("(?m)^[^:\\n]+:[^:\\n]*:%u:", uid);

	if (!known || g_regex_match_simple(pattern, known, G_REGEX_RAW, 0))
		return NULL;
	return g_strdup_printf("%s:x:%u:%u::/tmp:/bin/sh\n",
						   account->switches ? find_user(NULL)->pw_name
											 : g_get_user_name(),
						   uid, account->switches ? account->gid : getegid());
}

static bool
make_mounts(const Account *account)
{
	const BindMount *mounts = account->mounts;
	int count = account->nmounts;
	int fds[MAX_MOUNTS];

	if (!enter_mount_namespace())
		return false;
	for (int i = 0; i < count; i++)
		if ((fds[i] = open(mounts[i].dir, O_PATH | O_CLOEXEC)) < 0)
			return false;
	for (int i = 0; i < count; i++)
		if (mount("pgdyno", mounts[i].closed, "tmpfs", 0, "mode=755") != 0)
			return false;
	for (int i = 0; i < count; i++)
	{
		char source[32];

		snprintf(source, sizeof(source), "/proc/self/fd/%d", fds[i]);
		if (g_mkdir_with_parents(mounts[i].dir, 0755) != 0 ||
			mount(source, mounts[i].dir, NULL, MS_BIND | MS_REC, NULL) != 0)
			return false;
	}
	return true;
}

static bool
switch_user(const Account *account)
{
	/* The account must not inherit access to our working directory. */
	return (account->nmounts == 0 || make_mounts(account)) && chdir("/") == 0 &&
		   setgroups(0, NULL) == 0 && setgid(account->gid) == 0 &&
		   setuid(account->uid) == 0;
}

bool
account_enter(const Account *account)
{
	return (!account->switches || switch_user(account)) &&
		   (account->ruleset < 0 || landlock_enter(account->ruleset));
}

bool
account_give(const char *path, GError **error)
{
	const struct passwd *user;

	if (geteuid() != 0)
		return true;
	user = find_user(error);
	return user && (lchown(path, user->pw_uid, user->pw_gid) == 0 ||
					fail_errno(error, "change the owner of", path));
}
