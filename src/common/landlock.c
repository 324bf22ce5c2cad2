/*
 * landlock.c
 *	  Restricting a process's access to files with Linux's Landlock.
 *
 * The C library has no functions for it, and the headers that we are built with
 * may be older than the kernel that we run on, so its interface is spelt out.
 */
#include "common/landlock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#ifndef SYS_landlock_create_ruleset
#define SYS_landlock_create_ruleset 444
#define SYS_landlock_add_rule 445
#define SYS_landlock_restrict_self 446
#endif

#define ASK_VERSION 1
#define RULE_PATH_BENEATH 1

/* The versions of the interface that brought each kind of right */
#define VERSION_TRUNCATE 3
#define VERSION_TCP 4
#define VERSION_SCOPES 6

#define FS_EXECUTE (1 << 0)
#define FS_WRITE_FILE (1 << 1)
#define FS_READ_FILE (1 << 2)
#define FS_READ_DIR (1 << 3)
#define FS_TRUNCATE (1 << 14)
#define FS_ALL ((FS_TRUNCATE << 1) - 1)
#define FS_OF_A_FILE (FS_EXECUTE | FS_WRITE_FILE | FS_READ_FILE | FS_TRUNCATE)

#define NET_CONNECT_TCP (1 << 1)

#define SCOPE_ABSTRACT_SOCKET (1 << 0)
#define SCOPE_SIGNAL (1 << 1)

typedef struct Restrictions
{
	guint64 fs;
	guint64 net;
	guint64 scopes;
} Restrictions;

typedef struct PathRule
{
	guint64 allowed;
	gint32 fd;
} __attribute__((packed)) PathRule;

static long
interface_version(void)
{
	return syscall(SYS_landlock_create_ruleset, NULL, (size_t) 0, ASK_VERSION);
}

const char *
landlock_problem(void)
{
	long version = interface_version();

	if (version < 0)
		return "the kernel offers no Landlock";

	/* Any file could still be emptied. */
	if (version < VERSION_TRUNCATE)
		return "the kernel's Landlock is older than that of Linux 6.2";
	return NULL;
}

/* Binding stays allowed, or upstream's TAP tests could find no free port. */
Fd
landlock_new(GError **error)
{
	long version = interface_version();
	Restrictions handled = {.fs = FS_ALL,
							.net = version >= VERSION_TCP ? NET_CONNECT_TCP : 0,
							.scopes = version >= VERSION_SCOPES
										  ? SCOPE_ABSTRACT_SOCKET | SCOPE_SIGNAL
										  : 0};
	Fd ruleset =
		(Fd) syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);

	if (ruleset < 0)
		fail(error, "could not set up Landlock: %s", g_strerror(errno));
	return ruleset;
}

bool
landlock_allow(Fd ruleset, LandlockAccess access, const char *const *paths,
			   GError **error)
{
	for (; paths && *paths; paths++)
	{
		g_auto(Fd) fd = open(*paths, O_PATH | O_CLOEXEC);
		PathRule rule = {access == LANDLOCK_WRITE
							 ? FS_ALL
							 : FS_EXECUTE | FS_READ_FILE | FS_READ_DIR,
						 fd};
		struct stat status;

		if (fd < 0 && errno == ENOENT)
			continue;
		if (fd < 0 || fstat(fd, &status) != 0)
			return fail_errno(error, "open", *paths);
		if (!S_ISDIR(status.st_mode))
			rule.allowed &= FS_OF_A_FILE;
		if (syscall(SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &rule,
					0) != 0)
			return fail_errno(error, "have Landlock allow", *paths);
	}
	return true;
}

bool
landlock_enter(Fd ruleset)
{
	return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
		   syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}
