/*
 * home.c
 *	  Where our own files are, and where the user's are kept.
 */
#include "common/home.h"

#include <stdlib.h>

#include "common/account.h"
#include "common/console.h"
#include "config.h"

/* For a root whose own home cannot be shown to the server's user */
#define SYSTEM_HOME "/var/lib/pgdyno"

char *
shipped_path(const char *relative)
{
	const char *chosen = g_getenv("PGDYNO_DATADIR");
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *bindir = g_path_get_dirname(program ? program : "/");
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
		error_append(error,
					 HINT "set PGDYNO_HOME to a directory you can write");
		return NULL;
	}
	if (!(real = realpath(dir, NULL)))
		fail_errno(error, "resolve", dir);
	else if (strpbrk(real, "'\"`$\\#\n") || !g_utf8_validate(real, -1, NULL))
		refuse(error,
			   "PostgreSQL cannot be built or run in \"%s\": its makefiles and "
			   "initdb put paths into shell commands" HINT
			   "set PGDYNO_HOME to a UTF-8 path with none of ' \" ` $ \\ #",
			   home);
	else
		return g_steal_pointer(&real);
	return NULL;
}

static void
remove_abandoned(const char *parent)
{
	g_autoptr(GPtrArray) names = dir_list(parent);

	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *dir = path_join(parent, names->pdata[i]);
		g_auto(Fd) unused = lock_try(dir);

		if (unused >= 0)
			tree_remove(dir, NULL);
	}
}

Scratch *
scratch_new(GError **error)
{
	g_autofree char *parent = home_dir("tmp", error);
	g_autofree char *dir = NULL;
	g_auto(Fd) turn = -1;
	Scratch *scratch;
	Fd lock;

	/* Nobody may take our directory for abandoned before we have locked it. */
	if (!parent ||
		(turn = lock_take(parent, "another pgdyno to tidy up", error)) < 0)
		return NULL;
	remove_abandoned(parent);

	dir = path_join(parent, "XXXXXX");
	if (!g_mkdtemp_full(dir, 0755) || (lock = lock_try(dir)) < 0)
	{
		fail_errno(error, "create a directory in", parent);
		return NULL;
	}
	scratch = g_new(Scratch, 1);
	*scratch = (Scratch){g_steal_pointer(&dir), lock};
	return scratch;
}

void
scratch_free(Scratch *scratch)
{
	g_autoptr(GError) error = NULL;

	if (!tree_remove(scratch->dir, &error))
		console_warn("%s", error->message);
	close(scratch->lock);
	g_free(scratch->dir);
	g_free(scratch);
}
