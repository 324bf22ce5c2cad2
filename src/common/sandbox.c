/*
 * sandbox.c
 *	  Running code that nobody vouches for.
 *
 * bubblewrap gives it namespaces of its own: no network but a loopback, no
 * processes but its own, and of our files only those that we name.  The root
 * directory is not shown whole, even read-only, since a socket needs no write
 * access, and there are sockets of real databases in /run and /tmp.
 */
#include "common/sandbox.h"

#include <stdlib.h>

#include "common/command.h"
#include "common/files.h"
#include "common/process.h"

#define MOST_EXPOSED 16

static const char *const system_dirs[] = {
	"/usr", "/etc",	  "/opt",	"/sys",		  "/bin", "/sbin",
	"/lib", "/lib32", "/lib64", "/nix/store", NULL};

static char *exposed[MOST_EXPOSED + 1];

static void
add_binds(GPtrArray *wrapper, const char *option, const char *const *dirs)
{
	for (; dirs && *dirs; dirs++)
		args_add(wrapper, ARGV(option, *dirs, *dirs));
}

static void
confine(Account *account)
{
	GPtrArray *wrapper = account_wrapper(account);

	args_add(wrapper,
			 ARGV("bwrap", "--unshare-all", "--die-with-parent", "--proc",
				  "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--setenv",
				  "TMPDIR", "/tmp", "--setenv", "HOME", "/tmp"));
	add_binds(wrapper, "--ro-bind-try", system_dirs);
}

static char *
find_problem(void)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(Account) account = account_new(ARGV("/"), &error);
	g_auto(GStrv) env = command_plain_env();

	if (!command_exists("bwrap"))
		return g_strdup("bubblewrap is not installed");
	if (!path_exists("/proc/thread-self/children"))
		return g_strdup("the kernel was built without CONFIG_PROC_CHILDREN");
	if (account)
	{
		confine(account);
		command_run(
			&(Command){.argv = ARGV("true"), .env = env, .account = account},
			NULL, &error);
	}
	if (!error)
		return NULL;
	return g_strconcat("bubblewrap does not work here: ",
					   strstr(error->message, DETAIL)
						   ? strstr(error->message, DETAIL) + strlen(DETAIL)
						   : error->message,
					   NULL);
}

const char *
sandbox_problem(void)
{
	static gsize known;
	static char *problem;

	if (g_once_init_enter(&known))
	{
		problem = find_problem();
		g_once_init_leave(&known, true);
	}
	return problem;
}

bool
sandbox_expose(char **dirs, GError **error)
{
	for (int i = 0; dirs && dirs[i]; i++)
	{
		if (i == MOST_EXPOSED)
			return refuse(error, "at most %d directories can be exposed",
						  MOST_EXPOSED);
		if (!g_file_test(dirs[i], G_FILE_TEST_IS_DIR) ||
			!(exposed[i] = realpath(dirs[i], NULL)))
			return refuse(error,
						  "\"%s\" is not a directory, and cannot be exposed",
						  dirs[i]);
	}
	return true;
}

static void
add_existing(GPtrArray *list, const char *const *dirs)
{
	for (; dirs && *dirs; dirs++)
		if (path_exists(*dirs))
			args_add(list, ARGV(*dirs));
}

Account *
sandbox_account(const char *const *readable, const char *const *writable,
				GError **error)
{
	g_autoptr(GPtrArray) dirs = args_new((const char *const *) exposed);
	Account *account;

	add_existing(dirs, readable);
	add_existing(dirs, writable);
	if (!(account = account_new(args_end(dirs), error)) || sandbox_problem())
		return account;
	confine(account);
	add_binds(account_wrapper(account), "--ro-bind",
			  (const char *const *) exposed);
	add_binds(account_wrapper(account), "--ro-bind-try", readable);
	add_binds(account_wrapper(account), "--bind-try", writable);
	return account;
}

void
sandbox_substitute(Account *account, const char *file, const char *place)
{
	if (account_wrapper(account)->len > 0)
		args_add(account_wrapper(account), ARGV("--ro-bind", file, place));
}

pid_t
sandbox_child(pid_t parent, pid_t inner)
{
	g_autofree char *name = g_strdup_printf("task/%d/children", parent);
	g_autofree char *list = process_file(parent, name);
	g_auto(GStrv) children = g_strsplit(list ? g_strchomp(list) : "", " ", -1);

	/* It is most likely the youngest. */
	for (guint i = g_strv_length(children); i-- > 0;)
	{
		pid_t child = (pid_t) g_ascii_strtoll(children[i], NULL, 10);

		if (process_inner_pid(child) == inner)
			return child;
	}
	return 0;
}

pid_t
sandbox_program(pid_t sandbox)
{
	return sandbox_child(sandbox_child(sandbox, 1), SANDBOX_PROGRAM_PID);
}

static void
disarm(const char *root, const char *path)
{
	g_autoptr(GPtrArray) names = NULL;
	g_autofree char *target = NULL;
	struct stat status;

	if (lstat(path, &status) != 0)
		return;
	if (S_ISREG(status.st_mode))
	{
		if (status.st_mode & (S_ISUID | S_ISGID))
			chmod(path, status.st_mode & ACCESSPERMS);
		return;
	}
	if (!S_ISDIR(status.st_mode))
	{
		if (!S_ISLNK(status.st_mode) || !(target = realpath(path, NULL)) ||
			!g_str_has_prefix(target, root))
			unlink(path);
		return;
	}

	if ((status.st_mode & S_IRWXU) != S_IRWXU)
		chmod(path, status.st_mode | S_IRWXU);
	names = dir_list(path);
	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *child = path_join(path, names->pdata[i]);

		disarm(root, child);
	}
}

void
sandbox_disarm(const char *dir)
{
	g_autofree char *root = g_strconcat(dir, "/", NULL);

	disarm(root, dir);
}
