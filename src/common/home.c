/*
 * home.c
 *	  Finding the installed data files, and pgdyno's home directory.
 */
#include "common/home.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#include "common/account.h"

#include "config.h"

/* For a root whose own home cannot be shown to the server's user */
#define SYSTEM_HOME "/var/lib/pgdyno"

/* Two segments of WAL */
#define LEAST_FREE_BYTES (32L << 20)

const char *
own_program(void)
{
	static char *program;

	/* Only once: the link changes if an upgrade replaces the file. */
	if (!program && !(program = g_file_read_link("/proc/self/exe", NULL)))
		program = g_strdup("pgdyno");
	return program;
}

char *
shipped_path(const char *relative)
{
	const char *chosen = g_getenv("PGDYNO_DATADIR");
	g_autofree char *bindir = g_path_get_dirname(own_program());
	g_autofree char *in_build_tree = path_join(bindir, "config.status");
	g_autofree char *relocated = path_join(bindir, "../share/pgdyno");
	g_autofree char *dir = NULL;

	if (chosen && *chosen)
		dir = g_canonicalize_filename(chosen, NULL);
	else if (path_exists(in_build_tree))
		dir = g_canonicalize_filename(PGDYNO_SRCDIR, bindir);
	else
		dir = g_strdup(path_exists(relocated) ? relocated : PGDYNO_DATADIR);
	return g_canonicalize_filename(relative, dir);
}

static char *
choose_home(void)
{
	const char *chosen = g_getenv("PGDYNO_HOME");
	g_autofree char *xdg = NULL;

	if (chosen && *chosen)
		return g_strdup(chosen);
	xdg = path_join(g_get_user_data_dir(), "pgdyno");
	return g_strdup(account_can_reach(xdg) ? xdg : SYSTEM_HOME);
}

char *
home_dir(const char *relative, GError **error)
{
	g_autofree char *home = choose_home();
	g_autofree char *dir = path_join(home, relative);
	g_autofree char *real = NULL;

	if (!dir_make(dir, error))
	{
		error_hint(error, HOME_ADVICE);
		return NULL;
	}
	if (!(real = realpath(dir, NULL)))
		fail_errno(error, "resolve", dir);
	else if (strpbrk(real, "'\"`$\\#\n") || !g_utf8_validate(real, -1, NULL))
	{
		refuse(error,
			   "PostgreSQL cannot be built or run in \"%s\": its makefiles and "
			   "initdb put paths into shell commands",
			   home);
		error_hint(
			error,
			"set PGDYNO_HOME to a UTF-8 path with none of ' \" ` $ \\ #");
	}
	else
		return g_steal_pointer(&real);
	return NULL;
}

char *
home_peek(const char *relative)
{
	g_autofree char *home = choose_home();
	g_autofree char *dir = path_join(home, relative);

	return realpath(dir, NULL);
}

/* statvfs() knows nothing of quotas, and not every file system can allocate. */
static bool
is_full(const char *dir)
{
	g_auto(Fd) trial = open(dir, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	int cause = trial < 0 ? errno : 0;
	struct statvfs disk;
	struct rlimit limit;

	/* Past this limit, a trial would bring SIGXFSZ. */
	getrlimit(RLIMIT_FSIZE, &limit);
	if (trial >= 0 && limit.rlim_cur >= LEAST_FREE_BYTES)
	{
		if (fallocate(trial, 0, 0, LEAST_FREE_BYTES) == 0)
			return false;
		cause = errno;
	}
	return cause == ENOSPC || cause == EDQUOT ||
		   (statvfs(dir, &disk) == 0 && disk.f_blocks > 0 &&
			(double) disk.f_bavail * (double) disk.f_frsize < LEAST_FREE_BYTES);
}

bool
home_check_space(GError **error)
{
	g_autofree char *dir = home_peek("tmp");
	ErrorFields *fields;

	if (error_is_full_disk(*error))
		return false;
	if (!dir || !is_full(dir))
		return true;
	if (*error)
		error_detail(error, "the disk is full");
	else
		fail(error, "the disk is full");
	if ((fields = error_edit_fields(error)))
		fields->full_disk = true;
	return false;
}
