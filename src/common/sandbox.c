/*
 * sandbox.c
 *	  Running untrusted code.
 *
 * bubblewrap gives it namespaces of its own: no network but a loopback, no
 * processes but its own, and of our files only those that we name.  The root
 * directory is not shown whole, even read-only, since a socket needs no write
 * access, and there are sockets of real databases in /run and /tmp.
 *
 * Where bubblewrap cannot run, Landlock closes the same files.  It needs no
 * namespace, and so it leaves those sockets, and most of the network, open.
 */
#include "common/sandbox.h"

#include <stdlib.h>

#include "common/command.h"
#include "common/console.h"
#include "common/files.h"
#include "common/interrupt.h"
#include "common/landlock.h"
#include "common/process.h"
#include "common/text.h"

#define MAX_EXPOSED 16

static const char *const system_dirs[] = {
	"/usr", "/etc",	  "/opt",	"/sys",		  "/bin", "/sbin",
	"/lib", "/lib32", "/lib64", "/nix/store", NULL};

/* Terminals are left out, since they would reveal what the user types. */
static const char *const devices[] = {
	"/dev/null",	"/dev/zero", "/dev/full", "/dev/random",
	"/dev/urandom", "/dev/shm",	 NULL};

const char *const sandbox_names[] = {"none", "landlock", "bubblewrap"};

static char *exposed[MAX_EXPOSED + 1];

static void
add_binds(GPtrArray *wrapper, const char *option, const char *const *dirs)
{
	for (; dirs && *dirs; dirs++)
		strlist_add(wrapper, ARGV(option, *dirs, *dirs));
}

static void
confine(Account *account)
{
	GPtrArray *wrapper = account_wrapper(account);

	strlist_add(wrapper,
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
	return g_strconcat("bubblewrap does not work here: ", error_cause(error),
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

SandboxKind
sandbox_kind(void)
{
	if (!sandbox_problem())
		return SANDBOX_BUBBLEWRAP;
	return landlock_problem() ? SANDBOX_NONE : SANDBOX_LANDLOCK;
}

/* Ubuntu's AppArmor lets bubblewrap create namespaces, but not set them up. */
const char *
sandbox_remedy(void)
{
	if (!command_exists("bwrap"))
		return "install the package bubblewrap";
	if (text_matches("setting up [ug]id map|loopback: Failed RTM_NEW",
					 sandbox_problem()))
		return "if AppArmor restricts user namespaces, as on Ubuntu 24.04, "
			   "install apparmor-profiles, copy "
			   "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict to "
			   "/etc/apparmor.d, and load it with apparmor_parser -r";
	return "bubblewrap needs a kernel with CONFIG_PROC_CHILDREN, and the right "
		   "to make user namespaces, which most containers withhold";
}

char *
sandbox_describe(void)
{
	SandboxKind kind = sandbox_kind();
	const char *whose =
		geteuid() == 0 ? "the user that servers run as" : "your account";

	if (kind == SANDBOX_BUBBLEWRAP)
		return g_strdup("in a bubblewrap sandbox with no network; the sandbox "
						"does not limit memory, disk or CPU");
	if (kind == SANDBOX_LANDLOCK)
		return g_strdup_printf(
			"under Landlock only, because %s. The patch cannot open your "
			"files, but it can still use the network and local sockets. "
			"Through those, a hostile patch could act as %s",
			sandbox_problem(), whose);
	return g_strdup_printf("with NO SANDBOX, because %s, and %s. The patch can "
						   "use the network and all files of %s",
						   sandbox_problem(), landlock_problem(), whose);
}

bool
sandbox_announce(GError **error)
{
	g_autofree char *how = sandbox_describe();

	if (sandbox_kind() == SANDBOX_BUBBLEWRAP)
		console_note("the patch's code will run %s", how);
	else
	{
		console_warn("the patch's code will run %s", how);
		console_hint("%s", sandbox_remedy());
	}
	return sandbox_kind() != SANDBOX_NONE ||
		   console_confirm("run the patch without a sandbox?") ||
		   (interrupt_check(error) && refuse(error, "the patch was not run"));
}

bool
sandbox_expose(char **dirs, GError **error)
{
	for (int i = 0; dirs && dirs[i]; i++)
	{
		if (i == MAX_EXPOSED)
			return refuse(error, "at most %d directories can be exposed",
						  MAX_EXPOSED);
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
			strlist_add(list, ARGV(*dirs));
}

/*
 * initdb looks its user up.  An account from LDAP or the like is known only to
 * a daemon, whose socket is not in the sandbox.
 */
static bool
add_to_passwd(Account *account, GError **error)
{
	g_autofree char *line = account_missing_passwd_line(account);
	g_autofree char *others = NULL;
	g_autofree char *all = NULL;
	g_autofree char *path = NULL;
	const char *dir;

	if (!line)
		return true;
	if (!(dir = account_make_dir(account, false, error)))
		return false;
	others = file_peek("/etc/passwd");
	all = g_strconcat(line, others, NULL);
	path = path_join(dir, "passwd");
	strlist_add(account_wrapper(account),
				ARGV("--ro-bind", path, "/etc/passwd"));
	return file_write(path, all, 0644, error);
}

static bool
use_bubblewrap(Account *account, const char *const *readable,
			   const char *const *writable, GError **error)
{
	confine(account);
	add_binds(account_wrapper(account), "--ro-bind",
			  (const char *const *) exposed);
	add_binds(account_wrapper(account), "--ro-bind-try", readable);
	add_binds(account_wrapper(account), "--bind-try", writable);
	return add_to_passwd(account, error);
}

/* In /proc, Landlock itself closes other processes' memory and files. */
static bool
use_landlock(Account *account, const char *const *readable,
			 const char *const *writable, GError **error)
{
	const char *home = account_make_dir(account, true, error);
	Fd rules = home ? landlock_new(error) : -1;

	account_restrict(account, rules);
	return rules >= 0 &&
		   landlock_allow(rules, LANDLOCK_READ, system_dirs, error) &&
		   landlock_allow(rules, LANDLOCK_READ, ARGV("/proc"), error) &&
		   landlock_allow(rules, LANDLOCK_READ, (const char *const *) exposed,
						  error) &&
		   landlock_allow(rules, LANDLOCK_READ, readable, error) &&
		   landlock_allow(rules, LANDLOCK_WRITE, devices, error) &&
		   landlock_allow(rules, LANDLOCK_WRITE, ARGV(home), error) &&
		   landlock_allow(rules, LANDLOCK_WRITE, writable, error);
}

Account *
sandbox_account(const char *const *readable, const char *const *writable,
				GError **error)
{
	g_autoptr(GPtrArray) dirs = strlist_new((const char *const *) exposed);
	g_autoptr(Account) account = NULL;
	SandboxKind kind = sandbox_kind();

	add_existing(dirs, readable);
	add_existing(dirs, writable);
	if (!(account = account_new(strlist_vector(dirs), error)) ||
		(kind == SANDBOX_BUBBLEWRAP &&
		 !use_bubblewrap(account, readable, writable, error)) ||
		(kind == SANDBOX_LANDLOCK &&
		 !use_landlock(account, readable, writable, error)))
		return NULL;
	return g_steal_pointer(&account);
}

pid_t
sandbox_child(pid_t parent, pid_t inner)
{
	g_autofree char *name = g_strdup_printf("task/%d/children", parent);
	g_autofree char *list = process_file(parent, name);
	g_auto(GStrv) children = g_strsplit(list ? g_strchomp(list) : "", " ", -1);

	/* The newest child is the most likely. */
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
sanitize(const char *root, const char *path)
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

		sanitize(root, child);
	}
}

void
sandbox_sanitize(const char *dir)
{
	g_autofree char *root = g_strconcat(dir, "/", NULL);

	sanitize(root, dir);
}
