/*
 * server.c
 *	  The postmaster of a cluster, as a process.
 *
 * We start it ourselves: pg_ctl would go through a shell, and would leave
 * behind a server that ought to die with us.
 */
#include "cluster/server.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "cluster/settings.h"
#include "common/console.h"
#include "common/files.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/process.h"
#include "common/sandbox.h"
#include "common/text.h"

#define POLL_SECONDS 0.002
#define ABORT_SECONDS 15.0 /* the postmaster kills stragglers after 5 */
#define LOG_TAIL_BYTES 16384

/* After a crash, each of many backends may add lines to the log. */
#define LOG_SEARCH_BYTES (4 << 20)
#define LOG_TAIL_LINES 12

/* The usual and the longest wait for the postmaster to log a crash */
#define CRASH_LOG_SECONDS 0.2
#define CRASH_LOG_LONGEST_SECONDS 3.0

/* What a client says of a crash, and what the postmaster does */
#define CRASH_SYMPTOMS "server closed the connection|crash of another"
#define CRASH_CAUSE "(?m)^(.*LOG: .* \\(PID \\d+\\) was terminated by .*)$"

/* Lines of postmaster.pid, from 0; see pidfile.h */
#define PIDFILE_PID 0
#define PIDFILE_STATUS 7

Account *
server_account(const Cluster *cluster, GError **error)
{
	const char *const *dirs =
		ARGV(cluster->scratch ? cluster->scratch : cluster->dir,
			 cluster->build->prefix);
	g_autofree char *files = path_join(cluster->dir, "files");

	return cluster->build->confined
			   ? sandbox_account(
					 dirs, ARGV(cluster->data, cluster->socket_dir, files),
					 error)
			   : account_new(dirs, error);
}

static bool
has_own_pids(const Cluster *cluster)
{
	return cluster->build && cluster->build->confined &&
		   sandbox_kind() == SANDBOX_BUBBLEWRAP;
}

pid_t
server_postmaster(const Cluster *cluster)
{
	return has_own_pids(cluster) ? sandbox_program(cluster->child)
								 : cluster->child;
}

pid_t
server_backend(const Cluster *cluster, const PGconn *conn)
{
	return has_own_pids(cluster)
			   ? sandbox_child(server_postmaster(cluster), PQbackendPID(conn))
			   : PQbackendPID(conn);
}

static char **
read_pidfile(const Cluster *cluster)
{
	g_autofree char *path = path_join(cluster->data, "postmaster.pid");
	g_autofree char *text = file_peek(path);

	return g_strsplit(text ? text : "", "\n", -1);
}

/* A pid file can outlive its server, and the pid pass to someone else. */
static bool
is_our_postmaster(const Cluster *cluster, pid_t pid)
{
	g_auto(GStrv) args = process_arguments(pid);

	return args[0] && g_str_has_suffix(args[0], "postgres") &&
		   (g_strv_contains((const char *const *) args, cluster->data) ||
			process_works_in(pid, cluster->data));
}

pid_t
server_pid(const Cluster *cluster)
{
	g_auto(GStrv) lines = read_pidfile(cluster);
	pid_t pid =
		lines[PIDFILE_PID] ? (pid_t) g_ascii_strtoll(lines[0], NULL, 10) : 0;

	return pid > 0 && is_our_postmaster(cluster, pid) ? pid : 0;
}

static bool
has_exited(Cluster *cluster, pid_t pid)
{
	if (pid != cluster->child)
		return !is_our_postmaster(cluster, pid);
	if (waitpid(pid, NULL, WNOHANG) == 0)
		return false;
	cluster->child = 0;
	return true;
}

static bool
is_ready(const Cluster *cluster)
{
	g_auto(GStrv) lines = read_pidfile(cluster);

	return g_strv_length(lines) > PIDFILE_STATUS &&
		   g_ascii_strtoll(lines[PIDFILE_PID], NULL, 10) ==
			   (has_own_pids(cluster) ? SANDBOX_PROGRAM_PID : cluster->child) &&
		   (g_str_has_prefix(lines[PIDFILE_STATUS], "ready") ||
			g_str_has_prefix(lines[PIDFILE_STATUS], "standby"));
}

/* The end of the log, but nothing from before the offset "since". */
static char *
log_end(const Cluster *cluster, off_t since, off_t bytes)
{
	g_auto(Fd) fd = open(cluster->log, O_RDONLY | O_CLOEXEC);
	off_t size = lseek(fd, 0, SEEK_END);
	g_autofree char *buffer = g_malloc(bytes + 1);
	ssize_t count = pread(fd, buffer, bytes, MAX(since, size - bytes));

	return g_utf8_make_valid(buffer, MAX(count, 0));
}

/* The line in which the postmaster tells of a crash, or NULL */
static char *
crash_cause(const Cluster *cluster)
{
	g_autofree char *end = log_end(cluster, 0, LOG_SEARCH_BYTES);

	return text_capture(CRASH_CAUSE, end);
}

bool
server_attach_log(const Cluster *cluster, GError **error)
{
	bool crashed = error_matches(*error, CRASH_SYMPTOMS);
	double deadline =
		clock_seconds() + (crashed ? CRASH_LOG_LONGEST_SECONDS : 0);
	g_autofree char *end = NULL;
	g_autofree char *cause = NULL;
	g_autofree char *tail = NULL;
	ErrorFields *fields = error_edit_fields(error);
	bool uninterrupted;

	do
	{
		uninterrupted = interrupt_wait(-1, CRASH_LOG_SECONDS, NULL);
		cause = crash_cause(cluster);
	} while (!cause && uninterrupted && clock_seconds() < deadline);

	/* Recovery's messages soon push the cause out of the last lines. */
	end = log_end(cluster, 0, LOG_TAIL_BYTES);
	tail = text_last_lines(end, LOG_TAIL_LINES);
	if (fields)
		fields->has_server_log = true;
	if (cause && !strstr(tail, cause))
		return error_detail(error, "the server's log ends:\n%s\n...\n%s", cause,
							tail);
	return error_detail(error, "the server's log ends:\n%s", tail);
}

/* A client has many ways to tell of a crash, so the log is asked too. */
bool
server_attach_log_if_lost(const Cluster *cluster, GError **error)
{
	g_autofree char *cause = crash_cause(cluster);

	return !error_fields(*error)->has_server_log &&
		   (cause ||
			error_matches(*error, CRASH_SYMPTOMS
						  "|connection to (the )?server|has not "
						  "(ended|answered)|checkpoint request failed")) &&
		   server_attach_log(cluster, error);
}

static bool
explain_exit(const Cluster *cluster, off_t log_start, GError **error)
{
	g_autofree char *end = log_end(cluster, log_start, LOG_TAIL_BYTES);
	g_autofree char *tail = text_last_lines(end, LOG_TAIL_LINES);
	g_auto(GStrv) unknown = g_regex_split_simple(
		"unrecognized configuration parameter \"([^\"]+)\"", tail, 0, 0);

	if (g_strv_length(unknown) > 1)
		return settings_refuse_unknown(cluster->build, unknown[1], error);
	if (strstr(tail, "\" contains errors") ||
		strstr(tail, "invalid value for parameter"))
		return refuse(error, "the server refused a setting") ||
			   error_detail(error, "%s", tail);
	return fail(error, "the server did not start") ||
		   error_detail(error, "%s", tail);
}

static bool
make_socket_dir(const Cluster *cluster, GError **error)
{
	struct stat socket_dir;
	struct stat data;

	if (mkdir(cluster->socket_dir, 0700) == 0)
		return account_give(cluster->socket_dir, error);
	if (errno != EEXIST)
		return fail_errno(error, "create directory", cluster->socket_dir);

	/* It may be in /tmp, where anyone could have made it. */
	return (lstat(cluster->socket_dir, &socket_dir) == 0 &&
			stat(cluster->data, &data) == 0 &&
			socket_dir.st_uid == data.st_uid &&
			(socket_dir.st_mode & (S_IFMT | ACCESSPERMS)) ==
				(S_IFDIR | 0700)) ||
		   fail(error, "the socket directory \"%s\" is not private",
				cluster->socket_dir) ||
		   error_hint(error, "remove it");
}

/* The stack starts below the environment, so padding moves it. */
static char **
server_env(const Cluster *cluster)
{
	g_autofree char *padding = g_strnfill(cluster->aslr_seed >> 20, 'x');
	char **env = command_plain_env();

	if (cluster->preload)
		env = g_environ_setenv(env, "LD_PRELOAD", cluster->preload, TRUE);
	return g_environ_setenv(env, "PGDYNO_PADDING", padding, TRUE);
}

/*
 * With EXEC_BACKEND, a child cannot attach shared memory if the kernel has put
 * something else at its address.  pg_ctl turns ASLR off for that reason too.
 */
static guint32
aslr_seed_of(const Cluster *cluster)
{
	for (const char *const *fact = ARGV("cflags", "configure"); *fact; fact++)
	{
		const char *flags = json_text_at(cluster->build->facts, *fact);

		if (flags && strstr(flags, "-DEXEC_BACKEND"))
			return MAX(cluster->aslr_seed, 1);
	}
	return cluster->aslr_seed;
}

bool
server_start(Cluster *cluster, GError **error)
{
	g_autofree char *postgres = path_join(
		cluster->relinked ? cluster->relinked : cluster->build->prefix,
		"bin/postgres");
	g_autoptr(Account) account = NULL;
	g_auto(GStrv) env = server_env(cluster);
	g_autoptr(GPtrArray) args =
		strlist_new((const char *const *) cluster->wrapper);
	double deadline = clock_seconds() + SERVER_START_SECONDS;
	struct stat log = {0};
	pid_t pid;

	if (!make_socket_dir(cluster, error) ||
		!(account = server_account(cluster, error)))
		return false;
	stat(cluster->log, &log);

	strlist_add(args, ARGV(postgres, "-D", cluster->data));
	pid = command_start(&(Command){.argv = strlist_vector(args),
								   .dir = cluster->wrapper || cluster->preload
											  ? cluster->data
											  : NULL,
								   .aslr_seed = aslr_seed_of(cluster),
								   .env = env,
								   .log = cluster->log,
								   .account = account,
								   .outlives_us = !cluster->scratch,
								   .death_signal = SIGINT},
						error);
	if (pid < 0)
		return false;

	cluster->child = pid;
	while (!is_ready(cluster))
	{
		if (has_exited(cluster, pid))
			return explain_exit(cluster, log.st_size, error);
		if (clock_seconds() > deadline)
			return fail(error, "the server is not ready after %.0f s",
						SERVER_START_SECONDS) ||
				   server_attach_log(cluster, error);
		if (!interrupt_wait(-1, POLL_SECONDS, error))
			return false;
	}
	return true;
}

static pid_t
signal_server(const Cluster *cluster, int signo)
{
	pid_t pid = cluster->child ? cluster->child : server_pid(cluster);
	pid_t postmaster = server_postmaster(cluster);

	/* bubblewrap passes no signal on, but its death ends the server. */
	if (pid > 0)
		kill(postmaster > 0 ? postmaster : pid, signo);
	return pid;
}

bool
server_stop(Cluster *cluster, GError **error)
{
	pid_t pid = signal_server(cluster, SIGINT);
	bool is_child = cluster->child != 0;
	double start = clock_seconds();
	g_autofree char *cause = NULL;

	while (pid > 0 && !has_exited(cluster, pid))
	{
		if (cluster->timeout > 0 && clock_seconds() - start > cluster->timeout)
			return fail(error, "the server has not shut down after %.0f s",
						cluster->timeout) ||
				   server_attach_log(cluster, error);
		if (clock_seconds() - start > 5)
			console_progress("waiting for the server to shut down");
		if (!interrupt_wait(-1, POLL_SECONDS, error))
			return false;
	}
	rmdir(cluster->socket_dir);

	/* A crash empties unlogged tables, even if no client noticed it. */
	if (is_child && (cause = crash_cause(cluster)))
		return fail(error, "the server crashed before it had shut down") ||
			   server_attach_log(cluster, error);
	return true;
}

/* Every process of a server works in its data directory. */
static bool
kill_orphan(pid_t pid, void *data_dir)
{
	g_autofree char *name =
		process_works_in(pid, data_dir) ? process_file(pid, "comm") : NULL;

	return text_matches("^(postgres$|callgrind-)", name) &&
		   kill(pid, SIGKILL) == 0;
}

/* command_run() would start nothing after an interrupt. */
static bool
run_despite_interrupt(const Command *command)
{
	pid_t pid = command_start(command, NULL);

	return pid > 0 && command_end(pid, ABORT_SECONDS) == 0;
}

/*
 * A postmaster that was killed leaves its pid file, its shared memory and its
 * busy backends, which would slow or stop the next server.  A new postgres
 * frees the memory, and in initdb's mode for trying settings it does nothing
 * else.
 */
static void
clean_up_after_kill(const Cluster *cluster)
{
	g_autofree char *pidfile = path_join(cluster->data, "postmaster.pid");
	g_autofree char *postgres = build_program(cluster->build, "postgres");
	g_autoptr(Account) account = NULL;
	g_auto(GStrv) env = command_plain_env();
	double deadline = clock_seconds() + ABORT_SECONDS;
	Command command = {.env = env, .log = cluster->log};

	if (!path_exists(pidfile) || !(account = server_account(cluster, NULL)))
		return;
	while (process_any(kill_orphan, cluster->data) &&
		   clock_seconds() < deadline)
		g_usleep(POLL_SECONDS * G_USEC_PER_SEC);

	/* The mode was renamed during 15's development.  Each refuses the other. */
	command.account = account;
	command.argv = ARGV(postgres, "--check", "-D", cluster->data);
	if (run_despite_interrupt(&command))
		return;
	command.argv = ARGV(postgres, "--boot", "-x0", "-D", cluster->data);
	run_despite_interrupt(&command);
}

void
server_abort(Cluster *cluster)
{
	double start = clock_seconds();

	/* An interrupt may find it starting, or at work. */
	int signo = interrupt_signal() ? process_shutdown_signal(0) : SIGQUIT;
	pid_t pid = signal_server(cluster, signo);

	while (pid > 0 && !has_exited(cluster, pid))
	{
		double waited = clock_seconds() - start;

		if (signo != SIGQUIT && process_shutdown_signal(waited) == SIGQUIT)
			signal_server(cluster, signo = SIGQUIT);
		if (waited > ABORT_SECONDS)
			kill(pid, SIGKILL);
		g_usleep(POLL_SECONDS * G_USEC_PER_SEC);
	}

	/* bubblewrap's namespaces end with it, so nothing is left there. */
	if (cluster->scratch && !has_own_pids(cluster))
		clean_up_after_kill(cluster);
	rmdir(cluster->socket_dir);
}
