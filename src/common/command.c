/*
 * command.c
 *	  Running other programs, always from an argument vector.
 *
 * Each child leads a session of its own.  Ctrl-C therefore reaches only us,
 * and we end the child's whole process group in good order.
 */
#include "common/command.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "common/files.h"
#include "common/interrupt.h"
#include "common/process.h"
#include "common/text.h"

#define GRACE_SECONDS 5.0

/* What is kept of output that only an error would quote */
#define TAIL_BYTES ((off_t) 16384)

/* The kernel keeps this much for the stack, whatever the limit. */
#define LEAST_STACK_ROOM ((rlim_t) 128 << 20)
#define PLACES 65536

typedef struct Child
{
	const Command *command;
	pid_t parent;
} Child;

/*
 * Takes the place of the kernel's randomisation, which cannot be given a seed.
 * Libraries and shared memory lie below the room that is kept for the stack.
 * Where a container forbids this, the kernel's own randomisation stays.
 */
static void
place_memory(guint32 seed)
{
	struct rlimit stack;

	getrlimit(RLIMIT_STACK, &stack);
	stack.rlim_cur =
		LEAST_STACK_ROOM + (rlim_t) (seed % PLACES) * getpagesize();
	if (setrlimit(RLIMIT_STACK, &stack) == 0)
		personality(personality(~0UL) | ADDR_NO_RANDOMIZE);
}

static void
set_up_child(void *arg)
{
	const Child *child = arg;
	const Command *command = child->command;

	setsid();

	/* What was ignored when we were started would stay so in the program. */
	for (int signo = 1; signo < NSIG; signo++)
		signal(signo, SIG_DFL);
	if (command->aslr_seed)
		place_memory(command->aslr_seed);
	if (command->account && (!account_enter(command->account) ||
							 (command->dir && chdir(command->dir) != 0)))
	{
		perror("could not become the server's user");
		_exit(126);
	}

	/* Last, because a change of user clears it. */
	if (!command->outlives_us)
	{
		prctl(PR_SET_PDEATHSIG,
			  command->death_signal ? command->death_signal : SIGTERM);
		if (getppid() != child->parent)
			_exit(126);
	}
}

static off_t
file_size(Fd fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 ? status.st_size : 0;
}

/* A file in memory: unlike a pipe, it never fills, so nobody can deadlock. */
static Fd
memory_file(const char *text)
{
	Fd fd = memfd_create("pgdyno", MFD_CLOEXEC);

	if (fd >= 0 && text && pwrite(fd, text, strlen(text), 0) < 0)
	{
		close(fd);
		return -1;
	}
	return fd;
}

static char *
memory_file_text(Fd fd)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	char *text = file_peek(path);

	return text ? text : g_strdup("");
}

/* Frees all but the end of a file in memory. */
static void
memory_file_trim(Fd fd)
{
	off_t start = MAX(file_size(fd) - TAIL_BYTES, 0);

	if (start > 0)
		fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, start);
}

static char *
memory_file_tail(Fd fd)
{
	char *text = g_malloc0(TAIL_BYTES + 1);

	if (pread(fd, text, TAIL_BYTES, MAX(file_size(fd) - TAIL_BYTES, 0)) < 0)
		*text = '\0';
	return text;
}

static GPtrArray *
program_and_arguments(const Command *command)
{
	GPtrArray *wrapper =
		command->account ? account_wrapper(command->account) : NULL;
	GPtrArray *args = strlist_new(wrapper ? strlist_vector(wrapper) : NULL);

	if (args->len > 0)
		strlist_add(args, ARGV("--"));
	strlist_add(args, command->argv);
	return args;
}

static char **
environment(const Command *command)
{
	const char *home = command->account ? account_home(command->account) : NULL;
	char **env = command->env ? g_strdupv(command->env) : g_get_environ();

	if (home)
	{
		env = g_environ_setenv(env, "HOME", home, TRUE);
		env = g_environ_setenv(env, "TMPDIR", home, TRUE);
	}
	return env;
}

static pid_t
spawn_with(const Command *command, Fd in, Fd out, Fd err, GError **error)
{
	g_autoptr(GPtrArray) args = program_and_arguments(command);
	g_auto(GStrv) env = environment(command);
	Child child = {command, getpid()};
	GPid pid;

	if (in < 0 || out < 0 || err < 0)
	{
		fail_errno(error, "set up input and output for", command->argv[0]);
		return -1;
	}
	if (!g_spawn_async_with_pipes_and_fds(
			command->dir, strlist_vector(args), (const char *const *) env,
			G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, set_up_child,
			&child, in, out, err, NULL, NULL, 0, &pid, NULL, NULL, NULL, error))
		return -1;
	return pid;
}

static pid_t
spawn(const Command *command, Fd out, Fd err, GError **error)
{
	g_auto(Fd) in =
		command->shares_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
		: command->input_file ? open(command->input_file, O_RDONLY | O_CLOEXEC)
							  : memory_file(command->input);

	return spawn_with(command, in, out, err, error);
}

pid_t
command_connect(const Command *command, int *channel, int *complaints,
				GError **error)
{
	Fd talk[2] = {-1, -1};
	Fd err[2] = {-1, -1};
	pid_t pid = -1;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, talk) != 0 ||
		pipe2(err, O_CLOEXEC) != 0)
		fail_errno(error, "set up input and output for", command->argv[0]);
	else
		pid = spawn_with(command, talk[1], talk[1], err[1], error);
	close(talk[1]);
	close(err[1]);
	*channel = talk[0];
	*complaints = err[0];
	return pid;
}

static Fd
open_log(const char *path)
{
	return open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW,
				0600);
}

pid_t
command_start(const Command *command, GError **error)
{
	g_auto(Fd) log = open_log(command->log);

	if (log >= 0)
		return spawn(command, log, log, error);
	fail_errno(error, "open", command->log);
	return -1;
}

static bool
log_has_room(const Command *command, Fd log, GError **error)
{
	return command->log_limit_mb == 0 ||
		   file_size(log) <= (off_t) command->log_limit_mb << 20 ||
		   fail(error, "%s has filled its log past the limit of %d MB",
				command->argv[0], command->log_limit_mb) ||
		   error_hint(error, "have it print less");
}

/* Passes on the whole lines that the log has gained since *offset. */
static void
follow_log(const Command *command, Fd log, off_t *offset)
{
	char buffer[65536];
	ssize_t count;

	while (log_has_room(command, log, NULL) &&
		   (count = pread(log, buffer, sizeof(buffer) - 1, *offset)) > 0)
	{
		char *line = buffer;
		char *end;

		while ((end = memchr(line, '\n', buffer + count - line)))
		{
			*end = '\0';
			command->on_line(line, command->arg);
			line = end + 1;
		}
		if (line == buffer && count < (ssize_t) sizeof(buffer) - 1)
			return;
		*offset += line == buffer ? count : line - buffer;
	}
}

static void
await_exit(pid_t pid, double seconds)
{
	double deadline = clock_seconds() + seconds;
	siginfo_t info = {0};

	while (waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
		   info.si_pid == 0 && clock_seconds() < deadline)
		g_usleep(10000);
}

static bool
lives_in_group(pid_t pid, void *leader)
{
	ProcessStat stat;

	return process_stat(pid, &stat) && stat.group == *(pid_t *) leader &&
		   !stat.is_zombie;
}

/* make ends at once, but a server below it needs time to free its memory. */
static void
await_group(pid_t leader, double seconds)
{
	double deadline = clock_seconds() + seconds;

	while (process_any(lives_in_group, &leader) && clock_seconds() < deadline)
		g_usleep(10000);
}

/*
 * The leader is reaped last: until then its pid, which is the group's id,
 * cannot pass to anyone else.
 */
int
command_end(pid_t leader, double grace_seconds)
{
	int status = 0;

	await_exit(leader, grace_seconds);
	kill(-leader, SIGTERM);
	await_group(leader, GRACE_SECONDS);
	kill(-leader, SIGKILL);
	return waitpid(leader, &status, 0) > 0 && WIFEXITED(status)
			   ? WEXITSTATUS(status)
			   : -1;
}

static bool
fail_with_status(const Command *command, int status, Fd err, GError **error)
{
	g_autofree char *name = g_path_get_basename(command->argv[0]);
	g_autofree char *said = command->log ? NULL : memory_file_tail(err);
	g_autofree char *last = text_last_lines(said ? said : "", 12);

	if (WIFSIGNALED(status))
		fail(error, "%s was killed by signal %d (%s)", name, WTERMSIG(status),
			 g_strsignal(WTERMSIG(status)));
	else
		fail(error, "%s failed with exit status %d", name, WEXITSTATUS(status));
	if (error && WIFEXITED(status))
		error_edit_fields(error)->exit_status = WEXITSTATUS(status);
	return *last && error_detail(error, "%s", last);
}

static bool
in_time(const Command *command, double start, GError **error)
{
	return command->timeout == 0 ||
		   clock_seconds() - start <= command->timeout ||
		   fail(error, "%s has not ended after %g s", command->argv[0],
				command->timeout);
}

bool
command_run(const Command *command, char **output, GError **error)
{
	g_auto(Fd) out = command->log ? open_log(command->log) : memory_file(NULL);
	g_auto(Fd) err = command->log || command->merge_output
						 ? fcntl(out, F_DUPFD_CLOEXEC, 0)
						 : memory_file(NULL);
	double start = clock_seconds();
	off_t offset = lseek(out, 0, SEEK_END);
	pid_t pid = interrupt_check(error) ? spawn(command, out, err, error) : -1;

	/* Readable once it has exited.  Before Linux 5.3, polling must do. */
	g_auto(Fd) exited = pid < 0 ? -1 : (Fd) syscall(SYS_pidfd_open, pid, 0);
	double pause = 0.001;
	pid_t ended = 0;
	int status = 0;

	if (pid < 0)
		return false;
	while (ended == 0)
	{
		if (!interrupt_wait(exited, pause, error) ||
			!in_time(command, start, error) ||
			!log_has_room(command, out, error))
		{
			command_end(pid, command->grace_seconds);
			return false;
		}
		pause = CLAMP((clock_seconds() - start) / 50, 0.001, 0.1);
		if ((ended = waitpid(pid, &status, WNOHANG)) < 0)
			return fail_errno(error, "get the exit status of",
							  command->argv[0]);
		if (command->on_line)
			follow_log(command, out, &offset);
		if (!command->log && !output)
			memory_file_trim(out);
		if (!command->log && !command->merge_output)
			memory_file_trim(err);
	}
	if (!log_has_room(command, out, error))
		return false;

	if (status != 0)
		return fail_with_status(command, status, err, error);
	if (output)
		*output = memory_file_text(out);
	return true;
}

char *
command_ask(const char *const *argv)
{
	return command_ask_as(NULL, argv);
}

char *
command_ask_as(const Account *account, const char *const *argv)
{
	g_auto(GStrv) env = command_plain_env();
	char *output = NULL;

	if (!command_run(&(Command){.argv = argv, .env = env, .account = account},
					 &output, NULL))
		return NULL;
	return g_strstrip(output);
}

int
cpu_count(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof(allowed), &allowed) == 0
			   ? CPU_COUNT(&allowed)
			   : (int) g_get_num_processors();
}

double
command_cpu_seconds(void)
{
	struct rusage used;

	getrusage(RUSAGE_CHILDREN, &used);
	return (double) (used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
		   (double) (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

bool
command_exists(const char *program)
{
	g_autofree char *path = g_find_program_in_path(program);

	return path != NULL;
}

bool
command_require(const char *program, const char *package, GError **error)
{
	return command_exists(program) ||
		   fail(error, "the program \"%s\" is not on PATH", program) ||
		   error_hint(error, "install it; Debian's package is %s", package);
}

char **
command_plain_env(void)
{
	static const char *const kept[] = {"PATH", "HOME", "TMPDIR",
									   "LD_LIBRARY_PATH", "PKG_CONFIG_PATH"};
	char **env = g_environ_setenv(NULL, "LC_ALL", "C", TRUE);

	for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
		if (g_getenv(kept[i]))
			env = g_environ_setenv(env, kept[i], g_getenv(kept[i]), TRUE);
	return env;
}
