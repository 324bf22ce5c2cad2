/*
 * scratch.c
 *	  Directories in the home that last for one command.
 *
 * Each is locked by its command.  One that nobody has locked is abandoned.  A
 * network file system may hide that lock from other machines, so the name says
 * which machine's it is, as well as that it is ours.
 */
#include "common/scratch.h"

#include "common/console.h"
#include "common/interrupt.h"
#include "common/lock.h"
#include "common/process.h"
#include "common/sandbox.h"
#include "common/text.h"

#define DYING_SECONDS 20.0
#define POLL_SECONDS 0.02

typedef struct Notice
{
	const char *inside;
	int signo;
} Notice;

/* A postmaster there is ours, since only we ever knew the directory's name. */
static bool
dismiss(pid_t pid, void *arg)
{
	const Notice *notice = arg;
	g_auto(GStrv) args = process_arguments(pid);

	for (int i = 0; args[i] && args[i + 1]; i++)
		if ((streq(args[i], "-D") || streq(args[i], "--pgdata")) &&
			g_str_has_prefix(args[i + 1], notice->inside))
		{
			if (g_str_has_suffix(args[0], "postgres"))
				kill(pid, notice->signo);
			return true;
		}
	return false;
}

/*
 * The kernel has told our own children to end, but not a server that one of
 * upstream's tests started.  All must have gone before their files do, or they
 * would crash, and leave their shared memory behind.
 */
static void
await_servers(const char *dir)
{
	g_autofree char *inside = g_strconcat(dir, "/", NULL);
	double start = clock_seconds();
	double waited;

	while ((waited = clock_seconds() - start) < DYING_SECONDS &&
		   process_any(dismiss,
					   &(Notice){inside, process_shutdown_signal(waited)}))
		g_usleep(POLL_SECONDS * G_USEC_PER_SEC);
}

static char *
own_prefix(void)
{
	return g_strdup_printf("dyno-%04x-",
						   g_str_hash(g_get_host_name()) & 0xffff);
}

/* A killed sandbox may have left directories that we cannot write. */
static void
remove_dir(const char *dir)
{
	g_autoptr(GError) error = NULL;

	if (tree_remove(dir, NULL))
		return;
	sandbox_sanitize(dir);
	if (!tree_remove(dir, &error))
		console_warn_error(error);
}

/* The caller has locked the parent. */
static double
sweep(const char *parent, Sweep how)
{
	g_autofree char *prefix = own_prefix();
	g_autoptr(GPtrArray) names = dir_list(parent);
	bool only_own = how == SWEEP_OWN || path_is_networked(parent);
	double bytes = 0;

	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *dir = path_join(parent, names->pdata[i]);
		g_auto(Fd) unused =
			text_matches("^dyno-[0-9a-f]{4}-\\w{6}\\z", names->pdata[i]) &&
					(!only_own || g_str_has_prefix(names->pdata[i], prefix))
				? lock_try(dir)
				: -1;

		if (unused < 0)
			continue;
		bytes += tree_bytes(dir);
		if (how == SWEEP_COUNT)
			continue;
		await_servers(dir);
		remove_dir(dir);
	}
	return bytes;
}

double
scratch_sweep(Sweep how)
{
	g_autofree char *parent = home_peek("tmp");
	g_auto(Fd) parent_lock =
		parent && access(parent, W_OK) == 0 ? lock_try(parent) : -1;

	return parent_lock >= 0 ? sweep(parent, how) : 0;
}

Scratch *
scratch_new(GError **error)
{
	g_autofree char *parent = home_dir("tmp", error);
	g_autofree char *prefix = own_prefix();
	g_autofree char *dir = NULL;
	g_auto(Fd) parent_lock = -1;
	Scratch *scratch;
	Fd lock;

	/* Nobody may take our directory for abandoned before we have locked it. */
	if (!parent || (parent_lock = lock_take(parent, "another pgdyno to tidy up",
											error)) < 0)
		return NULL;
	sweep(parent, SWEEP_OWN);

	dir = g_strconcat(parent, "/", prefix, "XXXXXX", NULL);
	if (!g_mkdtemp_full(dir, 0755) || (lock = lock_try(dir)) < 0)
	{
		fail_errno(error, "create a directory in", parent);
		error_hint(error, HOME_ADVICE);
		return NULL;
	}
	scratch = g_new(Scratch, 1);
	*scratch = (Scratch){g_steal_pointer(&dir), lock};
	return scratch;
}

void
scratch_free(Scratch *scratch)
{
	if (interrupt_signal())
		await_servers(scratch->dir);
	remove_dir(scratch->dir);
	close(scratch->lock);
	g_free(scratch->dir);
	g_free(scratch);
}
